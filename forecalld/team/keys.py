"""A team's keys. Only their hashes are stored."""

import hashlib
import secrets
import string
from typing import NamedTuple

from forecalld.errors import ForecallError
from forecalld.storage.database import Sql

PREFIX = "fc_agent_"
RANDOM_CHARS = 32
MAX_NAME_CHARS = 64


class Key(NamedTuple):
    id: str
    name: str
    # Requests a minute; 0 leaves it to the server.
    rate_limit: int
    created_at: float
    revoked_at: float


_COLUMNS = ", ".join(Key._fields)


def create(db: Sql, name: str, rate_limit: int, now: float) -> str:
    """The new key, which nothing can show again."""
    _check_name(name)
    letters = string.ascii_letters + string.digits
    key = PREFIX + "".join(secrets.choice(letters) for _ in range(RANDOM_CHARS))
    with db.transaction():
        if db.query("SELECT 1 FROM team_keys WHERE name = ? AND revoked_at = 0", (name,)):
            raise ForecallError(
                f"there is already a key named {name!r}", "choose another name, or revoke it first"
            )
        db.execute(
            "INSERT INTO team_keys VALUES (?, ?, ?, ?, 0, ?)",
            (secrets.token_hex(8), name, rate_limit, now, _hash(key)),
        )
    return key


def find(db: Sql, key: str) -> Key | None:
    """Asked on every request, so that a revoked key stops at once on every server."""
    sql = f"SELECT {_COLUMNS} FROM team_keys WHERE hash = ? AND revoked_at = 0"
    return next(map(Key._make, db.query(sql, (_hash(key),))), None)


def listed(db: Sql) -> list[Key]:
    rows = db.query(f"SELECT {_COLUMNS} FROM team_keys ORDER BY created_at, name")
    return list(map(Key._make, rows))


def revoke(db: Sql, name: str, now: float) -> None:
    _check_name(name)
    sql = "UPDATE team_keys SET revoked_at = ? WHERE name = ? AND revoked_at = 0"
    if not db.execute(sql, (now, name)):
        raise ForecallError(
            f"no key in use is named {name!r}", "`forecall kb keys list` names them"
        )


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
