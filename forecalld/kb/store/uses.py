"""Which conversations used each tool, and the features of their calls that worked."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from forecalld.failure.cause import alias_key
from forecalld.failure.observation import Observation
from forecalld.failure.triggers import Feature, Worked
from forecalld.storage.database import Sql

# Advice is counted over a tool's latest conversations, so its cost does not grow with time.
WINDOW = 200
WIDE_WINDOW = 400
MAX_KEYS = 400
_ROW = "server = ? AND tool = ? AND operation = ? AND conversation = ?"


class Use(NamedTuple):
    conversation: str
    operation: str
    at: float
    # Both are empty where no call worked.
    ever: str
    always: str


def server_key(server: str, identity: str) -> str:
    return identity or alias_key(server)


def note(db: Sql, call: Observation, features: Sequence[Feature]) -> None:
    """A call that shows nothing new about its conversation writes nothing."""
    server = server_key(call.server, call.identity)
    row = (server, call.tool, call.outline.operation, call.conversation)
    known = db.query(f"SELECT ever, always FROM kb_uses WHERE {_ROW}", row)
    ever, always = before = known[0] if known else ("", "")
    after = before if call.failed else _with_success(ever, always, features)
    if not known:
        sql = "INSERT INTO kb_uses VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)"
        db.execute(sql, (*row, call.project, call.client, call.at, *after))
    elif after != before:
        db.execute(f"UPDATE kb_uses SET ever = ?, always = ? WHERE {_ROW}", (*after, *row))


def _with_success(ever: str, always: str, features: Sequence[Feature]) -> tuple[str, str]:
    paths = [feature.key for feature in features if feature.kind == "path"]
    kept = [key for key in paths if key in always] if ever else paths
    keys = dict.fromkeys(ever.split())
    for feature in features:
        if len(keys) < MAX_KEYS or feature.kind in ("path", "type", "form"):
            keys[feature.key] = None
    # A call with nothing to note has still worked.
    return " ".join(list(keys)[: 2 * MAX_KEYS]) or "-", " ".join(sorted(kept))


def of_tool(db: Sql, server: str, tool: str) -> list[Use]:
    """The latest first."""
    sql = """SELECT conversation, operation, at, ever, always FROM kb_uses
        WHERE server = ? AND tool = ? ORDER BY at DESC LIMIT ?"""
    return list(map(Use._make, db.query(sql, (server, tool, WINDOW))))


def conversations_in(uses: Iterable[Use]) -> int:
    return len({use.conversation for use in uses})


def worked_in(uses: Sequence[Use], operation: str) -> list[Worked]:
    mine = (use for use in uses if use.ever and use.operation == operation)
    return [Worked(use.at, use.ever, use.always) for use in mine]


class Caller(NamedTuple):
    conversation: str
    at: float
    client: str
    server: str


def in_project(db: Sql, project: str) -> list[Caller]:
    return _callers(db, "project", project)


def of_server(db: Sql, server: str) -> list[Caller]:
    return _callers(db, "server", server)


def _callers(db: Sql, column: str, value: str) -> list[Caller]:
    """The latest first, with an entry for each tool that a conversation used."""
    sql = f"""SELECT conversation, at, client, server FROM kb_uses WHERE {column} = ?
        ORDER BY at DESC LIMIT ?"""
    return list(map(Caller._make, db.query(sql, (value, WIDE_WINDOW))))


def crowded_tools(db: Sql, table: str) -> list[tuple[str, str]]:
    """`table` is this one or that of the episodes."""
    sql = f"SELECT server, tool FROM {table} GROUP BY server, tool HAVING COUNT(*) > ?"
    return db.query(sql, (WINDOW,))


def keep_window(db: Sql, table: str, server: str, tool: str) -> None:
    of_that_tool = f"FROM {table} WHERE server = ? AND tool = ?"
    oldest_kept = f"SELECT at {of_that_tool} ORDER BY at DESC LIMIT 1 OFFSET {WINDOW - 1}"
    db.execute(f"DELETE {of_that_tool} AND at < ({oldest_kept})", (server, tool) * 2)


def time_of(db: Sql, place: int) -> float:
    """When the use at this place from the oldest began."""
    rows = db.query("SELECT at FROM kb_uses ORDER BY at LIMIT 1 OFFSET ?", (place,))
    return float(rows[0][0] if rows else "inf")


def prune(db: Sql, table: str, before: float) -> int:
    return db.execute(f"DELETE FROM {table} WHERE at <= ?", (before,))
