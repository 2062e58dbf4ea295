"""The durable queue. Every event that leaves it is counted, as sent or under a reason."""

import json
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from forecalld.storage import counters
from forecalld.storage.database import Sql

PAGE_EVENTS = 500
_COLUMNS = "seq, id, attempts, body, detail, error_line"
_compact_json = json.JSONEncoder(ensure_ascii=False, separators=(",", ":")).encode


class Queued(NamedTuple):
    seq: int
    id: str
    attempts: int
    # The exact bytes for `/sensor`, and what `/sensor/batch` adds to them.
    body: bytes
    detail: bytes
    error_line: str


def encode(value: dict[str, Any]) -> bytes:
    """Never fails on half an emoji, which httpx's own encoder would."""
    return _compact_json(value).encode(errors="replace")


def put(db: Sql, event: Queued, destination: str, at: float) -> None:
    """Once the transaction commits, the event survives a crash of the daemon."""
    db.execute(
        "INSERT INTO queue (id, at, destination, body, detail, error_line) VALUES (?,?,?,?,?,?)",
        (event.id, at, destination, event.body, event.detail, event.error_line),
    )


def waiting(db: Sql) -> int:
    return int(db.query("SELECT events FROM queue_size")[0][0])


def waiting_bytes(db: Sql) -> int:
    return int(db.query("SELECT bytes FROM queue_size")[0][0])


def next_batch(db: Sql, destination: str, limit: int, *, retries: bool) -> list[Queued]:
    """The least tried first, so that an event which always fails holds up no other."""
    untried = "" if retries else "AND attempts = 0"
    sql = f"SELECT {_COLUMNS} FROM queue WHERE destination = ? {untried} ORDER BY attempts, seq"
    return [Queued(*row) for row in db.query(f"{sql} LIMIT ?", (destination, limit))]


def has_untried(db: Sql) -> bool:
    return bool(db.query("SELECT 1 FROM queue WHERE attempts = 0 LIMIT 1"))


def page(db: Sql, after: int) -> list[Queued]:
    sql = f"SELECT {_COLUMNS} FROM queue WHERE seq > ? ORDER BY seq LIMIT ?"
    return [Queued(*row) for row in db.query(sql, (after, PAGE_EVENTS))]


def read(db: Sql, seq: int) -> Queued | None:
    rows = db.query(f"SELECT {_COLUMNS} FROM queue WHERE seq = ?", (seq,))
    return Queued(*rows[0]) if rows else None


def read_again(db: Sql, events: Sequence[Queued]) -> list[Queued]:
    """Those that are still queued, as they are now, in the same order."""
    rows = db.query(f"SELECT {_COLUMNS} FROM queue WHERE {_among(events)}")
    stored = {row[0]: Queued(*row) for row in rows}
    return [stored[event.seq] for event in events if event.seq in stored]


def last_seq(db: Sql) -> int:
    return int(db.query("SELECT max(seq) FROM queue")[0][0] or 0)


def everything(db: Sql) -> Iterator[Queued]:
    after = 0
    while events := page(db, after):
        yield from events
        after = events[-1].seq


def replace_body(db: Sql, event: Queued, body: bytes) -> None:
    db.execute("UPDATE queue SET body = ? WHERE seq = ?", (body, event.seq))


def replace(db: Sql, event: Queued, stricter: Queued) -> bool:
    """False, with nothing done, if the event has changed or gone since it was read."""
    with db.transaction():
        if read(db, event.seq) != event:
            return False
        replace_body(db, event, stricter.body)
        sql = "UPDATE queue SET detail = ?, error_line = ? WHERE seq = ?"
        db.execute(sql, (stricter.detail, stricter.error_line, event.seq))
        grown = len(stricter.detail) - len(event.detail)
        db.execute("UPDATE queue_size SET bytes = bytes + ?", (grown,))
    return True


def mark_sent(db: Sql, events: Sequence[Queued]) -> None:
    with db.transaction():
        counters.count(db, "sent", db.execute(f"DELETE FROM queue WHERE {_among(events)}"))


def mark_tried(db: Sql, events: Sequence[Queued]) -> None:
    db.execute(f"UPDATE queue SET attempts = attempts + 1 WHERE {_among(events)}")


def drop(db: Sql, events: Sequence[Queued], reason: counters.DropReason) -> None:
    _drop_where(db, reason, _among(events))


def drop_all(db: Sql) -> int:
    return _drop_where(db, "withdrawn", "1")


def drop_older(db: Sql, before: float) -> None:
    _drop_where(db, "expired", "at < ?", before)


def drop_other_destinations(db: Sql, destination: str) -> None:
    _drop_where(db, "destination_changed", "destination != ?", destination)


def drop_beyond(db: Sql, max_bytes: float) -> None:
    """The oldest go first."""
    while waiting_bytes(db) > max_bytes:
        if not _drop_where(db, "queue_full", "seq = (SELECT min(seq) FROM queue)"):
            return


def _drop_where(db: Sql, reason: counters.DropReason, condition: str, *params: object) -> int:
    with db.transaction():
        dropped = db.execute(f"DELETE FROM queue WHERE {condition}", params)
        counters.count_drop(db, reason, dropped)
    return dropped


def _among(events: Sequence[Queued]) -> str:
    return f"seq IN ({','.join(str(event.seq) for event in events)})"
