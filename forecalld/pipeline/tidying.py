"""Keeps what the pipeline stores within the size that the user allows."""

from forecalld.config_schema import Config
from forecalld.kb import retention
from forecalld.kb.store import revisions, values
from forecalld.outbox import queue
from forecalld.storage import known_calls
from forecalld.storage.database import Database

MEGABYTE = 1_000_000
# Tidying stops this far below the limit, which leaves room for the calls until the next.
TIDY_TO_SHARE = 0.8
KNOWN_CALLS_SHARE = 0.1


def tidy(db: Database, config: Config, now: float) -> None:
    before, limit = db.used_bytes(), config.kb.max_megabytes * MEGABYTE
    retention.expire(db, now)
    known_calls.keep_within(db, limit * KNOWN_CALLS_SHARE)
    # The queue has a limit of its own, and an outage must not cost what was learned.
    queued = queue.waiting_bytes(db)
    target = max(limit * TIDY_TO_SHARE - queued, limit / 2)
    retention.shrink(db, lambda: db.used_bytes() - queued > target, now)
    revisions.forget_tombstones(db)
    if db.used_bytes() < before:
        db.scrub()


def forget_values(db: Database) -> int:
    """For when `--values` is off. Nothing of them stays in the file or its log."""
    forgotten = values.forget_all(db)
    if forgotten:
        db.scrub()
    return forgotten
