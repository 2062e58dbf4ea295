"""Which calls have been counted, for as long as a transcript may still tell of them.

`known_calls` has a keyed digest of each. `earlier_calls` stands in for those that were recorded
before that table existed: it has how many calls each tool had on each day, and an import claims
them one by one.
"""

from forecalld.storage import counters
from forecalld.storage.database import Sql

KNOWN_FROM = "calls_known_from"
ROW_BYTES = 24
# Forgetting goes this far below the limit, so that it is seldom needed.
KEPT_SHARE = 0.8


def note_hooked(db: Sql, key: int, at: float) -> bool:
    """False if an import has counted this call already."""
    if db.execute("INSERT OR IGNORE INTO known_calls VALUES (?, ?, 1)", (key, int(at))):
        return True
    return bool(db.query("SELECT hooked FROM known_calls WHERE key = ?", (key,))[0][0])


def note_imported(db: Sql, key: int, at: float) -> bool:
    """False if a hook or an import has counted this call already."""
    return db.execute("INSERT OR IGNORE INTO known_calls VALUES (?, ?, 0)", (key, int(at))) == 1


def add_unclaimed(db: Sql, key: int, at: float) -> None:
    """For a hook's call that has no id. Identical calls share a key, and are counted."""
    db.execute(
        """INSERT INTO known_calls VALUES (?, ?, 1)
        ON CONFLICT (key) DO UPDATE SET hooked = hooked + 1, at = excluded.at""",
        (key, int(at)),
    )


def claim(db: Sql, key: int) -> bool:
    """True once for each call that `add_unclaimed` has counted."""
    sql = "UPDATE known_calls SET hooked = hooked - 1 WHERE key = ? AND hooked > 0"
    return db.execute(sql, (key,)) == 1


def has_earlier(db: Sql) -> bool:
    return bool(db.query("SELECT 1 FROM earlier_calls LIMIT 1"))


def claim_earlier(db: Sql, tool: str, failed: bool, first_day: int, last_day: int) -> bool:
    """True once for each such call that was recorded in those days."""
    rows = db.query(
        """SELECT day FROM earlier_calls WHERE tool = ? AND failed = ? AND day BETWEEN ? AND ?
        AND calls > 0 ORDER BY day LIMIT 1""",
        (tool, failed, first_day, last_day),
    )
    for (day,) in rows:
        sql = "UPDATE earlier_calls SET calls = calls - 1 WHERE tool = ? AND failed = ? AND day = ?"
        db.execute(sql, (tool, failed, day))
    return bool(rows)


def known_from(db: Sql) -> float:
    """Of a call before this time, it can no longer be told whether it was counted."""
    return float(counters.read_note(db, KNOWN_FROM) or 0)


def keep_within(db: Sql, size: float) -> None:
    most = int(size / ROW_BYTES)
    if db.query("SELECT count(*) FROM known_calls")[0][0] <= most:
        return
    newest_first = "SELECT at FROM known_calls ORDER BY at DESC LIMIT 1 OFFSET ?"
    forgotten_to = db.query(newest_first, (int(most * KEPT_SHARE),))[0][0]
    with db.transaction():
        db.execute("DELETE FROM known_calls WHERE at <= ?", (forgotten_to,))
        counters.write_note(db, KNOWN_FROM, max(forgotten_to + 1, known_from(db)))
