"""One project's share of the calls and of the failures. A project is known by its digest."""

import math

from forecalld.failure.observation import Observation
from forecalld.kb.store import history, usage
from forecalld.kb.store.usage import ToolDay
from forecalld.storage.database import Sql

_COUNT = usage.counting("project_days", "project, tool, server, identity, day")


def count_call(db: Sql, call: Observation) -> None:
    if call.project:
        db.execute(_COUNT, (call.project, *usage.counted_values(call)))


def read_days(db: Sql, project: str, first_day: int, last_day: int) -> list[ToolDay]:
    sql = f"""SELECT {", ".join(ToolDay._fields)} FROM project_days
        WHERE day BETWEEN ? AND ? AND project = ?"""
    return list(map(ToolDay._make, db.query(sql, (first_day, last_day, project))))


def calls_without_project(db: Sql, first_day: int) -> int:
    """Their client named no folder, or an earlier release counted them."""
    every, placed = (
        db.query(f"SELECT SUM(calls) FROM {table} WHERE day >= ?", (first_day,))[0][0] or 0
        for table in ("tool_days", "project_days")
    )
    return int(every - placed)


def is_known(db: Sql, project: str) -> bool:
    return bool(db.query("SELECT 1 FROM kb_servers WHERE owner = ? LIMIT 1", (project,)))


def failure_counts(
    db: Sql, project: str, everywhere: dict[str, int], since: float | None, until: float | None
) -> dict[str, int]:
    """Given the groups' failures in a period: those that this project had, where it had any.

    The history is short, and its older entries name no project. So a group that no other project
    has met keeps its whole count, and any other counts at least once for each conversation.
    """
    sharing = db.query(
        """SELECT group_id, COUNT(*) FROM kb_projects WHERE group_id IN (
        SELECT group_id FROM kb_projects WHERE project = ?) GROUP BY group_id""",
        (project,),
    )
    period = (since or 0.0, math.inf if until is None else until)
    counting = "project = ? AND at BETWEEN ? AND ? GROUP BY group_id"
    failed = f"SELECT group_id, COUNT(*) FROM kb_history WHERE event = ? AND {counting}"
    counts: dict[str, int] = dict(db.query(failed, (history.FAILED, project, *period)))
    met = f"SELECT group_id, COUNT(*) FROM kb_episodes WHERE {counting}"
    conversations: dict[str, int] = dict(db.query(met, (project, *period)))
    at_least = int(since is None and until is None)
    for group_id, projects in sharing:
        known = max(counts.get(group_id, 0), conversations.get(group_id, 0), at_least)
        counts[group_id] = everywhere.get(group_id, 0) if projects == 1 else known
    return {one: count for one, count in counts.items() if count and everywhere.get(one)}


def prune(db: Sql, before: float) -> None:
    db.execute("DELETE FROM project_days WHERE day < ?", (usage.day_of(before),))
