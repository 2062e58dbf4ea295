"""A member's side of sharing: what is queued for a team's server, and what is taken from it.

Evidence is kept apart by where its calls were bound. A server is only ever sent the evidence
under its own name, with a body made from such a call and never from the stored group.
"""

from contextlib import suppress
from typing import NamedTuple

from forecalld.checked_json import BadField, Fields
from forecalld.config_schema import SendLevel
from forecalld.failure.cause import Cause
from forecalld.json_values import Json
from forecalld.kb import exchange
from forecalld.kb.attempts import Lesson
from forecalld.kb.cleaning import Intake
from forecalld.kb.record import Record
from forecalld.kb.store import groups, notes, outgoing, records
from forecalld.kb.store.records import Witness
from forecalld.privacy.excerpt import sendable_text
from forecalld.storage.database import Sql

PAGE_RECORDS = 100
THIS_MACHINE = Witness("local")


class Consent(NamedTuple):
    """Where a lesson may go ("" for nowhere), and with how much text."""

    origin: str
    send: SendLevel


def bound_for(origin: str) -> Witness:
    return Witness(f"for {origin}")


def heard_from(origin: str) -> Witness:
    return Witness(f"from {origin}")


def cursor(db: Sql, origin: str) -> str:
    """How far the server's changes have been taken, in the server's own terms."""
    return notes.read(db, f"cursor {origin}")


def witness_for(db: Sql, consent: Consent, record: Record, lesson: Lesson) -> Witness:
    """Where a try is to be counted, having queued the record if the try may be shared."""
    origin = consent.origin
    # That a workaround failed would give away one that the team was never told of.
    if not origin or not (lesson.held or outgoing.is_known_to(db, origin, record.id)):
        return THIS_MACHINE
    call = lesson.failure.observation
    failure = {
        "server": call.server,
        "identity": call.identity,
        "tool": call.tool,
        "fingerprint": call.fingerprint,
        "suspected": call.outcome == "suspected",
        "text": sendable_text(consent.send, call.outcome, call.text, call.error_line),
    }
    waited = round(lesson.waited, 1) if record.workaround.wait_seconds else 0.0
    workaround = exchange.workaround_as_json(record.workaround._replace(wait_seconds=waited))
    _queue(db, origin, record, failure, workaround, call.error_line if failure["text"] else "")
    return bound_for(origin)


def share_added(db: Sql, origin: str, record: Record, cause: Cause) -> None:
    failure = exchange.group_as_json(cause)
    _queue(db, origin, record, failure, exchange.workaround_as_json(record.workaround), "")


def _queue(
    db: Sql, origin: str, record: Record, failure: Json, workaround: Json, error_line: str
) -> None:
    body = {"failure": failure, "record": workaround, "error_line": error_line}
    outgoing.put(db, origin, record.id, {**body, "cursor": cursor(db, origin)})


def take_answer(db: Sql, origin: str, answer: Fields, intake: Intake, now: float) -> None:
    """One change that cannot be read, as from a newer server, holds up no other."""
    if answer.flag("reset"):
        _start_afresh(db, origin)
    for team_id, record_id in answer.inner("ids").values.items():
        if isinstance(record_id, str) and records.read(db, record_id):
            outgoing.link(db, origin, Fields({"id": team_id}, "ids").required("id"), record_id)
    withdrawn = outgoing.withdrawals(db, origin, 10 * PAGE_RECORDS)
    for item in answer.items("changes", 2 * PAGE_RECORDS):
        with suppress(BadField):
            change = Fields(item, "changes")
            if change.required("id") not in withdrawn:
                _take_change(db, origin, change, intake, now)
    notes.write(db, f"cursor {origin}", answer.required("cursor"))


def _take_change(db: Sql, origin: str, change: Fields, intake: Intake, now: float) -> None:
    team_id = change.required("id")
    state = change.choice("state", ("standing", "disputed", "deleted"))
    ours = records.read(db, outgoing.our_id(db, team_id, origin))
    if state == "standing":
        cause = intake.cause(change.inner("failure"))
        arrival = exchange.read_arrival(change.inner("record"), intake, now)
        if ours:
            groups.complete(db, ours.group_id, cause)
        group_id = ours.group_id if ours else groups.ensure(db, cause, arrival.created_at)
        ours = records.ensure(db, group_id, arrival.workaround, "", arrival.created_at)
        outgoing.link(db, origin, team_id, ours.id)
        records.set_evidence(db, ours.id, heard_from(origin), arrival.evidence)
    elif ours and state == "disputed" and _is_also_ours(db, origin, ours):
        records.dispute(db, ours.id, "disputed in the team's KB")
    elif ours:
        records.delete(db, ours)


def _start_afresh(db: Sql, origin: str) -> None:
    """The server's database is a new one: what it said is void, and it lacks what we said."""
    for team_id, record_id in outgoing.linked(db, origin).items():
        outgoing.unlink(db, origin, team_id)
        record = records.read(db, record_id)
        if record and _is_also_ours(db, origin, record):
            records.set_evidence(db, record.id, heard_from(origin), None)
        elif record:
            records.delete(db, record)
    outgoing.resend_all(db, origin)


def _is_also_ours(db: Sql, origin: str, record: Record) -> bool:
    witnesses = set(records.evidence_by_witness(db, record.id))
    return bool(record.author or witnesses - {heard_from(origin)})
