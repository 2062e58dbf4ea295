"""An episode is one cause of failure in one conversation. All evidence is counted in these."""

import json
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from forecalld.failure.observation import Observation
from forecalld.failure.triggers import MAX_FEATURES, Episode, Feature, Trigger
from forecalld.kb.store import uses
from forecalld.kb.store.groups import Group
from forecalld.storage.database import Sql

COMPARED = 30
_ROW = "group_id = ? AND conversation = ?"


class Met(NamedTuple):
    """How one group has been met lately."""

    conversations: int = 0
    in_project: int = 0
    last_at: float = 0.0


def add(db: Sql, group_id: str, call: Observation, episode: Episode) -> bool:
    """False if the conversation has met this cause before."""
    server = uses.server_key(call.server, call.identity)
    row = (group_id, call.conversation, server, call.tool, call.project, call.at, call.wording)
    sql = "INSERT INTO kb_episodes VALUES (?, ?, ?, ?, ?, ?, ?, '', ?) ON CONFLICT DO NOTHING"
    if not db.execute(sql, (*row, _encoded(episode))):
        return False
    db.execute("UPDATE kb_groups SET conversations = conversations + 1 WHERE id = ?", (group_id,))
    return True


def extend(db: Sql, group_id: str, conversation: str, episode: Episode) -> bool:
    """A later failure adds only itself, and what its error points at. False if that is nothing."""
    row = (group_id, conversation)
    known = db.query(f"SELECT features FROM kb_episodes WHERE {_ROW}", row)
    first = _decoded(known[0][0])
    telling = [one for one in episode.features if one in episode.named or one.kind == "call"]
    new = [feature for feature in telling if feature not in first.features]
    if not new or len(first.features) > MAX_FEATURES:
        return False
    merged = Episode([*first.features, *new], [*first.named, *episode.named])
    db.execute(f"UPDATE kb_episodes SET features = ? WHERE {_ROW}", (_encoded(merged), *row))
    return True


def _encoded(episode: Episode) -> str:
    named = set(episode.named)
    rows = [(*feature, int(feature in named)) for feature in episode.features]
    return json.dumps(rows, separators=(",", ":"))


def _decoded(text: str) -> Episode:
    rows = [(Feature(kind, path, detail), named) for kind, path, detail, named in json.loads(text)]
    return Episode([feature for feature, _ in rows], [feature for feature, named in rows if named])


def latest(db: Sql, group_id: str) -> tuple[list[Episode], list[str]]:
    """The latest first, and how the error was worded in each."""
    sql = "SELECT features, wording FROM kb_episodes WHERE group_id = ? ORDER BY at DESC LIMIT ?"
    rows = db.query(sql, (group_id, COMPARED))
    # Agents tend to make the very same mistake.
    decoded = {text: _decoded(text) for text in {features for features, _ in rows}}
    return [decoded[features] for features, _ in rows], [wording for _, wording in rows]


def mark_once(db: Sql, group_id: str, conversation: str, mark: str) -> bool:
    """False if this episode has that mark already."""
    row = (group_id, conversation)
    known = db.query(f"SELECT weighed FROM kb_episodes WHERE {_ROW}", row)
    if known and mark in known[0][0].split():
        return False
    db.execute(f"UPDATE kb_episodes SET weighed = weighed || ? WHERE {_ROW}", (f" {mark}", *row))
    return True


def marks_of(db: Sql, group_id: str) -> list[str]:
    sql = "SELECT weighed FROM kb_episodes WHERE group_id = ? ORDER BY at DESC LIMIT ?"
    return [mark for (marks,) in db.query(sql, (group_id, uses.WINDOW)) for mark in marks.split()]


def held_mark(record_id: str) -> str:
    return f"+{record_id}"


def write_summary(db: Sql, group_id: str, wording: str, triggers: Sequence[Trigger]) -> None:
    sql = "UPDATE kb_groups SET wording = ?, triggers = ? WHERE id = ?"
    db.execute(sql, (wording, json.dumps(triggers, separators=(",", ":")), group_id))


def triggers_of(group: Group) -> list[Trigger]:
    return list(_decoded_triggers(group.triggers))


@lru_cache(maxsize=256)
def _decoded_triggers(text: str) -> tuple[Trigger, ...]:
    rows = json.loads(text)
    return tuple(Trigger(Feature(*feature), failed, stated) for feature, failed, stated in rows)


def met_by_tool(
    db: Sql, server: str, tool: str, project: str = "", since: float = 0.0
) -> dict[str, Met]:
    return _met(db, "server = ? AND tool = ? AND at >= ?", (server, tool, since), project)


def met_by_server(db: Sql, server: str, project: str, since: float) -> dict[str, Met]:
    return _met(db, "server = ? AND at >= ?", (server, since), project)


def met_in_project(db: Sql, project: str, since: float) -> dict[str, Met]:
    return _met(db, "project = ? AND at >= ?", (project, since), project)


def _met(db: Sql, condition: str, params: Sequence[object], project: str) -> dict[str, Met]:
    rows = db.query(
        f"""SELECT group_id, COUNT(*), SUM(CASE WHEN project = ? THEN 1 ELSE 0 END), MAX(at)
        FROM (SELECT group_id, project, at FROM kb_episodes WHERE {condition}
            ORDER BY at DESC LIMIT {2 * uses.WINDOW}) AS latest GROUP BY group_id""",
        (project, *params),
    )
    return {group_id: Met(*counts) for group_id, *counts in rows}
