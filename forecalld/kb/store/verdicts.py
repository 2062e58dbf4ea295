"""What a team's admins have approved or rejected: a record, or the pitfall of a group."""

from typing import NamedTuple

from forecalld.kb.store import revisions
from forecalld.storage.database import Sql


class Verdict(NamedTuple):
    """The fields mean what they mean in a `Record`."""

    author: str = ""
    approved: str = ""
    rejected: str = ""


def of_group(db: Sql, group_id: str) -> Verdict:
    rows = db.query("SELECT author, approved, rejected FROM kb_groups WHERE id = ?", (group_id,))
    return Verdict(*rows[0]) if rows else Verdict()


def of_pitfalls(db: Sql) -> dict[str, Verdict]:
    """For each group that members would hear of though it has no record."""
    sql = """SELECT id, author, approved, rejected FROM kb_groups
        WHERE revision > 0 AND helped_at = 0 AND gist != ''"""
    return {row[0]: Verdict(*row[1:]) for row in db.query(sql)}


def set_for_record(db: Sql, record_id: str, approved: str, rejected: str) -> None:
    sql = "UPDATE kb_records SET approved = ?, rejected = ? WHERE id = ?"
    db.execute(sql, (approved, rejected, record_id))
    revisions.touch(db, record_id)


def set_for_group(db: Sql, group_id: str, approved: str, rejected: str) -> None:
    sql = "UPDATE kb_groups SET approved = ?, rejected = ? WHERE id = ?"
    db.execute(sql, (approved, rejected, group_id))
    revisions.touch_sighted(db, group_id)
