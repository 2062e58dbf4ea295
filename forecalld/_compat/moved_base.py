"""More rows of the table in `moved.py`."""

MOVED: dict[str, str] = {
    "ledger:MIGRATIONS": "_compat.owner_migrations:COUNTERS",
    "outbox.queue:MIGRATIONS": "_compat.owner_migrations:QUEUE",
    "watch.store:MIGRATIONS": "_compat.owner_migrations:WATCHES",
    "daemon.watching:MIGRATIONS": "_compat.owner_migrations:WATCHES",
    "kb.store.usage:MIGRATIONS": "_compat.owner_migrations:USAGE",
    "kb.store.schema:TEAM_MIGRATIONS": "_compat.owner_migrations:KEYS_AND_RECEIPTS",
    "database:statements_since": "storage.migrations:steps_since",
}
