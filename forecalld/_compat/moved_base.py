"""More rows of the table in `moved.py`."""

MOVED: dict[str, str] = {
    "ledger:MIGRATIONS": "_compat.owner_migrations:COUNTERS",
    "outbox.queue:MIGRATIONS": "_compat.owner_migrations:QUEUE",
    "watch.store:MIGRATIONS": "_compat.owner_migrations:WATCHES",
    "daemon.watching:MIGRATIONS": "_compat.owner_migrations:WATCHES",
    "kb.store.usage:MIGRATIONS": "_compat.owner_migrations:USAGE",
    "kb.store.schema:TEAM_MIGRATIONS": "_compat.owner_migrations:KEYS_AND_RECEIPTS",
    "database:statements_since": "storage.migrations:steps_since",
    "sockets": "control.posix",
    "control.sockets": "control.posix",
    "connect.web": "net.http",
    "outbox.backoff:MAX_RETRY_AFTER_SECONDS": "net.retry",
    "serve.relay_wire:SESSION_HEADER": "net.mcp_headers",
    "serve.relay_wire:VERSION_HEADER": "net.mcp_headers",
}
