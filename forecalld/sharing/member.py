"""A member's side of sharing: what it takes from a team's server."""

from contextlib import suppress

from forecalld.checked_json import BadField, Fields
from forecalld.kb import exchange, offers
from forecalld.kb.cleaning import Intake
from forecalld.kb.record import Record
from forecalld.kb.store import groups, outgoing, records
from forecalld.kb.store.records import Witness
from forecalld.sharing import sightings
from forecalld.storage.database import Sql

PAGE_RECORDS = 100
TEAMS_DISPUTE = "disputed in the team's KB"


def heard_from(origin: str) -> Witness:
    return Witness(f"from {origin}")


def take_answer(db: Sql, origin: str, answer: Fields, intake: Intake, now: float) -> bool:
    """True if the server has more. One change that cannot be read holds up no other."""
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
    offers.write_cursor(db, origin, answer.required("cursor"))
    has_more = answer.flag("more") or answer.flag("reset")
    if answer.has("pitfalls"):
        has_more |= sightings.take(db, origin, answer.inner("pitfalls"), intake, now)
    return has_more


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
        records.name_author(db, ours.id, intake.name(change, "author", required=False))
        if ours.dispute_reason == TEAMS_DISPUTE:
            records.lift_dispute(db, ours.id)
    elif ours and state == "disputed" and _is_also_ours(db, origin, ours):
        records.dispute(db, ours.id, TEAMS_DISPUTE)
    elif ours and _has_private_part(db, origin, ours):
        _keep_private_part(db, origin, team_id, ours)
    elif ours:
        records.delete(db, ours)


def _has_private_part(db: Sql, origin: str, record: Record) -> bool:
    """Whether it was written here, or has held here, without that being shared with this server."""
    if record.author and not outgoing.is_offered(db, origin, record.id):
        return True
    teams = (heard_from(origin), offers.bound_for(origin))
    given = records.evidence_by_witness(db, record.id)
    return any(evidence.held for witness, evidence in given.items() if witness not in teams)


def _keep_private_part(db: Sql, origin: str, team_id: str, record: Record) -> None:
    outgoing.unlink(db, origin, team_id)
    outgoing.drop(db, origin, record.id)
    records.name_author(db, record.id, "")
    for witness in (heard_from(origin), offers.bound_for(origin)):
        records.set_evidence(db, record.id, witness, None)


def _start_afresh(db: Sql, origin: str) -> None:
    """The server's database is new or restored: what it said is void, and it lacks what we said."""
    for team_id, record_id in outgoing.linked(db, origin).items():
        outgoing.unlink(db, origin, team_id)
        record = records.read(db, record_id)
        if record and _is_also_ours(db, origin, record):
            records.set_evidence(db, record.id, heard_from(origin), None)
            if record.disputed:
                outgoing.dispute_again(db, origin, team_id)
        elif record:
            records.delete(db, record)
    outgoing.resend_all(db, origin)


def _is_also_ours(db: Sql, origin: str, record: Record) -> bool:
    witnesses = set(records.evidence_by_witness(db, record.id))
    return bool(record.author or witnesses - {heard_from(origin)})
