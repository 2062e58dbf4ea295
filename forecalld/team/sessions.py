"""Who is signed in to the team's page. Only a hash of each cookie is stored."""

import hashlib
import secrets

from forecalld.kb.store import audit
from forecalld.storage.database import Sql
from forecalld.team import keys
from forecalld.team.keys import Key

COOKIE = "forecall_session"
SESSION_SECONDS = 12 * 3600


def new_cookie() -> str:
    return secrets.token_urlsafe(32)


def begin(db: Sql, key: Key, now: float) -> str:
    cookie = new_cookie()
    row = (_hash("session", cookie), key.id, now + SESSION_SECONDS)
    with db.transaction():
        db.execute("DELETE FROM team_sessions WHERE expires_at < ?", (now,))
        db.execute("INSERT INTO team_sessions VALUES (?, ?, ?)", row)
        audit.note(db, now, key.name, "signed_in", "")
    return cookie


def key_of(db: Sql, cookie: str, now: float) -> Key | None:
    """A session ends as soon as its key is revoked or expires."""
    sql = "SELECT key_id FROM team_sessions WHERE hash = ? AND expires_at > ?"
    rows = db.query(sql, (_hash("session", cookie), now))
    return keys.with_id(db, rows[0][0]) if rows else None


def end(db: Sql, cookie: str) -> None:
    db.execute("DELETE FROM team_sessions WHERE hash = ?", (_hash("session", cookie),))


def form_token(cookie: str) -> str:
    """Proves that a form came from our own page: another site cannot read the cookie."""
    return _hash("form", cookie)


def is_form_token(given: str, cookie: str) -> bool:
    expected = form_token(cookie).encode()
    return bool(cookie) and secrets.compare_digest(given.encode(errors="replace"), expected)


def _hash(purpose: str, cookie: str) -> str:
    return hashlib.sha256(f"{purpose} {cookie}".encode(errors="replace")).hexdigest()
