"""The daemon's accounts: the events that it has seen, what became of them, and small notes."""

import json
from typing import Any, Literal

from forecalld.storage.database import Sql

# docs/daemon.md explains each.
DropReason = Literal[
    "too_large",
    "unreadable",
    "unknown_transcript",
    "bad_config",
    "storage_error",
    "bug",
    "no_destination",
    "other_kb",
    "destination_changed",
    "withdrawn",
    "rejected",
    "queue_full",
    "expired",
]
DROPPED = "dropped."
# Those of the calls seen that came from transcripts of the past.
IMPORTED = "imported"
# Notes that `status` reads.
LAST_EVENT = "last_event"
DESTINATION = "destination"
DELIVERY_ERROR = "delivery_error"
# The entries of `[ignore]` that have matched a call, for `doctor`.
IGNORE_MATCHED = "ignore_matched"
KEEP_IDS_SECONDS = 30 * 86400
MAX_IDS = 500_000


def count(db: Sql, name: str, number: int = 1) -> None:
    if number:
        db.execute(
            "INSERT INTO counters VALUES (?, ?) "
            "ON CONFLICT (name) DO UPDATE SET value = value + excluded.value",
            (name, number),
        )


def count_drop(db: Sql, reason: DropReason, number: int = 1) -> None:
    count(db, DROPPED + reason, number)


def counters(db: Sql) -> dict[str, int]:
    return dict(db.query("SELECT name, value FROM counters"))


def drops(counted: dict[str, int]) -> dict[str, int]:
    """Of all counters, the drops by reason."""
    return {
        name.removeprefix(DROPPED): n for name, n in counted.items() if name.startswith(DROPPED)
    }


def is_new(db: Sql, event_id: str, at: float) -> bool:
    """True only the first time that it is asked of an id."""
    row = (bytes.fromhex(event_id), int(at))
    return db.execute("INSERT OR IGNORE INTO event_ids VALUES (?, ?)", row) == 1


def read_note(db: Sql, name: str) -> Any:
    rows = db.query("SELECT value FROM notes WHERE name = ?", (name,))
    return json.loads(rows[0][0]) if rows else None


def write_note(db: Sql, name: str, value: object) -> None:
    db.execute("INSERT OR REPLACE INTO notes VALUES (?, ?)", (name, json.dumps(value)))


def read_bookmark(db: Sql, file: str) -> int:
    """How far a client's transcript, known by the digest of its path, has been read."""
    rows = db.query("SELECT position FROM bookmarks WHERE file = ?", (file,))
    return int(rows[0][0]) if rows else 0


def write_bookmark(db: Sql, file: str, position: int, at: float) -> None:
    db.execute("INSERT OR REPLACE INTO bookmarks VALUES (?, ?, ?)", (file, position, int(at)))


def forget_old(db: Sql, now: float) -> None:
    oldest = now - KEEP_IDS_SECONDS
    if db.query("SELECT count(*) FROM event_ids")[0][0] > MAX_IDS:
        newest_first = "SELECT at FROM event_ids ORDER BY at DESC LIMIT 1 OFFSET ?"
        oldest = max(oldest, db.query(newest_first, (MAX_IDS * 4 // 5,))[0][0])
    db.execute("DELETE FROM event_ids WHERE at < ?", (oldest,))
    # A conversation can be resumed long after, and must not be counted again then.
    db.execute("DELETE FROM bookmarks WHERE at < ?", (now - 12 * KEEP_IDS_SECONDS,))


def has_id(db: Sql, event_id: str) -> bool:
    return bool(db.query("SELECT 1 FROM event_ids WHERE id = ?", (bytes.fromhex(event_id),)))


def ids_kept_from(db: Sql) -> float:
    """The id of every event since this time is still here."""
    kept, oldest = db.query("SELECT count(*), min(at) FROM event_ids")[0]
    counted = counters(db)
    if kept >= counted.get("seen", 0) - counted.get(IMPORTED, 0):
        return 0.0
    return float("inf") if oldest is None else float(oldest)
