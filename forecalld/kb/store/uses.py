"""Which conversations used each tool, and the features of their calls that worked."""

from bisect import bisect_right
from collections import Counter
from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

from forecalld.failure.cause import alias_key
from forecalld.failure.observation import Observation
from forecalld.failure.triggers import Feature, Successes, Use
from forecalld.storage.database import Sql

# Advice is counted over a tool's latest conversations, so its cost does not grow with time.
WINDOW = 200
WIDE_WINDOW = 400
MAX_KEYS = 400
_ROW = "server = ? AND tool = ? AND operation = ? AND conversation = ?"
_LATEST = f"""SELECT conversation, operation, at, ever, always FROM kb_uses
    WHERE server = ? AND tool = ? ORDER BY at DESC LIMIT {WINDOW}"""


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


class ToolUses:
    """A tool's latest uses. Each sum is worked out once, however many pitfalls ask for it."""

    def __init__(self, latest_first: Sequence[Use] = ()) -> None:
        self._uses = latest_first
        self._worked: dict[str, Successes] = {}

    @property
    def window_start(self) -> float:
        """Earlier uses are left out."""
        return self._uses[-1].at if len(self._uses) == WINDOW else 0.0

    @property
    def conversations(self) -> int:
        return len(self._latest_times)

    @cached_property
    def by_operation(self) -> Counter[str]:
        """Uses without an operation are under the empty name."""
        return Counter([use.operation for use in self._uses])

    @property
    def mostly_name_an_operation(self) -> bool:
        return 2 * self.by_operation[""] < len(self._uses)

    def conversations_after(self, at: float) -> int:
        return len(self._latest_times) - bisect_right(self._latest_times, at)

    @cached_property
    def _latest_times(self) -> list[float]:
        """Of each conversation, in order."""
        return sorted({use.conversation: use.at for use in reversed(self._uses)}.values())

    def worked(self, operation: str) -> Successes:
        if operation not in self._worked:
            mine = [use for use in self._uses if use.ever and use.operation == operation]
            self._worked[operation] = Successes(mine)
        return self._worked[operation]


def of_tool(db: Sql, server: str, tool: str) -> ToolUses:
    return ToolUses(list(map(Use._make, db.query(_LATEST, (server, tool)))))


def worked(db: Sql, server: str, tool: str, operation: str) -> Successes:
    """As `ToolUses.worked`, for a caller that needs nothing else of the tool."""
    sql = f"SELECT * FROM ({_LATEST}) AS latest WHERE ever != '' AND operation = ?"
    return Successes(list(map(Use._make, db.query(sql, (server, tool, operation)))))


class Caller(NamedTuple):
    conversation: str
    at: float
    client: str
    server: str


def in_project(db: Sql, project: str) -> list[Caller]:
    """The latest first, with an entry for each tool that a conversation used."""
    sql = """SELECT conversation, at, client, server FROM kb_uses WHERE project = ?
        ORDER BY at DESC LIMIT ?"""
    return list(map(Caller._make, db.query(sql, (project, WIDE_WINDOW))))


def of_server(db: Sql, server: str) -> tuple[int, float]:
    """The conversations among its latest uses, and when the first of those uses began."""
    sql = """SELECT COUNT(DISTINCT conversation), MIN(at) FROM (
        SELECT conversation, at FROM kb_uses WHERE server = ? ORDER BY at DESC LIMIT ?) AS latest"""
    conversations, since = db.query(sql, (server, WIDE_WINDOW))[0]
    return conversations, since or 0.0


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
