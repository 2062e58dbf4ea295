"""The server's side of sharing: it takes a member's evidence, and answers with what changed."""

from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple

from forecalld.checked_json import BadField, Fields
from forecalld.failure.cause import Cause, digest
from forecalld.json_values import Json
from forecalld.kb import banning, exchange
from forecalld.kb.audience import Audience
from forecalld.kb.call import KbCall
from forecalld.kb.exchange import ArrivingRecord
from forecalld.kb.record import combined
from forecalld.kb.store import groups, records, revisions, servers
from forecalld.kb.store.bans import Holder
from forecalld.kb.store.records import Witness
from forecalld.sharing import cursors, sightings
from forecalld.sharing.member import PAGE_RECORDS
from forecalld.sharing.send_level import allowed_text
from forecalld.sharing.withheld import PENDING, REJECTED
from forecalld.storage.database import Sql


class Offer(NamedTuple):
    members_id: str
    # How far the member had synced when it learned this.
    cursor: str
    cause: Cause
    arrival: ArrivingRecord


def sync(call: KbCall, given: Fields) -> Json:
    """Safe to repeat: a member sends its totals, which replace those that it sent before."""
    witness = Witness(f"member {digest(given.required('member'))}", call.caller)
    position = cursors.read(call.db, given.text("cursor", 100))
    offers, withdrawn = _offers(call, given), _withdrawn(given.inner("withdrawn"))
    known_up_to = position.revision if position.is_intact else 0
    ids: dict[str, str] = {}
    # A reader's daemon offers what it learns like any other, and must still get the team's.
    if call.rights.may_write and (offers or withdrawn):
        with call.db.transaction():
            for record_id, action in withdrawn.items():
                _withdraw(call, record_id, action, witness)
            ids = {_take(call, offer, witness): offer.members_id for offer in offers}
            # After a restore, a record and its dispute can arrive together.
            for record_id in ids.keys() & withdrawn.keys():
                if withdrawn[record_id] == "dispute":
                    _withdraw(call, record_id, "dispute", witness)
    banned = given.items("banned", banning.MAX_BANS)
    banning.take_from_member(call.db, Holder(call.caller, witness.name), banned, call.now)
    changed = revisions.changed_since(call.db, known_up_to, PAGE_RECORDS)
    reached = changed[-1][0] if changed else known_up_to
    concerned = dict.fromkeys([*(record_id for _, record_id in changed), *ids])
    # A daemon has its own pending work already, so it is told what any other member is.
    audience = Audience(call.db, call.rights.policy.review)
    withheld = {one: why for one in concerned if (why := _why_withheld(audience, one, witness))}
    changes = [_change(audience, one, witness) for one in concerned if one not in withheld]
    is_reset = not position.is_intact
    # Only members after the first release ask for pitfalls, and they know every kind of step.
    if given.has("pitfalls_after"):
        after = 0 if is_reset else given.count("pitfalls_after")
        extra = {"pitfalls": sightings.page(audience, after)}
    else:
        changes, extra = list(map(_for_first_release, changes)), {}
    return {
        **extra,
        "reset": is_reset,
        "ids": ids,
        "changes": changes,
        "withheld": withheld,
        "read_only": not call.rights.may_write,
        "cursor": cursors.give(call.db, reached),
        "more": len(changed) == PAGE_RECORDS,
    }


def _for_first_release(change: Json) -> Json:
    """It passes over steps that it does not know, but has its own way to say a rename."""
    steps = change.get("record", {}).get("steps", [])
    if [step["kind"] for step in steps] != ["renamed"]:
        return change
    added = {"kind": "added", "name": steps[0]["other"], "type": steps[0]["type"]}
    dropped = {"kind": "dropped", "name": steps[0]["name"]}
    return {**change, "record": {**change["record"], "steps": [added, dropped]}}


def _offers(call: KbCall, given: Fields) -> list[Offer]:
    """One that cannot be read is passed over, or it would hold up the member's others for ever."""
    offers, ceiling = [], call.rights.policy.max_send
    for item in given.items("records", PAGE_RECORDS):
        with suppress(BadField):
            one = Fields(item, "records")
            cause = call.intake.cause(one.inner("failure"))
            arrival = exchange.read_arrival(one.inner("record"), call.intake, call.now)
            cause = replace(cause, text=allowed_text(ceiling, cause.text, cause.suspected))
            # With no text, only a fingerprint can say which failure is meant.
            if ceiling != "shapes" or (cause.fingerprint and not arrival.workaround.text):
                offers.append(Offer(one.required("id"), one.text("cursor", 100), cause, arrival))
    return offers


def _withdrawn(given: Fields) -> dict[str, str]:
    if len(given.values) > PAGE_RECORDS or not all(
        name.isascii() and name.isalnum() and action in ("delete", "dispute")
        for name, action in given.values.items()
    ):
        raise BadField("withdrawn", f"at most {PAGE_RECORDS} ids, each with delete or dispute")
    return given.values


def _withdraw(call: KbCall, record_id: str, action: str, witness: Witness) -> None:
    """Of a record that the caller may not delete, only the caller's own evidence goes."""
    record = records.read(call.db, record_id)
    if record is None:
        return
    has_taught = _has_taught(call.db, record_id, witness)
    if action == "dispute":
        if has_taught or call.audience.may_see(record):
            call.dispute(record, "")
    elif call.may_delete(record):
        call.delete(record)
    elif has_taught:
        records.set_evidence(call.db, record_id, witness, None)


def _has_taught(db: Sql, record_id: str, member: Witness) -> bool:
    return any(one.name == member.name for one in records.evidence_by_witness(db, record_id))


def _take(call: KbCall, offer: Offer, witness: Witness) -> str:
    db, cause, workaround = call.db, offer.cause, offer.arrival.workaround
    servers.note(db, call.caller, cause.server, cause.identity)
    group_id = groups.ensure(db, cause, call.now)
    record_id = records.id_for(group_id, workaround)
    # Only a member that has heard of a deletion, and then learned the fix anew, brings it back.
    if revisions.buried_at(db, record_id) > cursors.read(db, offer.cursor).revision:
        records.drop_if_empty(db, group_id)
        return record_id
    call.add(group_id, cause, workaround)
    # A machine that has been given a new key is still the same voter.
    before = (one for one in records.evidence_by_witness(db, record_id) if one.name == witness.name)
    evidence = offer.arrival.evidence._replace(confirmations=0)
    records.set_evidence(db, record_id, next(before, witness), evidence)
    return record_id


def _why_withheld(audience: Audience, record_id: str, member: Witness) -> str:
    """Empty unless the member taught a record that others do not get. It keeps its own copy."""
    record = records.read(audience.db, record_id)
    if not record or audience.may_see(record) or not _has_taught(audience.db, record_id, member):
        return ""
    return REJECTED if record.rejected else PENDING


def _change(audience: Audience, record_id: str, member: Witness) -> Json:
    """The evidence in it leaves out the member's own, which the member adds itself."""
    db = audience.db
    record = records.read(db, record_id)
    group = groups.read(db, record.group_id) if record else None
    # Whoever had a record before review began loses it until it is approved.
    if record is None or group is None or not audience.may_see(record):
        return {"id": record_id, "state": "deleted"}
    if record.disputed:
        return {"id": record_id, "state": "disputed"}
    group, (record,) = audience.see(group, [record])
    given = records.evidence_by_witness(db, record_id)
    others = combined(
        evidence for witness, evidence in given.items() if witness.name != member.name
    )
    others = others._replace(confirmations=record.evidence.confirmations)
    return {
        "id": record_id,
        "state": "standing",
        "author": record.author_name,
        "failure": exchange.stored_group_as_json(group),
        "record": exchange.record_as_json(record._replace(evidence=others)),
    }
