"""What the KB holds, as commands read and print it."""

import json
import time
from collections import defaultdict
from collections.abc import Callable, Iterable
from typing import NamedTuple, TypeVar

from forecalld.errors import ForecallError
from forecalld.failure.cause import alias_key
from forecalld.json_values import Json
from forecalld.kb.note import Note
from forecalld.kb.pitfall import Pitfall
from forecalld.kb.pitfall_reader import PitfallReader
from forecalld.kb.record import Record
from forecalld.kb.store import groups, history, outgoing, projects, records, servers
from forecalld.kb.store.bans import Ban
from forecalld.kb.store.groups import Group
from forecalld.storage.database import Sql
from forecalld.text import one_line, storable

MIN_ID_CHARS = 4
HISTORY_ENTRIES = 50
END_OF_TIME = 1e18
# Up to this many groups, their records are asked for by name instead of reading all.
FEW_GROUPS = 500

Named = TypeVar("Named", Note, Ban)


class UnknownId(ForecallError):
    def __init__(self, name: str) -> None:
        super().__init__(
            f"no failure or record has the id {one_line(name, 40)!r}",
            "`forecall failures` and `forecall kb list` show the ids",
        )


class Counted(NamedTuple):
    group: Group
    # In the period that was asked for.
    failures: int


def pitfalls(
    db: Sql,
    *,
    server: str | None = None,
    tool: str | None = None,
    since: float | None = None,
    until: float | None = None,
    text: str | None = None,
    limit: int | None = None,
    project: str | None = None,
    reader: PitfallReader | None = None,
) -> list[Pitfall]:
    """The most frequent in the period first. Disputed workarounds are left out."""
    found = counted_groups(
        db, server=server, tool=tool, since=since, until=until, text=text, project=project
    )
    return read_pitfalls(reader or PitfallReader(db, time.time()), found[:limit])


def counted_groups(
    db: Sql,
    *,
    server: str | None = None,
    tool: str | None = None,
    since: float | None = None,
    until: float | None = None,
    text: str | None = None,
    project: str | None = None,
) -> list[Counted]:
    """The most frequent in the period first."""
    period = (since or 0.0, END_OF_TIME if until is None else until)
    found = groups.between(db, *period, storable(tool or ""))
    found = list(filter(_filter(db, server, text), found))
    straddling = [g.id for g in found if g.first_at < period[0] or g.last_at > period[1]]
    within = history.failures_between(db, straddling, *period)
    counts = {group.id: _count(group, within.get(group.id), *period) for group in found}
    if project is not None:
        counts = projects.failure_counts(db, project, counts, since, until)
        found = [group for group in found if group.id in counts]
    found = [group for group in found if counts[group.id] or not group.failures]
    found.sort(key=lambda g: (-counts[g.id], -g.last_at, g.id))
    return [Counted(group, counts[group.id]) for group in found]


def read_pitfalls(reader: PitfallReader, found: list[Counted]) -> list[Pitfall]:
    """This rates each fix, which costs far more than finding the groups did."""
    known = _undisputed_records(reader.db, [one.group for one in found])
    return [reader.pitfall(group, failures, known[group.id]) for group, failures in found]


def failure_groups(
    db: Sql,
    *,
    server: str | None = None,
    tool: str | None = None,
    since: float | None = None,
    until: float | None = None,
    text: str | None = None,
    limit: int | None = None,
) -> list[Json]:
    """`pitfalls` as JSON."""
    found = pitfalls(db, server=server, tool=tool, since=since, until=until, text=text, limit=limit)
    return [pitfall.as_json() for pitfall in found]


def _count(group: Group, in_history: int | None, since: float, until: float) -> int:
    if in_history is None:
        return group.failures
    # Retention may have taken the history, but the first and the last time are always known.
    an_end_within = since <= group.first_at or group.last_at <= until
    return max(in_history, int(an_end_within and group.failures > 0))


def _filter(db: Sql, server: str | None, text: str | None) -> Callable[[Group], bool]:
    alias, words = alias_key(server or ""), (text or "").casefold()
    identities = (server, *servers.identities(db, storable(server))) if server else ()
    return lambda group: (
        (not server or group.alias == alias or group.identity in identities)
        and (not words or words in group.text.casefold())
    )


def _undisputed_records(db: Sql, found: list[Group]) -> dict[str, list[Record]]:
    few = len(found) <= FEW_GROUPS
    known = defaultdict(list)
    for record in records.of_groups(db, [g.id for g in found]) if few else records.undisputed(db):
        if not record.disputed:
            known[record.group_id].append(record)
    return known


def remedy(row: Json) -> str:
    """The best workaround in a row of `failure_groups`, or ""."""
    return Pitfall.from_json(row).remedy


def failure_details(db: Sql, name: str) -> Json:
    """A group's row, with its disputed records too, its history, and when agents were told."""
    group, _ = find(db, name)
    known = {record.id: record for record in records.of_groups(db, [group.id])}
    row = PitfallReader(db, time.time()).pitfall(group, group.failures, known.values()).as_json()
    for shown in row["workarounds"]:
        record = known[shown["id"]]
        shown["created_at"] = record.created_at
        shown["last_held_at"] = record.evidence.held_at or None
        shown["dispute_reason"] = record.dispute_reason
    parts = {
        "history": history.OUTCOMES,
        "handed_over": history.HANDOVERS,
        "guard": history.GUARDED,
    }
    for part, events in parts.items():
        row[part] = [e._asdict() for e in history.latest(db, group.id, events, HISTORY_ENTRIES)]
    return {**row, "arguments": json.loads(group.arguments)}


def find(db: Sql, name: str) -> tuple[Group, Record | None]:
    """The group, or the record and its group, whose id starts in this way."""
    start = storable(name).strip().lower()
    start = outgoing.our_id(db, start) or start
    if len(start) < MIN_ID_CHARS:
        raise UnknownId(name)
    found: list[tuple[Group, Record | None]] = [(g, None) for g in groups.starting_with(db, start)]
    for record in records.starting_with(db, start):
        found += [(group, record) for group in groups.read_many(db, [record.group_id])]
    if len(found) > 1:
        raise _ambiguous(start)
    if not found:
        raise UnknownId(name)
    return found[0]


def one_named(name: str, among: Iterable[Named]) -> Named | None:
    """The one whose id starts in this way."""
    start = name.strip().lower()
    found = [one for one in among if len(start) >= MIN_ID_CHARS and one.id.startswith(start)]
    if len(found) > 1:
        raise _ambiguous(start)
    return found[0] if found else None


def _ambiguous(start: str) -> ForecallError:
    return ForecallError(f"more than one id starts with {start}", "give more of the id")
