"""Members' observations: checked and redacted again, then each counted exactly once."""

import os
from dataclasses import replace
from typing import NamedTuple, cast, get_args

from forecalld.checked_json import BadField, Fields
from forecalld.failure import suspect
from forecalld.failure.cause import cause_of, digest
from forecalld.json_values import Json
from forecalld.kb import learner
from forecalld.kb.cleaning import read_fingerprint
from forecalld.kb.store import servers
from forecalld.kb.tools import Call
from forecalld.observation import Observation, Outcome
from forecalld.privacy.excerpt import opening
from forecalld.team import receipts
from forecalld.team.limits import Refusal

MAX_BATCH_EVENTS = 500
# An id this long is taken to be random, and so stays one event when its sender gets a new key.
UNIQUE_ID_CHARS = 24
OLDEST_SECONDS = 365 * 86_400


class Received(NamedTuple):
    observation: Observation
    # False for a plain `/sensor` body, which cannot say which server its alias stands for.
    detailed: bool


def take_one(call: Call, body: object, idempotency_key: str) -> Json:
    given = Fields({"id": idempotency_key or os.urandom(16).hex(), "body": body}, "the body")
    _count(call, [_read(call, given)])
    return {"id": given.required("id")}


def take_batch(call: Call, body: object) -> Json:
    items = Fields(body, "the body").values.get("observations")
    if not isinstance(items, list):
        raise BadField("observations", "a list")
    if len(items) > MAX_BATCH_EVENTS:
        raise Refusal(413, "too_large", f"a batch holds at most {MAX_BATCH_EVENTS} observations")
    results: list[Json] = []
    valid: list[tuple[Json, Received]] = []
    for item in items:
        results.append(result := {"id": None, "status": "rejected"})
        try:
            given = Fields(item, "observations")
            result["id"] = given.required("id")
            valid.append((result, _read(call, given)))
        except BadField as problem:
            result["reason"] = str(problem)
    counted = _count(call, [received for _, received in valid])
    for (result, _), is_new in zip(valid, counted, strict=True):
        result["status"] = "accepted" if is_new else "duplicate"
    return {"results": results}


def _read(call: Call, given: Fields) -> Received:
    body, detail = Fields(given.values.get("body"), "body"), given.inner("detail")
    sender_id, intake = given.required("id"), call.intake
    raw, shape = body.text("error_text"), body.inner("args_shape")
    outcome = _outcome(body, detail, raw)
    failed = outcome != "ok"
    at = min(max(detail.number("at") or call.now, call.now - OLDEST_SECONDS), call.now)
    observation = Observation(
        id=digest(sender_id, "" if len(sender_id) >= UNIQUE_ID_CHARS else call.caller),
        at=at,
        client=intake.name(body.inner("env"), "client", required=False),
        server=intake.name(body, "server"),
        identity=intake.name(detail, "identity", required=False),
        tool=intake.name(body, "tool"),
        outcome=outcome,
        # Of a success, only the counts are kept.
        text=intake.clean(raw) if failed else "",
        args_shape=intake.shape(shape) if failed else {},
        fingerprint=read_fingerprint(detail),
        duration_ms=detail.count("duration_ms") if detail.has("duration_ms") else None,
        result_chars=detail.count("result_chars") if detail.has("result_chars") else len(raw),
    )
    return Received(observation, given.has("detail"))


def _outcome(body: Fields, detail: Fields, text: str) -> Outcome:
    if not body.has("is_error"):
        raise BadField("is_error", "true or false")
    failed = body.flag("is_error")
    if detail.has("outcome"):
        return cast(Outcome, detail.choice("outcome", get_args(Outcome)))
    if failed:
        return "failed"
    return "ok" if suspect.error_line(opening(text)) is None else "suspected"


def _count(call: Call, events: list[Received]) -> list[bool]:
    """Whether each was new. Receipts and counts are one transaction: both, or neither."""
    db, were_new = call.db, []
    named = {(e.observation.server, e.observation.identity) for e in events if e.detailed}
    with db.transaction():
        unclaimed = receipts.claim(db, [event.observation.id for event in events], call.now)
        for server, identity in named:
            servers.note(db, call.caller, server, identity)
        for observation, detailed in events:
            were_new.append(observation.id in unclaimed)
            unclaimed.discard(observation.id)
            if were_new[-1]:
                _count_one(call, observation, detailed)
    return were_new


def _count_one(call: Call, observation: Observation, detailed: bool) -> None:
    if not detailed:
        identity = servers.sole_identity(call.db, observation.server, call.caller)
        observation = replace(observation, identity=identity)
    cause = cause_of(observation, call.intake.masking) if observation.failed else None
    learner.count_call(call.db, observation, cause, own=False)
