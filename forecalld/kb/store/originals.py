"""Notes as their author wrote them. The record of each holds only what may leave the machine."""

from collections.abc import Sequence
from typing import NamedTuple

from forecalld.kb.store.schema import marks
from forecalld.storage.database import Sql


class Original(NamedTuple):
    text: str
    when: str


def write(db: Sql, record_id: str, original: Original) -> None:
    sql = "INSERT INTO kb_originals VALUES (?, ?, ?) ON CONFLICT DO NOTHING"
    db.execute(sql, (record_id, *original))


def of_records(db: Sql, ids: Sequence[str]) -> dict[str, Original]:
    sql = f"""SELECT record_id, text, error_text FROM kb_originals
        WHERE record_id IN ({marks(len(ids))})"""
    rows = db.query(sql, ids) if ids else []
    return {record_id: Original(text, when) for record_id, text, when in rows}
