"""Groups and records as JSON: the form of an export file, and of what a team shares."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

from forecalld.checked_json import Fields
from forecalld.failure.cause import Cause
from forecalld.failure.workaround import Workaround, steps_as_json
from forecalld.json_values import Json
from forecalld.kb.audience import Audience
from forecalld.kb.cleaning import Intake, read_evidence
from forecalld.kb.record import Evidence, Record
from forecalld.kb.store import groups, records
from forecalld.kb.store.groups import Group
from forecalld.kb.store.records import MAX_RECORDS_A_GROUP, Witness
from forecalld.privacy.echoes import without_possible_echoes
from forecalld.storage.database import Sql

FORMAT = "forecall-kb"
VERSION = 1
PAGE_GROUPS = 200
IMPORTED = Witness("imported")


class ArrivingRecord(NamedTuple):
    workaround: Workaround
    evidence: Evidence
    created_at: float
    disputed: bool


class ArrivingGroup(NamedTuple):
    cause: Cause
    failures: int
    first_at: float
    last_at: float
    arrivals: list[ArrivingRecord]
    conversations: int = 0


def group_as_json(group: Group | Cause) -> Json:
    return {
        "server": group.server,
        "identity": group.identity,
        "tool": group.tool,
        "fingerprint": group.fingerprint,
        "suspected": bool(group.suspected),
        "text": group.text,
    }


def stored_group_as_json(group: Group) -> Json:
    return group_as_json(group) | {"text": shareable_text(group)}


def shareable_text(group: Group) -> str:
    """Another sensor, such as the first release's, may have kept prose that an error repeated."""
    is_from_other_sensor = group.fingerprint and not group.conversations
    return without_possible_echoes(group.text) if is_from_other_sensor else group.text


def workaround_as_json(workaround: Workaround) -> Json:
    return {**workaround._asdict(), "steps": steps_as_json(workaround.steps)}


def record_as_json(record: Record | ArrivingRecord) -> Json:
    return {
        **workaround_as_json(record.workaround),
        **record.evidence._asdict(),
        "created_at": record.created_at,
        "disputed": record.disputed,
    }


def exported(db: Sql, is_wanted: Callable[[Group], bool] = bool) -> Iterator[Json]:
    """Nothing that names a project, a conversation or a key is in it."""
    after, audience = "", Audience.for_export(db)
    while page := groups.page(db, after, PAGE_GROUPS):
        known: dict[str, list[Record]] = {group.id: [] for group in page}
        for record in sorted(records.of_groups(db, list(known))):
            if not record.workaround.holds_values:
                known[record.group_id].append(record)
        for stored in filter(is_wanted, page):
            group, its_records = audience.see(stored, known[stored.id])
            if not (its_records or audience.knows(group)):
                continue
            seen = {"count": group.failures, "first_at": group.first_at, "last_at": group.last_at}
            seen["conversations"] = max(group.conversations, group.heard_conversations)
            told = [record_as_json(record) for record in its_records]
            yield {**stored_group_as_json(group), **seen, "records": told}
        after = page[-1].id


def arriving_as_json(group: ArrivingGroup) -> Json:
    """Only what was read, and so of a bounded size."""
    seen = {"count": group.failures, "first_at": group.first_at, "last_at": group.last_at}
    seen["conversations"] = group.conversations
    return {**group_as_json(group.cause), **seen, "records": [*map(record_as_json, group.arrivals)]}


def read_arrival(given: Fields, intake: Intake, now: float) -> ArrivingRecord:
    created_at = min(given.number("created_at") or now, now)
    evidence = read_evidence(given, now)
    return ArrivingRecord(intake.workaround(given), evidence, created_at, given.flag("disputed"))


def read_group(value: object, intake: Intake, now: float) -> ArrivingGroup:
    given = Fields(value, "groups")
    arrivals = [
        read_arrival(Fields(item, "records"), intake, now)
        for item in given.items("records", MAX_RECORDS_A_GROUP)
    ]
    first_at, last_at = (min(given.number(name) or now, now) for name in ("first_at", "last_at"))
    failures, conversations = given.count("count"), given.count("conversations")
    return ArrivingGroup(intake.cause(given), failures, first_at, last_at, arrivals, conversations)


def take_group(db: Sql, arriving: ArrivingGroup) -> int:
    """Gives the number of new records. Counts are raised, never added, so twice is as once."""
    if _is_known_by_operation(db, arriving):
        return 0
    group_id = groups.ensure(db, arriving.cause, arriving.last_at)
    groups.raise_count(db, group_id, arriving.failures, arriving.first_at, arriving.last_at)
    groups.raise_heard(db, group_id, arriving.conversations)
    known = {record.id for record in records.of_groups(db, [group_id])}
    taken = {_take_record(db, group_id, arrival) for arrival in arriving.arrivals}
    records.drop_if_empty(db, group_id)
    return len(taken - known)


def _is_known_by_operation(db: Sql, arriving: ArrivingGroup) -> bool:
    """An export names no operation, so this machine's own would come back as a second group."""
    return any(
        group.first_at == arriving.first_at
        and all(
            records.read(db, records.id_for(group.id, one.workaround)) for one in arriving.arrivals
        )
        for group in groups.of_operations(db, arriving.cause)
    )


def _take_record(db: Sql, group_id: str, arrival: ArrivingRecord) -> str:
    record = records.ensure(db, group_id, arrival.workaround, "", arrival.created_at)
    ours, theirs = record.evidence, arrival.evidence
    before = records.evidence_of(db, record.id, IMPORTED)
    raised = theirs._replace(
        held=before.held + max(0, theirs.held - ours.held),
        failed=before.failed + max(0, theirs.failed - ours.failed),
        confirmations=before.confirmations + max(0, theirs.confirmations - ours.confirmations),
        misses=before.misses + max(0, theirs.misses - ours.misses),
        held_at=max(before.held_at, theirs.held_at),
        tried_at=max(before.tried_at, theirs.tried_at),
    )
    if raised != before:
        records.set_evidence(db, record.id, IMPORTED, raised)
    if arrival.disputed:
        records.dispute(db, record.id, "")
    return record.id
