"""Members' observations: checked and redacted again, then each counted exactly once."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import NamedTuple

from forecalld.checked_json import BadField, Fields
from forecalld.failure import suspect
from forecalld.failure.cause import cause_of, digest
from forecalld.failure.observation import Observation, Outcome
from forecalld.failure.triggers import Feature
from forecalld.json_values import Json
from forecalld.kb import learner
from forecalld.kb.call import KbCall
from forecalld.kb.rights import Forbidden
from forecalld.kb.store import senders, servers
from forecalld.privacy.excerpt import opening, safe_name
from forecalld.sharing import sightings
from forecalld.sharing.send_level import allowed_text
from forecalld.team import receipts
from forecalld.team.limits import Refusal
from forecalld.team.sensor_body import Body, Detail, Identified, SentEvent

MAX_BATCH_EVENTS = 500
# An id this long is taken to be random, and so stays one event when its sender gets a new key.
UNIQUE_ID_CHARS = 24
OLDEST_SECONDS = 365 * 86_400


class Received(NamedTuple):
    observation: Observation
    # False for a plain `/sensor` body, which cannot say which server its alias stands for.
    detailed: bool


def take_one(call: KbCall, body: object, idempotency_key: str) -> Json:
    call.rights.require_writer()
    event = SentEvent.read({"id": idempotency_key or os.urandom(16).hex(), "body": body})
    if not (idempotency_key and receipts.known(call.db, [_receipt(call, event.id)])):
        _count(call, [_read(call, event)])
    return {"id": event.id}


def take_batch(call: KbCall, body: object) -> Json:
    items = Fields(body, "the body").values.get("observations")
    if not isinstance(items, list):
        raise BadField("observations", "a list")
    if len(items) > MAX_BATCH_EVENTS:
        raise Refusal(413, "too_large", f"a batch holds at most {MAX_BATCH_EVENTS} observations")
    results: list[Json] = []
    valid: list[tuple[Json, SentEvent]] = []
    for item in items:
        results.append(result := {"id": None, "status": "rejected"})
        with _noting_refusal(result):
            result["id"] = Identified.read(item).id
            # Refusing the whole batch would stop a reader's daemon before it syncs.
            call.rights.require_writer()
            valid.append((result, SentEvent.read(item)))
    # Redaction is most of the work. A batch that took too long once must not take as long again.
    known = receipts.known(call.db, [_receipt(call, event.id) for _, event in valid])
    fresh: list[tuple[Json, Received]] = []
    for result, event in valid:
        if _receipt(call, event.id) in known:
            result["status"] = "duplicate"
            continue
        with _noting_refusal(result):
            fresh.append((result, _read(call, event)))
    counted = _count(call, [received for _, received in fresh]) if fresh else []
    for (result, _), is_new in zip(fresh, counted, strict=True):
        result["status"] = "accepted" if is_new else "duplicate"
    return {"results": results}


@contextmanager
def _noting_refusal(result: Json) -> Iterator[None]:
    try:
        yield
    except (BadField, Forbidden) as problem:
        result["reason"] = str(problem)


def _receipt(call: KbCall, event_id: str) -> str:
    return digest(event_id, "" if len(event_id) >= UNIQUE_ID_CHARS else call.caller)


def _read(call: KbCall, event: SentEvent) -> Received:
    body, detail, intake = event.body, event.detail or Detail(), call.intake
    outcome = detail.outcome or _outcome(body)
    failed = outcome != "ok"
    chars = len(body.error_text) if detail.result_chars is None else int(detail.result_chars)
    # Of a success, only the counts are kept.
    text = intake.clean(body.error_text) if failed else ""
    observation = Observation(
        id=_receipt(call, event.id),
        at=min(max(detail.at or call.now, call.now - OLDEST_SECONDS), call.now),
        client=safe_name(body.env.client, intake.rules),
        server=safe_name(body.server, intake.rules),
        identity=safe_name(detail.identity, intake.rules),
        tool=safe_name(body.tool, intake.rules),
        outcome=outcome,
        text=allowed_text(call.rights.policy.max_send, text, outcome == "suspected"),
        args_shape=intake.shape(Fields(body.args_shape, "args_shape")) if failed else {},
        fingerprint=detail.fingerprint,
        duration_ms=None if detail.duration_ms is None else int(detail.duration_ms),
        result_chars=chars,
        is_unrated=detail.is_unrated,
        is_first=detail.is_first,
        trigger=sightings.read_trigger(detail.trigger, intake) or (),
    )
    return Received(observation, event.detail is not None)


def _outcome(body: Body) -> Outcome:
    if body.is_error:
        return "failed"
    return "ok" if suspect.error_line(opening(body.error_text)) is None else "suspected"


def _count(call: KbCall, events: list[Received]) -> list[bool]:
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


def _count_one(call: KbCall, observation: Observation, detailed: bool) -> None:
    if not detailed:
        identity = servers.sole_identity(call.db, observation.server, call.caller)
        observation = replace(observation, identity=identity)
    cause = cause_of(observation) if observation.failed else None
    if group_id := learner.count_call(call.db, observation, cause, own=False):
        trigger = Feature(*observation.trigger) if observation.trigger else None
        is_new = sightings.count(call.db, group_id, observation.is_first, trigger)
        senders.note_text(call.db, call.caller, group_id, observation.text)
        senders.count_failure(call.db, call.caller, group_id, int(is_new))
