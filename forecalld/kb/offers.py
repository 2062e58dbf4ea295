"""The records that wait to be offered to a team's server.

Evidence is kept apart by where its calls were bound. A server is only ever sent the evidence
under its own name, with a body made from such a call and never from the stored group.
"""

from dataclasses import replace

from forecalld.config_schema import Config
from forecalld.failure.cause import Cause, cause_of
from forecalld.failure.steps import Step, is_named_in
from forecalld.failure.workaround import SharedRecord, Workaround
from forecalld.json_values import Json
from forecalld.kb import exchange
from forecalld.kb.attempts import Lesson
from forecalld.kb.record import Record
from forecalld.kb.store import notes, outgoing
from forecalld.kb.store.records import Witness
from forecalld.privacy import gate
from forecalld.privacy.echoes import without_possible_echoes
from forecalld.storage.database import Sql

THIS_MACHINE = Witness("local")


def bound_for(origin: str) -> Witness:
    return Witness(f"for {origin}")


def cursor(db: Sql, origin: str) -> str:
    """How far the server's changes have been taken, in the server's own terms."""
    return notes.read(db, f"cursor {origin}")


def write_cursor(db: Sql, origin: str, reached: str) -> None:
    notes.write(db, f"cursor {origin}", reached)


def offer_try(db: Sql, record: Record, lesson: Lesson, config: Config) -> Witness:
    """Queues the record if this try of it may be shared. Gives the witness to count it under."""
    origin = lesson.failure.destination
    # Do not report a failed try of a workaround that was never shared: that would reveal it.
    if not origin or not (lesson.held or outgoing.is_known_to(db, origin, record.id)):
        return THIS_MACHINE
    call = lesson.failure.observation
    # An operation is a value and stays here, so its fix is shared only if the error selects it.
    about_arguments = [step for step in record.workaround.steps if step.paths]
    if call.outline.operation and not all(is_named_in(s, call.text) for s in about_arguments):
        return THIS_MACHINE
    waited = round(lesson.waited, 1) if record.workaround.wait_seconds else 0.0
    workaround = record.workaround._replace(wait_seconds=waited)
    allowed = gate.outgoing_record(
        SharedRecord(cause_of(call), workaround, call.error_line), config
    )
    if allowed is None:
        return THIS_MACHINE
    put(db, origin, record.id, allowed)
    return bound_for(origin)


def put(db: Sql, origin: str, record_id: str, shared: SharedRecord) -> None:
    body = {
        "failure": exchange.group_as_json(shared.cause),
        "record": exchange.workaround_as_json(shared.workaround),
        "error_line": shared.error_line,
        "cursor": cursor(db, origin),
        "echo_free": True,
    }
    outgoing.put(db, origin, record_id, body)


def read(body: Json) -> SharedRecord:
    """The record in a body that `put` stored."""
    steps = tuple(Step(**step) for step in body["record"]["steps"])
    workaround = Workaround(**{**body["record"], "steps": steps})
    cause, line = Cause(**body["failure"]), body["error_line"]
    if not body.get("echo_free"):
        # The first release stored it, with any prose that the error repeated.
        cause = replace(cause, text=without_possible_echoes(cause.text))
        line = without_possible_echoes(line)
    return SharedRecord(cause, workaround, line)
