"""The notes in the KB.

A note is a record like any other that a person added, so it is shared, reviewed and exported as
they are. Its group is only a heading, which names the server and the pattern of tools. The
record's `notes` field holds the text that an error must contain.
"""

from collections.abc import Callable, Iterable, Iterator
from itertools import count

from forecalld.checked_json import Fields
from forecalld.errors import ForecallError
from forecalld.failure.cause import Cause, digest
from forecalld.failure.workaround import SharedRecord, Workaround
from forecalld.json_values import Json
from forecalld.kb import bans, note, offers, queries
from forecalld.kb.audience import Audience
from forecalld.kb.cleaning import Intake
from forecalld.kb.editing import AUTHOR
from forecalld.kb.note import ANY_TOOL, MAX_NOTE_CHARS, MAX_WHEN_CHARS, Note
from forecalld.kb.pitfall_reader import PitfallReader
from forecalld.kb.record import Record
from forecalld.kb.store import groups, originals, provenance, records, servers
from forecalld.kb.store.groups import Group
from forecalld.kb.store.originals import Original
from forecalld.privacy.excerpt import without_secrets
from forecalld.storage.database import Sql

MAX_NOTES = 2_000


def write(db: Sql, intake: Intake, given: Fields, now: float) -> Json:
    """Only with `keep_original` are the note's paths and addresses kept, beside the record."""
    written = Original(given.required("text", MAX_NOTE_CHARS), given.text("when", MAX_WHEN_CHARS))
    shareable = Original(*map(intake.clean, written))
    original = shareable
    if given.flag("keep_original"):
        original = Original(*(without_secrets(part, intake.rules) for part in written))
    server = intake.name(given, "server")
    tool = intake.name(given, "tool", required=False) or ANY_TOOL
    identity = intake.name(given, "identity", required=False) or servers.sole_identity(db, server)
    workaround = Workaround("added", text=shareable.text, notes=shareable.when)
    with db.transaction():
        for heading in _headings(server, identity, tool, shareable):
            group_id = groups.ensure(db, heading, now)
            known = records.read(db, records.id_for(group_id, workaround))
            if not known or _as_written(db, known) == original:
                break
        if known and known.disputed:
            raise ForecallError(
                f"that note is record {known.id}, which is disputed",
                f"to restore it, run `forecall kb forget {known.id}` and write it again",
            )
        if not known and len(groups.of_notes(db, MAX_NOTES)) == MAX_NOTES:
            raise ForecallError(
                f"the KB already holds {MAX_NOTES:,} notes",
                "`forecall kb list` shows them, and `forecall kb forget ID` deletes one",
            )
        record = records.ensure(db, group_id, workaround, AUTHOR, now)
        if original != shareable:
            originals.write(db, record.id, original)
        if origin := given.text("share_with"):
            offers.put(db, origin, record.id, SharedRecord(heading, record.workaround))
    return {
        "id": record.id,
        "server": server,
        "tool": tool,
        **original._asdict(),
        "shareable": shareable._asdict(),
        "duplicate": bool(known),
    }


def _headings(server: str, identity: str, tool: str, shareable: Original) -> Iterator[Cause]:
    """Notes that differ only in their paths are told apart by a number, which reveals none."""
    for number in count():
        fingerprint = groups.NOTE_MARK + digest(*shareable, str(number))
        yield Cause(server=server, identity=identity, tool=tool, text="", fingerprint=fingerprint)


def _as_written(db: Sql, record: Record) -> Original:
    return originals.of_records(db, [record.id]).get(record.id) or _shareable(record)


def _shareable(record: Record) -> Original:
    return Original(record.workaround.text, record.workaround.notes)


def stored(
    db: Sql, is_wanted: Callable[[Note], bool] = bool, audience: Audience | None = None
) -> list[Note]:
    """The oldest first. `is_wanted` may look only at a note's server and tool."""
    every = groups.of_notes(db, MAX_NOTES)
    headings = {group.id: group for group in every if is_wanted(heading_as_note(group))}
    found = sorted(records.of_groups(db, list(headings)), key=lambda r: (r.created_at, r.id))
    written = originals.of_records(db, [record.id for record in found])
    notes = []
    for record in found:
        heading, seen = headings[record.group_id], [record]
        if audience:
            heading, seen = audience.see(heading, seen)
        # An agent's report must not pass for a person's note, whatever group it names.
        if seen and record.workaround.source == "added" and not record.disputed:
            text, when = written.get(record.id, _shareable(record))
            one = heading_as_note(heading)._replace(id=record.id, text=text, when=when)
            notes.append(one._replace(source=_source_of(db, record), author=record.author_name))
    return notes


def heading_as_note(group: Group) -> Note:
    return Note("", note.HERE, group.server, group.tool, "", "", group.identity)


def _source_of(db: Sql, record: Record) -> str:
    if record.author == AUTHOR:
        return note.HERE
    return note.TEAM if record.author or provenance.is_in_a_team(db, record.id) else note.IMPORT


def find(db: Sql, name: str, in_repository: Iterable[Note]) -> Note | tuple[Group, Record | None]:
    """The note whose id starts in this way, or else the group or the record."""
    if found := queries.one_named(name, in_repository):
        return found
    group, record = queries.find(db, name)
    if group.is_note and record:
        return queries.one_named(record.id, stored(db)) or (group, record)
    return group, record


def standing(
    reader: PitfallReader, in_repository: Iterable[Note], is_wanted: Callable[[Note], bool] = bool
) -> list[Note]:
    """The wanted notes that are not banned, in the order in which agents hear them."""
    found = filter(is_wanted, [*stored(reader.db, is_wanted, reader.audience), *in_repository])
    allowed = [one for one in found if not any(bans.covers_note(ban, one) for ban in reader.bans)]
    return sorted(allowed, key=lambda one: note.SOURCES.index(one.source))
