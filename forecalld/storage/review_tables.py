"""Roles, review and the audit log of a team's KB. `migrations.py` runs these steps."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from forecalld.storage.migrations import Step

KB_3: "tuple[Step, ...]" = (
    # `kb/record.py` explains these three.
    "ALTER TABLE kb_records ADD COLUMN author_name TEXT NOT NULL DEFAULT ''",
    "ALTER TABLE kb_records ADD COLUMN approved TEXT NOT NULL DEFAULT ''",
    "ALTER TABLE kb_records ADD COLUMN rejected TEXT NOT NULL DEFAULT ''",
    # The key that disputed it, for as long as no other key has.
    "ALTER TABLE kb_records ADD COLUMN disputed_by TEXT NOT NULL DEFAULT ''",
    # On a server: the key that first sent the group's text, and the verdict on its pitfall.
    "ALTER TABLE kb_groups ADD COLUMN author TEXT NOT NULL DEFAULT ''",
    "ALTER TABLE kb_groups ADD COLUMN approved TEXT NOT NULL DEFAULT ''",
    "ALTER TABLE kb_groups ADD COLUMN rejected TEXT NOT NULL DEFAULT ''",
    # On a member: the server that told of its pitfall.
    "ALTER TABLE kb_groups ADD COLUMN heard_from TEXT NOT NULL DEFAULT ''",
)

TEAM_3: "tuple[Step, ...]" = (
    # A key with no role keeps the rights that every key had before there were roles.
    "ALTER TABLE team_keys ADD COLUMN role TEXT NOT NULL DEFAULT ''",
    "ALTER TABLE team_keys ADD COLUMN expires_at DOUBLE PRECISION NOT NULL DEFAULT 0",
    "ALTER TABLE team_keys ADD COLUMN used_at DOUBLE PRECISION NOT NULL DEFAULT 0",
    "ALTER TABLE team_keys ADD COLUMN synced_at DOUBLE PRECISION NOT NULL DEFAULT 0",
    """UPDATE kb_records SET author_name = (SELECT name FROM team_keys WHERE id = kb_records.author)
        WHERE author IN (SELECT id FROM team_keys)""",
    # How much of each group's counts came from each key.
    """CREATE TABLE team_senders (
        key_id TEXT NOT NULL,
        group_id TEXT NOT NULL,
        failures BIGINT NOT NULL,
        conversations BIGINT NOT NULL,
        PRIMARY KEY (key_id, group_id)
    )""",
    # Each id that the review queue has shown, and the one version of a text that it stands for.
    """CREATE TABLE team_shown (
        id TEXT PRIMARY KEY,
        subject TEXT NOT NULL,
        version TEXT NOT NULL UNIQUE
    )""",
    """CREATE TABLE team_audit (
        number BIGINT PRIMARY KEY,
        at DOUBLE PRECISION NOT NULL,
        actor TEXT NOT NULL,
        action TEXT NOT NULL,
        subject TEXT NOT NULL,
        detail TEXT NOT NULL
    )""",
    """CREATE TABLE team_sessions (
        hash TEXT PRIMARY KEY,
        key_id TEXT NOT NULL,
        expires_at DOUBLE PRECISION NOT NULL
    )""",
)
