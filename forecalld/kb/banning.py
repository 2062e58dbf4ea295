"""Making and lifting bans, and keeping a team's server aware of a member's."""

from collections.abc import Collection, Iterable

from forecalld.errors import ForecallError
from forecalld.json_values import Json
from forecalld.kb import bans, notebook, queries
from forecalld.kb.note import Note
from forecalld.kb.pitfall_reader import PitfallReader
from forecalld.kb.record import Record
from forecalld.kb.store import bans as stored_bans
from forecalld.kb.store import groups, outgoing, records
from forecalld.kb.store.bans import Ban, Holder
from forecalld.kb.store.groups import Group
from forecalld.storage.database import Sql
from forecalld.text import one_line

MAX_BANS = 1_000


def ban(db: Sql, names: list[str], in_repository: Collection[Note], now: float) -> list[Json]:
    """All of them or, if one id is unknown, none."""
    with db.transaction():
        reader = PitfallReader(db, now)
        made = [_ban_named(reader, name, in_repository) for name in names]
        answer = [as_json(one) | {"duplicate": not stored_bans.put(db, one)} for one in made]
        if len(stored_bans.binding(db)) > MAX_BANS:
            raise ForecallError(
                f"there can be at most {MAX_BANS:,} bans; nothing was banned",
                "`forecall kb list --banned` shows them, and `forecall kb unban ID` lifts one",
            )
    return answer


def unban(db: Sql, names: list[str], in_repository: Collection[Note], now: float) -> list[Json]:
    """An id may be that of a ban, or the present one of something that a ban covers."""
    with db.transaction():
        reader = PitfallReader(db, now)
        lifted = {one.id: one for name in names for one in _bans_on(reader, name, in_repository)}
        for ban_id in lifted:
            stored_bans.delete(db, ban_id)
    return [as_json(one) for one in lifted.values()]


def as_json(one: Ban) -> Json:
    shown = {name: getattr(one, name) for name in ("id", "kind", "server", "tool", "text")}
    return shown | {"banned_at": one.at}


def _ban_named(reader: PitfallReader, name: str, in_repository: Iterable[Note]) -> Ban:
    found = notebook.find(reader.db, name, in_repository)
    return bans.of_note(found, reader.now) if isinstance(found, Note) else _ban_of(reader, *found)


def _ban_of(reader: PitfallReader, group: Group, record: Record | None) -> Ban:
    if record is None:
        return bans.of_pitfall(group, reader.now)
    (rated,) = reader.pitfall(group, group.failures, [record]).workarounds
    return bans.of_fix(group, record, rated.told_steps, reader.now)


def _bans_on(reader: PitfallReader, name: str, in_repository: Iterable[Note]) -> list[Ban]:
    if own := queries.one_named(name, reader.bans):
        return [own]
    found = notebook.find(reader.db, name, in_repository)
    if isinstance(found, Note):
        covering = [one for one in reader.bans if bans.covers_note(one, found)]
    else:
        covering = [one for one in reader.bans if bans.covers(one, *found)]
    if not covering:
        raise ForecallError(
            f"{one_line(name, 40)} is not banned", "`forecall kb list --banned` shows what is"
        )
    return covering


def known_to_team(db: Sql, origin: str, now: float) -> list[str]:
    """The server's own ids for what is banned here. Its `kb_lookup` must leave those out too."""
    reader = PitfallReader(db, now)
    if not reader.bans:
        return []
    notes = notebook.stored(db)
    banned = {one.id for one in notes if any(bans.covers_note(b, one) for b in reader.bans)}
    tools = {one.tool for one in reader.bans}
    found = {group.id: group for tool in tools for group in groups.of_tool(db, tool)}
    linked = outgoing.linked(db, origin)
    shared = set(linked.values())
    known = {group.id for group in found.values() if group.heard_conversations}
    for record in records.of_groups(db, list(found)):
        if record.id in shared and reader.is_banned(found[record.group_id], record):
            banned.add(record.id)
            known.add(record.group_id)
    pitfalls = [one for one in known if reader.is_banned(found[one])]
    fixes = [team_id for team_id, record_id in linked.items() if record_id in banned]
    return sorted({*pitfalls, *fixes})[:MAX_BANS]


def take_from_member(db: Sql, holder: Holder, ids: Collection[object], now: float) -> None:
    """On the server. The list replaces the member's last, and binds only that member's key."""
    wanted = {one for one in ids if isinstance(one, str) and one.isascii() and one.isalnum()}
    held = stored_bans.ids_of(db, holder)
    if wanted == held:
        return
    reader = PitfallReader(db, now)
    with db.transaction():
        for ban_id in held - wanted:
            stored_bans.delete(db, ban_id, holder)
        for ban_id in wanted - held:
            record = records.read(db, ban_id)
            if group := groups.read(db, record.group_id if record else ban_id):
                stored_bans.put(db, _ban_of(reader, group, record), holder)
