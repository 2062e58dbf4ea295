"""The ids of the events that a team's server has counted, so that a retry is not counted again."""

from collections.abc import Sequence

from forecalld.kb.store.schema import marks
from forecalld.storage.database import Sql

# Far longer than a member keeps an event queued by default.
KEEP_SECONDS = 60 * 86_400


def known(db: Sql, ids: Sequence[str]) -> set[str]:
    """Those that have been counted."""
    sql = f"SELECT id FROM team_receipts WHERE id IN ({marks(len(ids))})"
    return {row[0] for row in db.query(sql, ids)} if ids else set()


def claim(db: Sql, ids: Sequence[str], now: float) -> set[str]:
    """Those that are new. To be called in the transaction that counts them."""
    new = set(ids) - known(db, ids)
    if new:
        sql = f"INSERT INTO team_receipts VALUES {', '.join(['(?, ?)'] * len(new))}"
        db.execute(sql, [part for event_id in new for part in (event_id, now)])
    return new


def expire(db: Sql, now: float) -> None:
    sql = """DELETE FROM team_receipts WHERE id IN (
        SELECT id FROM team_receipts WHERE at < ? LIMIT 5000)"""
    while db.execute(sql, (now - KEEP_SECONDS,)):
        pass
