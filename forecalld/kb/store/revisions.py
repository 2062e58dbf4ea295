"""Numbers each change to a record, so that a member can ask for what is new.

Writers take turns on both databases, so no change can appear behind one already read.
"""

from forecalld.storage.database import Sql


def latest(db: Sql) -> int:
    return int(db.query("SELECT latest FROM kb_revision")[0][0])


def touch(db: Sql, record_id: str) -> None:
    db.execute("UPDATE kb_records SET revision = ? WHERE id = ?", (_next(db), record_id))


def touch_group(db: Sql, group_id: str) -> None:
    db.execute("UPDATE kb_groups SET revision = ? WHERE id = ?", (_next(db), group_id))


def touch_sighted(db: Sql, group_id: str) -> None:
    """As `touch_group`, but only if the group is one that members hear of."""
    sql = "UPDATE kb_groups SET revision = ? WHERE id = ? AND revision > 0"
    db.execute(sql, (_next(db), group_id))


def sighted_groups(db: Sql) -> int:
    return int(db.query("SELECT COUNT(*) FROM kb_groups WHERE revision > 0")[0][0])


def groups_changed_since(db: Sql, revision: int, limit: int) -> list[tuple[int, str]]:
    sql = """SELECT revision, id FROM kb_groups WHERE revision > 0 AND revision > ?
        ORDER BY revision LIMIT ?"""
    return db.query(sql, (revision, limit))


def bury(db: Sql, record_id: str) -> None:
    unbury(db, record_id)
    db.execute("INSERT INTO kb_tombstones VALUES (?, ?)", (record_id, _next(db)))


def unbury(db: Sql, record_id: str) -> None:
    db.execute("DELETE FROM kb_tombstones WHERE record_id = ?", (record_id,))


def buried_at(db: Sql, record_id: str) -> int:
    """The revision at which it was deleted, or 0."""
    rows = db.query("SELECT revision FROM kb_tombstones WHERE record_id = ?", (record_id,))
    return int(rows[0][0]) if rows else 0


def buried_since(db: Sql, revision: int) -> list[str]:
    sql = "SELECT record_id FROM kb_tombstones WHERE revision > ? ORDER BY revision"
    return [row[0] for row in db.query(sql, (revision,))]


def forget_tombstones(db: Sql) -> None:
    db.execute("DELETE FROM kb_tombstones")


def changed_since(db: Sql, revision: int, limit: int) -> list[tuple[int, str]]:
    """The revision and id of each record that was changed or deleted, in order."""
    newer = "WHERE revision > ? ORDER BY revision LIMIT ?"
    rows = db.query(
        f"""SELECT * FROM (SELECT revision, id FROM kb_records {newer}) AS changed UNION ALL
        SELECT * FROM (SELECT revision, record_id FROM kb_tombstones {newer}) AS deleted""",
        (revision, limit) * 2,
    )
    return sorted(rows)[:limit]


def _next(db: Sql) -> int:
    db.execute("UPDATE kb_revision SET latest = latest + 1")
    return latest(db)
