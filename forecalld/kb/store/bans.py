"""What a person has said that agents must never be told."""

import json
from typing import NamedTuple

from forecalld.kb.store.schema import marks
from forecalld.storage.database import Sql


class Ban(NamedTuple):
    # The id that the banned thing had at the time.
    id: str
    # `pitfall`, `fix` or `note`.
    kind: str
    server: str
    identity: str
    tool: str
    operation: str
    # For a person to know it by.
    text: str
    at: float
    # What it is recognised by under any other id. `kb/bans.py` makes and compares them.
    marks: frozenset[str]


class Holder(NamedTuple):
    """Whose bans they are. On a team's server that is a key, and one machine that uses it."""

    owner: str = ""
    member: str = ""


THIS_MACHINE = Holder()
_COLUMNS = ", ".join(Ban._fields)


def put(db: Sql, ban: Ban, holder: Holder = THIS_MACHINE) -> bool:
    """False if it was there already."""
    sql = f"""INSERT INTO kb_bans (owner, member, {_COLUMNS}) VALUES ({marks(11)})
        ON CONFLICT DO NOTHING"""
    return bool(db.execute(sql, (*holder, *ban[:-1], json.dumps(sorted(ban.marks)))))


def delete(db: Sql, ban_id: str, holder: Holder = THIS_MACHINE) -> None:
    db.execute("DELETE FROM kb_bans WHERE owner = ? AND member = ? AND id = ?", (*holder, ban_id))


def ids_of(db: Sql, holder: Holder) -> set[str]:
    rows = db.query("SELECT id FROM kb_bans WHERE owner = ? AND member = ?", holder)
    return {ban_id for (ban_id,) in rows}


def binding(db: Sql, caller: str = "") -> list[Ban]:
    """This machine's own, and on a team's server those of the caller's key. The oldest first."""
    sql = f"SELECT {_COLUMNS} FROM kb_bans WHERE owner IN ('', ?) ORDER BY at, id"
    rows = db.query(sql, (caller,))
    return [Ban._make([*row[:-1], frozenset(json.loads(row[-1]))]) for row in rows]
