"""Groups: one row for each cause of failure of a server's tool."""

import json
from collections.abc import Sequence
from typing import NamedTuple

from forecalld.failure.cause import Cause, ServerTool, alias_key, digest
from forecalld.failure.gist import gist_print
from forecalld.failure.steps import Types
from forecalld.kb.similarity import words_in
from forecalld.kb.store import revisions
from forecalld.kb.store.schema import marks
from forecalld.storage.database import Sql

# A tool with more helped groups than this is searched by word instead of being read whole.
SCANNED_GROUPS = 100
SEARCHED_WORDS = 12
GROUPS_A_WORD = 15
MAX_PROJECT_GROUPS = 60
MAX_HEARD_GROUPS_A_SERVER = 20
# A group whose fingerprint starts with this is no failure, but the heading of a person's note.
NOTE_MARK = "0" * 16
_IS_NOTE = f"substr(fingerprint, 1, 16) = '{NOTE_MARK}'"


class Group(NamedTuple):
    id: str
    server: str
    alias: str
    identity: str
    tool: str
    fingerprint: str
    suspected: int
    failures: int
    first_at: float
    last_at: float
    # The types that the latest failed call passed, as JSON.
    arguments: str
    text: str
    gist: str = ""
    # Alike for the gists of one cause.
    gist_print: str = ""
    # The gist as it is quoted: with an echoed value, where most conversations had the same one.
    wording: str = ""
    # For a tool that takes its operation as an argument: the value's digest, and that argument.
    operation: str = ""
    operation_argument: str = ""
    # As JSON, the best first. `kb/store/episodes.py` reads and writes them.
    triggers: str = "[]"
    # The conversations that met it here, and those that a team or an export has told of.
    conversations: int = 0
    heard_conversations: int = 0

    @property
    def server_key(self) -> str:
        return self.identity or self.alias

    @property
    def target(self) -> ServerTool:
        return ServerTool(self.alias, (self.identity,) if self.identity else (), self.tool)

    @property
    def is_note(self) -> bool:
        return self.fingerprint.startswith(NOTE_MARK)


_COLUMNS = ", ".join(Group._fields)


def read(db: Sql, group_id: str) -> Group | None:
    return next(iter(read_many(db, [group_id])), None)


def read_many(db: Sql, ids: Sequence[str]) -> list[Group]:
    return _select(db, f"id IN ({marks(len(ids))})", ids) if ids else []


def starting_with(db: Sql, prefix: str) -> list[Group]:
    return _select(db, "substr(id, 1, ?) = ? LIMIT 2", (len(prefix), prefix))


def between(db: Sql, since: float, until: float, tool: str = "") -> list[Group]:
    within = f"last_at >= ? AND first_at <= ? AND NOT {_IS_NOTE}"
    if tool:
        return _select(db, f"tool = ? AND {within}", (tool, since, until))
    return _select(db, within, (since, until))


def failing_tools(db: Sql) -> list[tuple[str, str]]:
    """Each alias and tool that has a group."""
    return db.query(f"SELECT DISTINCT alias, tool FROM kb_groups WHERE NOT {_IS_NOTE}")


def of_tool(db: Sql, tool: str) -> list[Group]:
    """Of any server."""
    return _select(db, "tool = ?", (tool,))


def of_notes(db: Sql, limit: int) -> list[Group]:
    """The latest first."""
    return _select(db, f"{_IS_NOTE} AND helped_at > 0 ORDER BY first_at DESC LIMIT ?", (limit,))


def page(db: Sql, after: str, limit: int) -> list[Group]:
    return _select(db, "id > ? ORDER BY id LIMIT ?", (after, limit))


def matching(db: Sql, target: ServerTool, cause: Cause) -> list[Group]:
    """The groups of exactly this cause, the surest first."""
    prints = {"fingerprint": cause.fingerprint, "gist_print": gist_print(cause.best_gist)}
    found = _with(db, target, **{column: value for column, value in prints.items() if value})
    if cause.fingerprint:
        # A group of no operation is an older one or a teammate's, and may bear on any.
        found = [group for group in found if group.operation in (cause.operation, "")]
    found.sort(key=lambda g: (g.operation != cause.operation, g.fingerprint != cause.fingerprint))
    if found or not cause.text_print:
        return found
    prints = dict.fromkeys(("fingerprint", "text_print"), cause.text_print)
    found = _with(db, target, **prints, latest_text=digest(cause.text))
    # Where the sensor told two causes apart, the likeness of their texts does not join them.
    return [group for group in found if not (cause.fingerprint and group.fingerprint)]


def of_operations(db: Sql, cause: Cause) -> list[Group]:
    """The cause's groups that are each of one operation."""
    return [one for one in _with(db, cause.target, fingerprint=cause.fingerprint) if one.operation]


def _with(db: Sql, target: ServerTool, **any_of: str) -> list[Group]:
    if not any_of:
        return []
    sql = " UNION ".join(
        f"SELECT {_COLUMNS} FROM kb_groups WHERE {column} = ? AND tool = ?" for column in any_of
    )
    rows = db.query(sql, [part for value in any_of.values() for part in (value, target.tool)])
    found = [group for group in map(Group._make, rows) if is_of(group, target)]
    return sorted(found, key=lambda g: (g.identity not in target.identities, -g.failures, g.id))


def is_of(group: Group, target: ServerTool) -> bool:
    if group.identity and target.identities:
        return group.identity in target.identities
    return group.alias == target.alias


def ensure(db: Sql, cause: Cause, at: float) -> str:
    """The id of the cause's group, which is made, or told what it did not yet know."""
    return ensure_all(db, cause, at)[0]


def ensure_all(db: Sql, cause: Cause, at: float) -> list[str]:
    """As `ensure`, followed by any other groups that may be of this cause."""
    found = matching(db, cause.target, cause)
    if not found or (cause.operation and found[0].operation != cause.operation):
        return [_create(db, cause, at), *(group.id for group in found)]
    _complete(db, found[0], cause)
    return [group.id for group in found]


def complete(db: Sql, group_id: str, cause: Cause) -> None:
    for group in read_many(db, [group_id]):
        _complete(db, group, cause)


def _create(db: Sql, cause: Cause, at: float) -> str:
    alias = alias_key(cause.server)
    group_id = digest(cause.identity or alias, cause.tool, cause.fingerprint or cause.text_print)
    if cause.operation:
        group_id = digest(group_id, cause.operation)
    while read(db, group_id):
        group_id = digest(group_id)
    db.execute(
        f"""INSERT INTO kb_groups (id, server, alias, identity, tool, fingerprint, text_print,
        suspected, first_at, last_at, words, text, gist, gist_print, operation,
        operation_argument) VALUES ({marks(16)})""",
        (
            *(group_id, cause.server, alias, cause.identity, cause.tool, cause.fingerprint),
            *(cause.text_print, int(cause.suspected), at, at, _words(cause), cause.text),
            *(cause.best_gist, gist_print(cause.best_gist)),
            *(cause.operation, cause.operation_argument),
        ),
    )
    return group_id


def _complete(db: Sql, group: Group, cause: Cause) -> None:
    # The sensor's gist is better than one that was made from the text alone.
    if cause.best_gist and (not group.gist or (cause.gist and not group.conversations)):
        sql = "UPDATE kb_groups SET gist = ?, gist_print = ? WHERE id = ?"
        db.execute(sql, (cause.best_gist, gist_print(cause.best_gist), group.id))
    if cause.gist and cause.text and group.text != cause.text and not group.conversations:
        # The old text may hold prose that the error repeated. Its print still finds the group.
        db.execute("UPDATE kb_groups SET text = ? WHERE id = ?", (cause.text, group.id))
    known = (group.identity, group.fingerprint, group.text)
    given = (cause.identity, cause.fingerprint, cause.text)
    if not any(new and not old for old, new in zip(known, given, strict=True)):
        return
    db.execute(
        "UPDATE kb_groups SET identity = ?, fingerprint = ? WHERE id = ?",
        (group.identity or cause.identity, group.fingerprint or cause.fingerprint, group.id),
    )
    if cause.text and not group.text:
        db.execute(
            "UPDATE kb_groups SET text = ?, text_print = ?, words = ? WHERE id = ?",
            (cause.text, cause.text_print, _words(cause), group.id),
        )
        if db.query("SELECT 1 FROM kb_groups WHERE id = ? AND helped_at > 0", (group.id,)):
            _index_words(db, group.id, present=True)
    for (record_id,) in db.query("SELECT id FROM kb_records WHERE group_id = ?", (group.id,)):
        revisions.touch(db, record_id)


def _words(cause: Cause) -> str:
    return " ".join(words_in(cause.template))


def count_failure(
    db: Sql, group_id: str, cause: Cause, types: Types, at: float, *, rename: bool
) -> None:
    names = (cause.server, alias_key(cause.server)) if rename else ()
    db.execute(
        f"""UPDATE kb_groups SET {"server = ?, alias = ?," if rename else ""}
            arguments = ?, latest_text = ?, suspected = suspected * ?,
            first_at = CASE WHEN failures = 0 OR first_at > ? THEN ? ELSE first_at END,
            last_at = CASE WHEN failures = 0 OR last_at < ? THEN ? ELSE last_at END,
            failures = failures + 1, heard_only = 0
        WHERE id = ?""",
        (*names, json.dumps(types), digest(cause.text), int(cause.suspected), *[at] * 4, group_id),
    )


def raise_count(db: Sql, group_id: str, failures: int, first_at: float, last_at: float) -> None:
    """Takes another machine's count where it is higher, so that importing twice adds nothing."""
    db.execute(
        """UPDATE kb_groups SET failures = ?,
            first_at = CASE WHEN first_at > ? THEN ? ELSE first_at END,
            last_at = CASE WHEN last_at < ? THEN ? ELSE last_at END
        WHERE id = ? AND failures < ?""",
        (failures, first_at, first_at, last_at, last_at, group_id, failures),
    )


def raise_heard(db: Sql, group_id: str, conversations: int) -> None:
    sql = "UPDATE kb_groups SET heard_conversations = ? WHERE id = ? AND heard_conversations < ?"
    db.execute(sql, (conversations, group_id, conversations))


def note_arguments(db: Sql, group_id: str, types: Types) -> None:
    sql = "UPDATE kb_groups SET arguments = ? WHERE id = ? AND arguments = '{}'"
    db.execute(sql, (json.dumps(types), group_id))


def mark_helped(db: Sql, group_id: str, at: float) -> None:
    """0 says that its last record has gone."""
    rows = db.query("SELECT helped_at FROM kb_groups WHERE id = ?", (group_id,))
    if rows and bool(rows[0][0]) != bool(at):
        _index_words(db, group_id, present=bool(at))
    db.execute("UPDATE kb_groups SET helped_at = ? WHERE id = ?", (at, group_id))
    db.execute("UPDATE kb_projects SET helped_at = ? WHERE group_id = ?", (at, group_id))


def _index_words(db: Sql, group_id: str, *, present: bool) -> None:
    ((tool, words),) = db.query("SELECT tool, words FROM kb_groups WHERE id = ?", (group_id,))
    if not (keys := [f"{tool} {word}" for word in words.split()]):
        return
    if present:
        sql = f"INSERT INTO kb_words VALUES {', '.join(['(?, ?)'] * len(keys))}"
        db.execute(sql, [part for key in keys for part in (group_id, key)])
    else:
        sql = f"DELETE FROM kb_words WHERE word IN ({marks(len(keys))}) AND group_id = ?"
        db.execute(sql, (*keys, group_id))


def helped(db: Sql, target: ServerTool, limit: int) -> dict[str, str]:
    """The words of the tool's groups that have records, the latest changed first."""
    unknown_identity = "AND identity = ''" if target.identities else ""
    conditions = [("identity = ?", identity) for identity in target.identities]
    found: dict[str, str] = {}
    for condition, name in [*conditions, (f"alias = ? {unknown_identity}", target.alias)]:
        found |= db.query(
            f"""SELECT id, words FROM kb_groups WHERE {condition} AND tool = ? AND helped_at > 0
            AND NOT {_IS_NOTE} ORDER BY helped_at DESC LIMIT ?""",
            (name, target.tool, limit),
        )
    return found


def helped_like(db: Sql, target: ServerTool, words: Sequence[str]) -> dict[str, str]:
    """As `helped`, and sure to hold any group that shares a rare word with these."""
    found = helped(db, target, SCANNED_GROUPS)
    if len(found) < SCANNED_GROUPS or not words:
        return found
    keys = [f"{target.tool} {word}" for word in words[:SEARCHED_WORDS]]
    by_word = " UNION ".join(
        f"""SELECT * FROM (SELECT group_id FROM kb_words WHERE word = ?
        ORDER BY group_id LIMIT {GROUPS_A_WORD}) AS word_{number}"""
        for number in range(len(keys))
    )
    rows = db.query(f"SELECT {_COLUMNS}, words FROM kb_groups WHERE id IN ({by_word})", keys)
    return found | {row[0]: row[-1] for row in rows if is_of(Group(*row[:-1]), target)}


def helped_in_project(db: Sql, project: str) -> list[Group]:
    """Those that happened in the project, and those only heard of whose server it uses."""
    latest = "helped_at > 0 ORDER BY helped_at DESC LIMIT ?"
    seen = f"id IN (SELECT group_id FROM kb_projects WHERE project = ? AND {latest})"
    found = {group.id: group for group in _select(db, seen, (project, MAX_PROJECT_GROUPS))}
    used = db.query("SELECT alias, identity FROM kb_servers WHERE owner = ?", (project,))
    for alias, identity in used:
        heard = f"{'identity' if identity else 'alias'} = ? AND heard_only = 1 AND {latest}"
        for group in _select(db, heard, (identity or alias, MAX_HEARD_GROUPS_A_SERVER)):
            found[group.id] = group._replace(server=alias, alias=alias)
    return list(found.values())


def unmet_of_server(db: Sql, alias: str, identity: str, limit: int) -> list[Group]:
    """As `unmet`, for all of a server's tools."""
    latest = f"= ? AND conversations = 0 AND NOT {_IS_NOTE} ORDER BY last_at DESC LIMIT ?"
    found = _select(db, f"identity {latest}", (identity, limit)) if identity else []
    by_alias = _select(db, f"alias {latest}", (alias, limit))
    return [*found, *(group for group in by_alias if not (identity and group.identity))]


def unmet(db: Sql, target: ServerTool, limit: int) -> list[Group]:
    """The tool's latest groups that no conversation here is known to have met."""
    latest = f"tool = ? AND conversations = 0 AND NOT {_IS_NOTE} ORDER BY last_at DESC LIMIT ?"
    return [group for group in _select(db, latest, (target.tool, limit)) if is_of(group, target)]


def with_peoples_notes(db: Sql, limit: int) -> list[Group]:
    """The failures to which a person has added a workaround."""
    added = f"""SELECT group_id FROM kb_records JOIN kb_groups ON kb_groups.id = group_id
        WHERE source = 'added' AND NOT {_IS_NOTE} ORDER BY created_at DESC LIMIT ?"""
    return _select(db, f"id IN ({added})", (limit,))


def unused_longest(db: Sql, limit: int, *, helped: bool, before: float) -> list[str]:
    rows = db.query(
        f"""SELECT id FROM kb_groups WHERE helped_at {">" if helped else "="} 0 AND last_at < ?
        AND NOT {_IS_NOTE}
        ORDER BY CASE WHEN helped_at > last_at THEN helped_at ELSE last_at END LIMIT ?""",
        (before, limit),
    )
    return [row[0] for row in rows]


def delete(db: Sql, group_id: str) -> None:
    """Its records must have been deleted first."""
    advice = ("advice_told", "advice_rates")
    for table in ("kb_history", "kb_projects", "kb_episodes", "kb_values", *advice):
        db.execute(f"DELETE FROM {table} WHERE group_id = ?", (group_id,))
    db.execute("DELETE FROM kb_groups WHERE id = ?", (group_id,))


def _select(db: Sql, condition: str, params: Sequence[object]) -> list[Group]:
    rows = db.query(f"SELECT {_COLUMNS} FROM kb_groups WHERE {condition}", params)
    return list(map(Group._make, rows))
