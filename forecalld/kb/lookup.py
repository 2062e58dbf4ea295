"""Finding the records that bear on a failure, or on a call that is yet to be made."""

from collections.abc import Iterable
from typing import NamedTuple

from forecalld.failure.cause import Cause, ServerTool
from forecalld.failure.steps import Types, could_help
from forecalld.json_values import Json
from forecalld.kb import note, notebook
from forecalld.kb.note import Note
from forecalld.kb.pitfall_reader import PitfallReader
from forecalld.kb.record import Record, ranked
from forecalld.kb.similarity import NEAR, similarity, words_in
from forecalld.kb.store import groups, records
from forecalld.kb.store.groups import Group
from forecalld.storage.database import Sql

MAX_GROUPS = 8
MAX_NOTES = 5
MAX_PREFLIGHT_GROUPS = 30


class Match(NamedTuple):
    record: Record
    group: Group
    exact: bool


def for_failure(db: Sql, target: ServerTool, cause: Cause, now: float) -> tuple[list[Match], int]:
    """The records of this very cause, then of those that read alike; and how often it was seen."""
    same = groups.matching(db, target, cause)
    matches = _matches(db, same, now, exact=True)
    for group in _near(db, target, cause, {group.id for group in same}):
        matches += _matches(db, [group], now, exact=False)
    return matches, sum(group.failures for group in same)


def for_call(db: Sql, target: ServerTool, types: Types | None, now: float) -> list[Match]:
    """The tool's known pitfalls, without those that a call with these arguments already avoids."""
    helped = groups.read_many(db, list(groups.helped(db, target, MAX_PREFLIGHT_GROUPS)))
    return [
        match
        for match in _matches(db, helped, now, exact=False)
        if not match.record.faded(now)
        and (types is None or could_help(match.record.workaround.steps, types))
    ]


def _near(db: Sql, target: ServerTool, cause: Cause, but: set[str]) -> list[Group]:
    words = words_in(cause.template)
    ours = frozenset(words)
    scores = {
        group_id: score
        for group_id, theirs in groups.helped_like(db, target, words).items()
        if group_id not in but and (score := similarity(ours, set(theirs.split()))) >= NEAR
    }
    best = sorted(scores, key=lambda group_id: -scores[group_id])[:MAX_GROUPS]
    return sorted(groups.read_many(db, best), key=lambda group: -scores[group.id])


def _matches(db: Sql, found: list[Group], now: float, *, exact: bool) -> list[Match]:
    by_id = {group.id: group for group in found}
    standing = (record for record in records.of_groups(db, list(by_id)) if not record.disputed)
    peoples_first = sorted(ranked(standing, now), key=lambda one: one.workaround.source != "added")
    return [Match(record, by_id[record.group_id], exact) for record in peoples_first]


def notes_for(
    reader: PitfallReader, target: ServerTool, in_repository: Iterable[Note], *error_forms: str
) -> list[Json]:
    """As `kb_lookup` shows them. Given an error, those on other errors are left out."""

    def is_wanted(one: Note) -> bool:
        identities = target.identities or ("",)
        return any(one.is_for(target.alias, identity, target.tool) for identity in identities)

    found = notebook.standing(reader, in_repository, is_wanted)
    if error_forms:
        found = [*note.for_error(found, *error_forms), *(one for one in found if not one.when)]
    return [_shown_note(one) for one in found[:MAX_NOTES]]


def _shown_note(one: Note) -> Json:
    optional = {"error_text": one.when, "author": one.author}
    return {
        "record_id": one.id,
        "state": "added",
        "worked": 0,
        "failed": 0,
        "workaround": one.text,
        "evidence": "written by a person",
        **{name: value for name, value in optional.items() if value},
    }
