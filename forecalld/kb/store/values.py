"""The text of the values that are a trigger, a fix or an operation. Only under `--values`."""

from collections.abc import Iterable

from forecalld.failure.steps import Spellings
from forecalld.kb.store import records
from forecalld.storage.database import Sql


def keep(db: Sql, group_id: str, digests: Iterable[str], spellings: Spellings) -> None:
    for digest in digests:
        if digest in spellings:
            sql = "INSERT INTO kb_values VALUES (?, ?, ?) ON CONFLICT DO NOTHING"
            db.execute(sql, (group_id, digest, spellings[digest]))


def of_group(db: Sql, group_id: str) -> dict[str, str]:
    return dict(db.query("SELECT digest, text FROM kb_values WHERE group_id = ?", (group_id,)))


def forget_all(db: Sql) -> int:
    """With the fixes that are nothing without them."""
    if not db.query("SELECT 1 FROM kb_values LIMIT 1"):
        return 0
    with db.transaction():
        for record in records.holding_values(db):
            records.delete(db, record)
        return db.execute("DELETE FROM kb_values")
