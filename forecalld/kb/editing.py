"""A person's edits: adding a record, forgetting one or a whole group, and importing."""

from dataclasses import replace

from forecalld.checked_json import Fields
from forecalld.errors import ForecallError
from forecalld.failure.cause import Cause
from forecalld.failure.workaround import SharedRecord, Workaround
from forecalld.json_values import Json
from forecalld.kb import exchange, offers, queries
from forecalld.kb.cleaning import MAX_WORKAROUND_CHARS, Intake
from forecalld.kb.record import Record
from forecalld.kb.store import groups, outgoing, records, servers
from forecalld.kb.store.groups import Group
from forecalld.storage.database import Sql

AUTHOR = "a person"
IMPORT_GROUPS = 20


def add(db: Sql, intake: Intake, given: Fields, now: float) -> Json:
    """To the group `failure`, or to the one that `server`, `tool` and `text` describe."""
    text = intake.clean(given.required("workaround", MAX_WORKAROUND_CHARS))
    notes = intake.clean(given.text("notes", MAX_WORKAROUND_CHARS))
    workaround = Workaround("added", text=text, notes=notes)
    with db.transaction():
        group_id, cause = _group(db, intake, given, now)
        known = records.read(db, records.id_for(group_id, workaround))
        if known and known.disputed:
            raise ForecallError(
                f"that workaround is record {known.id}, which is disputed",
                f"to restore it, run `forecall kb forget {known.id}` and add it again",
            )
        record = records.ensure(db, group_id, workaround, AUTHOR, now)
        if origin := given.text("share_with"):
            offers.put(db, origin, record.id, SharedRecord(cause, record.workaround))
    return {"id": record.id, "failure": group_id, "text": text, "duplicate": bool(known)}


def _group(db: Sql, intake: Intake, given: Fields, now: float) -> tuple[str, Cause]:
    if given.has("failure"):
        group = queries.find(db, given.required("failure"))[0]
        # The stored text may date from when nothing was to leave; the fingerprint is enough.
        withheld = {"text": ""} if group.fingerprint else {}
        described = Fields(exchange.group_as_json(group) | withheld, "failure")
        return group.id, intake.cause(described)
    given.required("text", None)
    cause = intake.cause(given)
    cause = replace(cause, identity=servers.sole_identity(db, cause.server))
    return groups.ensure(db, cause, now), cause


def forget(db: Sql, ids: list[str], *, tell_team: bool) -> Json:
    """All of them or, if one id is unknown, none."""
    with db.transaction():
        found = [queries.find(db, name) for name in ids]
        whole = {group.id for group, record in found if record is None}
        doomed = {record for _, record in found if record} | {*records.of_groups(db, [*whole])}
        teams: set[str] = set()
        for record in doomed:
            teams.update(outgoing.withdraw(db, record.id, "delete") if tell_team else ())
            records.delete(db, record)
        for group_id in whole:
            groups.delete(db, group_id)
    counts = {"failures": len(whole), "records": len(doomed)}
    return {**counts, "teams": sorted(teams), "named": [_described(*one) for one in found]}


def _described(group: Group, record: Record | None) -> Json:
    text = str(record.workaround) if record else group.wording or group.gist or group.text
    return {"id": (record or group).id, "server": group.server, "tool": group.tool, "text": text}


def take(db: Sql, intake: Intake, given: Fields, now: float) -> int:
    """Imports one part of a file, and gives the number of new records."""
    arriving = [exchange.read_group(g, intake, now) for g in given.items("groups", IMPORT_GROUPS)]
    with db.transaction():
        return sum(exchange.take_group(db, group) for group in arriving)
