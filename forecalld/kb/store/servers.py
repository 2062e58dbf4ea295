"""Which server each alias has stood for, and in which projects a failure was seen."""

from forecalld.failure.cause import alias_key
from forecalld.storage.database import Sql

MAX_IDENTITIES = 8


def note(db: Sql, owner: str, server: str, identity: str) -> None:
    sql = "INSERT INTO kb_servers VALUES (?, ?, ?) ON CONFLICT DO NOTHING"
    db.execute(sql, (owner, alias_key(server), identity))


def note_failure(db: Sql, project: str, group_id: str) -> None:
    sql = """INSERT INTO kb_projects SELECT ?, id, helped_at FROM kb_groups WHERE id = ?
        ON CONFLICT DO NOTHING"""
    db.execute(sql, (project, group_id))


def identities(db: Sql, server: str, owner: str = "") -> tuple[str, ...]:
    """What this owner means by the name, or else what anyone does. It may be an identity itself."""
    rows = db.query(
        "SELECT owner, identity FROM kb_servers WHERE alias = ? AND identity != ''",
        (alias_key(server),),
    )
    meant = {identity for by, identity in rows if owner and by == owner} or {row[1] for row in rows}
    if meant:
        return tuple(sorted(meant))[:MAX_IDENTITIES]
    sql = "SELECT 1 FROM kb_groups WHERE identity = ? AND helped_at > 0 LIMIT 1"
    return (server,) if db.query(sql, (server,)) else ()


def sole_identity(db: Sql, server: str, owner: str = "") -> str:
    meant = identities(db, server, owner)
    return meant[0] if len(meant) == 1 else ""
