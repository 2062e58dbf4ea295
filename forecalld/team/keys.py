"""A team's keys. Only their hashes are stored."""

import hashlib
import secrets
import string
import time
from typing import NamedTuple

from forecalld.errors import ForecallError
from forecalld.kb.rights import MEMBER
from forecalld.kb.store import audit
from forecalld.storage.database import Sql

PREFIX = "fc_agent_"
RANDOM_CHARS = 32
MAX_NAME_CHARS = 64
# A key's last use is written at most this often, so that reading does not mean writing.
USE_NOTED_SECONDS = 60


class Key(NamedTuple):
    id: str
    name: str
    # Requests a minute; 0 leaves it to the server.
    rate_limit: int
    created_at: float
    revoked_at: float
    # `kb/rights.py` says what each role may do, and what a key with none may.
    role: str = ""
    # These three are 0 for never.
    expires_at: float = 0.0
    used_at: float = 0.0
    synced_at: float = 0.0

    @property
    def shown_role(self) -> str:
        return self.role or f"{MEMBER} (no role given)"

    def state(self, now: float) -> str:
        if self.revoked_at:
            return "revoked"
        return "expired" if 0 < self.expires_at <= now else "active"


_COLUMNS = ", ".join(Key._fields)


def create(
    db: Sql, name: str, rate_limit: int, now: float, role: str = "", expires_at: float = 0
) -> str:
    """The new key, which nothing can show again."""
    _check_name(name)
    if name.startswith(audit.COMMAND_LINE):
        raise ForecallError("the audit log uses that name for commands", "choose another name")
    letters = string.ascii_letters + string.digits
    key = PREFIX + "".join(secrets.choice(letters) for _ in range(RANDOM_CHARS))
    with db.transaction():
        if db.query("SELECT 1 FROM team_keys WHERE name = ? AND revoked_at = 0", (name,)):
            raise ForecallError(
                f"there is already a key named {name!r}", "choose another name, or revoke it first"
            )
        db.execute(
            """INSERT INTO team_keys (id, name, rate_limit, created_at, hash, role, expires_at)
            VALUES (?, ?, ?, ?, ?, ?, ?)""",
            (secrets.token_hex(8), name, rate_limit, now, _hash(key), role, expires_at),
        )
        audit.note(db, now, audit.command_line(), "key_created", name, role or "no role given")
    return key


def find(db: Sql, key: str) -> Key | None:
    """Asked on every request, so that a revoked key stops at once on every server."""
    return _active(db, "hash", _hash(key))


def with_id(db: Sql, key_id: str) -> Key | None:
    return _active(db, "id", key_id)


def _active(db: Sql, column: str, value: str) -> Key | None:
    rows = db.query(f"SELECT {_COLUMNS} FROM team_keys WHERE {column} = ?", (value,))
    return next((key for key in map(Key._make, rows) if key.state(time.time()) == "active"), None)


def note_use(db: Sql, key: Key, now: float, *, is_sync: bool) -> None:
    if now - (key.synced_at if is_sync else key.used_at) < USE_NOTED_SECONDS:
        return
    sql = "UPDATE team_keys SET used_at = ?, synced_at = COALESCE(?, synced_at) WHERE id = ?"
    db.execute(sql, (now, now if is_sync else None, key.id))


def listed(db: Sql) -> list[Key]:
    rows = db.query(f"SELECT {_COLUMNS} FROM team_keys ORDER BY created_at, name")
    return list(map(Key._make, rows))


def revoke(db: Sql, name: str, now: float) -> None:
    _check_name(name)
    sql = "UPDATE team_keys SET revoked_at = ? WHERE name = ? AND revoked_at = 0"
    with db.transaction():
        if not db.execute(sql, (now, name)):
            raise ForecallError(
                f"no key in use is named {name!r}", "`forecall kb keys list` names them"
            )
        audit.note(db, now, audit.command_line(), "key_revoked", name)


def _check_name(name: str) -> None:
    if not (0 < len(name) <= MAX_NAME_CHARS and name.isprintable() and name == name.strip()):
        raise ForecallError(
            f"a key's name must be 1 to {MAX_NAME_CHARS} printable characters",
            "name it after the person or machine that will hold it",
        )
    if name.startswith(PREFIX):
        raise ForecallError("that is a key, not a key's name", "`forecall kb keys list` names them")


def _hash(key: str) -> str:
    # A key has 190 random bits, so a slow, salted hash would add nothing but time.
    return hashlib.sha256(key.encode(errors="replace")).hexdigest()
