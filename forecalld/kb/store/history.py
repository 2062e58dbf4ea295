"""What happened to each group and when: failures, tries of its workarounds, and hints."""

from typing import NamedTuple

from forecalld.kb.store.schema import marks
from forecalld.storage.database import Sql

GROUPS_A_QUERY = 500
FAILED = "failed"
HELD = "held"
MISSED = "missed"
# The ways in which a pitfall or a record reaches an agent.
HINTED = "hint"
BRIEFED = "brief"
FOREWARNED = "before"
LOOKED_UP = "lookup"
# What the guard did to a call.
REFUSED = "refused"
REPAIRED = "repaired"
GUARDED = (REFUSED, REPAIRED)
OUTCOMES = (FAILED, HELD, MISSED)
HANDOVERS = (HINTED, BRIEFED, FOREWARNED, LOOKED_UP)


class Entry(NamedTuple):
    at: float
    event: str
    record_id: str
    client: str


def note(
    db: Sql,
    group_id: str,
    event: str,
    at: float,
    record_id: str = "",
    client: str = "",
    project: str = "",
) -> None:
    sql = "INSERT INTO kb_history VALUES (?, ?, ?, ?, ?, ?)"
    db.execute(sql, (group_id, event, at, record_id, client, project))


def latest(db: Sql, group_id: str, events: tuple[str, ...], limit: int) -> list[Entry]:
    """The newest of these events, oldest first."""
    sql = """SELECT at, event, record_id, client FROM kb_history WHERE group_id = ? AND event = ?
        ORDER BY at DESC LIMIT ?"""
    rows = [row for event in events for row in db.query(sql, (group_id, event, limit))]
    return sorted(map(Entry._make, rows))[-limit:]


def failures_between(db: Sql, group_ids: list[str], since: float, until: float) -> dict[str, int]:
    counts = dict.fromkeys(group_ids, 0)
    for start in range(0, len(group_ids), GROUPS_A_QUERY):
        some = group_ids[start : start + GROUPS_A_QUERY]
        counts |= db.query(
            f"""SELECT group_id, COUNT(*) FROM kb_history WHERE group_id IN ({marks(len(some))})
            AND event = '{FAILED}' AND at BETWEEN ? AND ? GROUP BY group_id""",
            (*some, since, until),
        )
    return counts


def time_of(db: Sql, place: int) -> float | None:
    """When the entry at this place from the oldest was made, or else the newest."""
    rows = db.query("SELECT at FROM kb_history ORDER BY at LIMIT 1 OFFSET ?", (place,))
    at: float | None = (rows or db.query("SELECT MAX(at) FROM kb_history"))[0][0]
    return at


def prune(db: Sql, up_to: float) -> int:
    return db.execute("DELETE FROM kb_history WHERE at <= ?", (up_to,))
