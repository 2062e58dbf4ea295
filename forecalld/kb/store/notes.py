"""Single values that the KB keeps: its own random id, and how far it has synced."""

import os

from forecalld.storage.database import Sql


def read(db: Sql, name: str) -> str:
    rows = db.query("SELECT value FROM kb_notes WHERE name = ?", (name,))
    return str(rows[0][0]) if rows else ""


def write(db: Sql, name: str, value: str) -> None:
    sql = """INSERT INTO kb_notes VALUES (?, ?)
        ON CONFLICT (name) DO UPDATE SET value = excluded.value"""
    db.execute(sql, (name, value))


def database_id(db: Sql) -> str:
    """Random, and the same for as long as this database lasts."""
    if not read(db, "id"):
        with db.transaction():
            sql = "INSERT INTO kb_notes VALUES ('id', ?) ON CONFLICT DO NOTHING"
            db.execute(sql, (os.urandom(8).hex(),))
    return read(db, "id")
