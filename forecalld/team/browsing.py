"""The report and the records, as one key may read them."""

from collections.abc import Iterator

from forecalld.json_values import Json
from forecalld.kb.call import KbCall
from forecalld.kb.record import Record, tally
from forecalld.kb.store import groups, records
from forecalld.kb.store.groups import Group
from forecalld.report.figures import health
from forecalld.team import review


def report(call: KbCall, days: int, server: str | None = None) -> Json:
    """Counts are for everyone. Only an admin reads errors and fixes that are not approved."""
    figures = health(call.db, days, server)
    if not call.rights.is_admin:
        for one in figures["servers"]:
            for part in (one, *one["tools"]):
                part["top_causes"] = list(_told_causes(call, part["top_causes"]))
    return figures


def _told_causes(call: KbCall, causes: list[Json]) -> Iterator[Json]:
    reader = call.reader()
    for cause in causes:
        for pitfall in reader.read(groups.read_many(reader.db, [cause["id"]])):
            if pitfall.gist or pitfall.workarounds or call.audience.knows(pitfall.group):
                yield pitfall.as_json() | {"count": cause["count"]}


def found_records(call: KbCall, search: str) -> Iterator[Json]:
    """The newest first. Only what the key may read is searched, so a search gives nothing away."""
    wanted, skip = search.casefold().split(), 0
    while page := records.newest(call.db, review.GROUPS_A_QUERY, skip):
        skip += len(page)
        by_id = review.groups_by_id(call.db, [record.group_id for record in page])
        for record in page:
            group = by_id.get(record.group_id)
            if group and (row := _row(call, group, record)):
                words = " ".join(one for one in row.values() if isinstance(one, str)).casefold()
                if all(word in words for word in wanted):
                    yield row


def _row(call: KbCall, group: Group, record: Record) -> Json | None:
    rights, evidence = call.rights, record.evidence
    state = record.state_in_team(rights.policy.review)
    if call.audience.may_see(record):
        if record.approved or not rights.is_admin:
            group, (record,) = call.audience.see(group, [record])
    elif not rights.is_admin:
        return None
    # No admin approves the reason for a dispute.
    reads_reason = rights.is_admin or not rights.policy.review
    return review.item_of(group, record).as_json() | {
        "changed": False,
        "state": state,
        "worked": tally(evidence) if evidence.held + evidence.failed else "",
        "reason": record.dispute_reason if reads_reason else "",
        "may_dispute": rights.may_write and state not in ("disputed", "rejected"),
        "may_restore": rights.is_admin and state in ("disputed", "rejected"),
        "may_delete": call.may_delete(record),
    }
