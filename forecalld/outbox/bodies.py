"""What leaves the machine for one call, at each `send` level."""

import json
from collections.abc import Callable

from forecalld.config_schema import SendLevel
from forecalld.observation import Observation
from forecalld.outbox.queue import Queued, encode
from forecalld.privacy.excerpt import sendable_text


def to_queued(observation: Observation, level: SendLevel) -> Queued:
    """The body has the six fields that the hosted service documents, and no other."""
    text = sendable_text(level, observation.outcome, observation.text, observation.error_line)
    body = {
        "server": observation.server,
        "tool": observation.tool,
        "is_error": observation.failed,
        "error_text": text,
        "args_shape": observation.args_shape,
        "env": {"client": observation.client},
    }
    detail = {
        "at": observation.at,
        "identity": observation.identity,
        "outcome": observation.outcome,
        "fingerprint": observation.fingerprint,
        "duration_ms": observation.duration_ms,
        "result_chars": observation.result_chars,
    }
    return Queued(0, observation.id, 0, encode(body), encode(detail), observation.error_line)


def revised(event: Queued, level: SendLevel, clean: Callable[[str], str]) -> bytes:
    """A queued body under settings that may have become stricter. It never gains text."""
    body, outcome = json.loads(event.body), json.loads(event.detail)["outcome"]
    if text := body["error_text"]:
        body["error_text"] = clean(sendable_text(level, outcome, text, event.error_line))
    return encode(body)
