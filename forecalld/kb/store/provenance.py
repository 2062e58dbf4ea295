"""Where the KB's contents came from, and when they last reached an agent."""

from forecalld.kb.store import history
from forecalld.kb.store.schema import marks
from forecalld.storage.database import Sql


def is_in_a_team(db: Sql, record_id: str) -> bool:
    return bool(db.query("SELECT 1 FROM kb_team_ids WHERE record_id = ?", (record_id,)))


def met_in(db: Sql, project: str) -> set[str]:
    """The ids of the groups."""
    rows = db.query("SELECT group_id FROM kb_projects WHERE project = ?", (project,))
    return {group_id for (group_id,) in rows}


def servers_used(db: Sql, project: str | None = None) -> list[tuple[str, str]]:
    """The alias and the identity of each server that this project, or any, has called."""
    sql = "SELECT DISTINCT alias, identity FROM kb_servers"
    return db.query(sql) if project is None else db.query(f"{sql} WHERE owner = ?", (project,))


def last_told(db: Sql) -> dict[str, float]:
    """By the id of a group or a record."""
    events = (*history.HANDOVERS, *history.GUARDED)
    told: dict[str, float] = {}
    for column in ("group_id", "record_id"):
        told |= db.query(
            f"""SELECT {column}, MAX(at) FROM kb_history WHERE event IN ({marks(len(events))})
            GROUP BY {column}""",
            events,
        )
    return told
