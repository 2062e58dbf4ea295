"""All that agents may be told, for a person to look through."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from forecalld.kb import lasting, notebook, queries, retention
from forecalld.kb.audience import Audience
from forecalld.kb.bans import FIX, NOTE, PITFALL
from forecalld.kb.lasting import Lasting
from forecalld.kb.note import Note
from forecalld.kb.pitfall import Pitfall, RatedWorkaround
from forecalld.kb.pitfall_reader import PitfallReader
from forecalld.kb.store import groups, history, provenance, records
from forecalld.kb.store.groups import Group
from forecalld.privacy.ignore import names_server
from forecalld.storage.database import Sql
from forecalld.text import counted

# The earliest moment at which an agent hears a thing.
BEFORE_CALL, AFTER_FAILURE, ON_LOOKUP = "before_call", "after_failure", "on_lookup"


class Entry(NamedTuple):
    id: str
    kind: str
    server: str
    tool: str
    text: str
    source: str
    evidence: str
    told: str
    # For a note: what an error must contain.
    when: str = ""
    # For a fix: the id and the gist of its pitfall.
    failure: str = ""
    gist: str = ""
    # The teammate who wrote or taught it.
    author: str = ""
    last_told_at: float | None = None
    # No agent can have heard it before this. None for a note in a repository's file.
    created_at: float | None = None


def entries(db: Sql, in_repository: Iterable[Note], now: float, server: str = "") -> list[Entry]:
    """Notes first, and then each pitfall with its fixes, the most frequent first."""
    reader = PitfallReader(db, now, Audience.for_export(db))
    found = of_notes(notebook.standing(reader, in_repository), server)
    known = queries.pitfalls(db, server=server, reader=reader)
    pitfalls = [one for one in known if not one.is_banned]
    tools = {one.group.target for one in pitfalls}
    forewarned = {one.id: one for tool in tools for one in lasting.of_tool(reader, tool, "")}
    for pitfall in pitfalls:
        found += _of_pitfall(db, pitfall, forewarned.get(pitfall.group.id))
    told = provenance.last_told(db)
    created = {one.id: one.created_at for one in records.undisputed(db)}
    created |= {one.group.id: one.group.first_at for one in pitfalls}
    return [
        entry._replace(last_told_at=told.get(entry.id), created_at=created.get(entry.id))
        for entry in found
    ]


def history_kept_since(db: Sql, now: float) -> float:
    """Nothing that the history has noted since then is gone, for its age or to make room."""
    horizon = now - retention.HISTORY_DAYS * retention.DAY_SECONDS
    oldest = history.time_of(db, 0) or now
    # Each failure that was met here had an entry, and the oldest entries go first.
    earlier = groups.between(db, 0, oldest)
    has_lost_some = any(one.conversations and one.first_at < oldest for one in earlier)
    return max(horizon, oldest) if has_lost_some else horizon


def of_notes(notes: Iterable[Note], server: str) -> list[Entry]:
    return [
        Entry(
            *(one.id, NOTE, one.server, one.tool, one.text, one.source),
            evidence="written by a person",
            told=AFTER_FAILURE if one.when else BEFORE_CALL,
            when=one.when,
            author=one.author,
        )
        for one in notes
        if not server
        or one.is_for_server(server, "")
        or names_server(server, one.server, one.identity)
    ]


def _of_pitfall(db: Sql, pitfall: Pitfall, forewarned: Lasting | None) -> Iterator[Entry]:
    group = pitfall.group
    # The guard and the warning to stop tell a trigger, even of a pitfall that does not last.
    if forewarned or pitfall.trigger:
        yield Entry(
            *(group.id, PITFALL, group.server, group.tool, pitfall.summary),
            source=_source_of(pitfall),
            evidence=_how_often(group),
            told=BEFORE_CALL if forewarned else AFTER_FAILURE,
        )
    proven = {one.id for one in forewarned.workarounds} if forewarned else set()
    for one in pitfall.workarounds:
        if one.told_as:
            told = BEFORE_CALL if one.id in proven else ON_LOOKUP if one.faded else AFTER_FAILURE
            yield Entry(
                *(one.id, FIX, group.server, group.tool, one.told_as, one.source),
                evidence=_evidence(one),
                told=told,
                failure=group.id,
                gist=pitfall.gist,
                author=one.author,
            )


def _source_of(pitfall: Pitfall) -> str:
    """One that nobody has met is there because someone described it with a fix."""
    if pitfall.group.conversations:
        return "learned"
    written = [one.source for one in pitfall.workarounds if not one.steps]
    return written[0] if written and not pitfall.group.failures else "learned elsewhere"


def _how_often(group: Group) -> str:
    if met := max(group.conversations, group.heard_conversations):
        return f"met in {counted(met, 'conversation')}"
    return f"failed {counted(group.failures, 'time')}" if group.failures else "not met here"


def _evidence(workaround: RatedWorkaround) -> str:
    if tries := workaround.held + workaround.failed:
        return f"worked {workaround.held} of {tries} times"
    return "written by a person" if workaround.source == "added" else "not yet confirmed"
