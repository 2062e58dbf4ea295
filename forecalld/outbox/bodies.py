"""A call as it is queued and sent, once it has passed the privacy gate."""

import json

from forecalld.failure.observation import Observation
from forecalld.json_values import Json
from forecalld.outbox.queue import Queued, encode


def as_queued(observation: Observation) -> Queued:
    """The body has the six fields that the hosted service documents, and no other."""
    body = {
        "server": observation.server,
        "tool": observation.tool,
        "is_error": observation.failed,
        "error_text": observation.text,
        "args_shape": observation.args_shape,
        "env": {"client": observation.client},
    }
    detail: Json = {
        "at": observation.at,
        "identity": observation.identity,
        "outcome": observation.outcome,
        "fingerprint": observation.fingerprint,
        "duration_ms": observation.duration_ms,
        "result_chars": observation.result_chars,
    }
    if observation.is_unrated:
        detail["is_unrated"] = True
    if observation.is_first:
        detail |= {"is_first": True, "trigger": observation.trigger}
    return Queued(0, observation.id, 0, encode(body), encode(detail), observation.error_line)


def from_queued(event: Queued) -> Observation:
    """All that `as_queued` took from the call."""
    body, detail = json.loads(event.body), json.loads(event.detail)
    return Observation(
        id=event.id,
        client=body["env"]["client"],
        server=body["server"],
        tool=body["tool"],
        text=body["error_text"],
        error_line=event.error_line,
        args_shape=body["args_shape"],
        **detail,
    )
