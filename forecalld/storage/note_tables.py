"""Notes and bans. `migrations.py` runs these steps."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from forecalld.storage.migrations import Step

KB_3: "tuple[Step, ...]" = (
    """CREATE INDEX kb_groups_of_notes ON kb_groups (first_at)
        WHERE substr(fingerprint, 1, 16) = '0000000000000000'""",
    # A note as its author wrote it, with its paths and addresses. It is never sent or exported.
    """CREATE TABLE kb_originals (
        record_id TEXT PRIMARY KEY,
        text TEXT NOT NULL,
        error_text TEXT NOT NULL
    )""",
    # `kb/store/bans.py` explains the columns.
    """CREATE TABLE kb_bans (
        owner TEXT NOT NULL,
        member TEXT NOT NULL,
        id TEXT NOT NULL,
        kind TEXT NOT NULL,
        server TEXT NOT NULL,
        identity TEXT NOT NULL,
        tool TEXT NOT NULL,
        operation TEXT NOT NULL,
        text TEXT NOT NULL,
        at DOUBLE PRECISION NOT NULL,
        marks TEXT NOT NULL,
        PRIMARY KEY (owner, member, id)
    )""",
)
DAEMON_3: "tuple[Step, ...]" = (
    """CREATE TRIGGER kb_originals_go_with_records AFTER DELETE ON kb_records BEGIN
        DELETE FROM kb_originals WHERE record_id = old.id;
    END""",
)
