"""The KB's tables, which a person's daemon and a team's server share.

The SQL must suit both SQLite and PostgreSQL. `migrations.py` says how to change a table.
"""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from forecalld.storage.database import Sql
    from forecalld.storage.migrations import Step

_EVIDENCE = """held BIGINT NOT NULL DEFAULT 0,
        failed BIGINT NOT NULL DEFAULT 0,
        misses BIGINT NOT NULL DEFAULT 0,
        held_at DOUBLE PRECISION NOT NULL DEFAULT 0,
        tried_at DOUBLE PRECISION NOT NULL DEFAULT 0,
        confirmations BIGINT NOT NULL DEFAULT 0"""

# One tool's calls on one day. These are released, so a new column needs a step of its own.
DAY_COLUMNS = """tool TEXT NOT NULL,
        server TEXT NOT NULL,
        identity TEXT NOT NULL,
        day INTEGER NOT NULL,
        calls BIGINT NOT NULL,
        failures BIGINT NOT NULL,
        suspected BIGINT NOT NULL,
        result_chars BIGINT NOT NULL,
        timed BIGINT NOT NULL,
        durations TEXT NOT NULL"""

USAGE = (
    f"""CREATE TABLE tool_days (
        {DAY_COLUMNS},
        PRIMARY KEY (tool, server, identity, day)
    )""",
    "CREATE INDEX tool_days_by_day ON tool_days (day)",
)

VERSION_1 = (
    *USAGE,
    # `helped_at` is when its records last changed, and 0 while it has none. `heard_only`
    # says that no call counted here has failed in this way.
    """CREATE TABLE kb_groups (
        id TEXT PRIMARY KEY,
        server TEXT NOT NULL,
        alias TEXT NOT NULL,
        identity TEXT NOT NULL,
        tool TEXT NOT NULL,
        fingerprint TEXT NOT NULL,
        text_print TEXT NOT NULL,
        latest_text TEXT NOT NULL DEFAULT '',
        suspected INTEGER NOT NULL,
        failures BIGINT NOT NULL DEFAULT 0,
        first_at DOUBLE PRECISION NOT NULL,
        last_at DOUBLE PRECISION NOT NULL,
        helped_at DOUBLE PRECISION NOT NULL DEFAULT 0,
        heard_only INTEGER NOT NULL DEFAULT 1,
        arguments TEXT NOT NULL DEFAULT '{}',
        words TEXT NOT NULL,
        text TEXT NOT NULL
    )""",
    "CREATE INDEX kb_groups_by_fingerprint ON kb_groups (tool, fingerprint)",
    "CREATE INDEX kb_groups_by_text_print ON kb_groups (text_print, tool)",
    "CREATE INDEX kb_groups_by_latest_text ON kb_groups (latest_text, tool)",
    """CREATE INDEX kb_helped_by_identity ON kb_groups (identity, tool, helped_at)
        WHERE helped_at > 0""",
    """CREATE INDEX kb_helped_by_alias ON kb_groups (alias, tool, helped_at)
        WHERE helped_at > 0""",
    """CREATE INDEX kb_helped_by_bare_alias ON kb_groups (identity, alias, tool, helped_at)
        WHERE helped_at > 0 AND identity = ''""",
    """CREATE INDEX kb_heard_by_identity ON kb_groups (identity, helped_at)
        WHERE helped_at > 0 AND heard_only = 1""",
    """CREATE INDEX kb_heard_by_alias ON kb_groups (alias, helped_at)
        WHERE helped_at > 0 AND heard_only = 1""",
    # The words of groups that have records, for near matches among very many.
    """CREATE TABLE kb_words (
        group_id TEXT NOT NULL,
        word TEXT NOT NULL
    )""",
    "CREATE INDEX kb_words_by_word ON kb_words (word, group_id)",
    # Its evidence is the sum of its rows in kb_evidence.
    f"""CREATE TABLE kb_records (
        id TEXT PRIMARY KEY,
        group_id TEXT NOT NULL,
        source TEXT NOT NULL,
        steps TEXT NOT NULL,
        text TEXT NOT NULL,
        notes TEXT NOT NULL,
        wait_seconds DOUBLE PRECISION NOT NULL,
        {_EVIDENCE},
        author TEXT NOT NULL,
        created_at DOUBLE PRECISION NOT NULL,
        disputed INTEGER NOT NULL DEFAULT 0,
        dispute_reason TEXT NOT NULL DEFAULT '',
        revision BIGINT NOT NULL DEFAULT 0
    )""",
    "CREATE INDEX kb_records_by_group ON kb_records (group_id)",
    "CREATE INDEX kb_records_by_revision ON kb_records (revision)",
    f"""CREATE TABLE kb_evidence (
        record_id TEXT NOT NULL,
        witness TEXT NOT NULL,
        voter TEXT NOT NULL,
        {_EVIDENCE},
        PRIMARY KEY (record_id, witness)
    )""",
    "CREATE TABLE kb_tombstones (record_id TEXT PRIMARY KEY, revision BIGINT NOT NULL)",
    "CREATE INDEX kb_tombstones_by_revision ON kb_tombstones (revision)",
    "CREATE TABLE kb_revision (latest BIGINT NOT NULL)",
    "INSERT INTO kb_revision VALUES (0)",
    """CREATE TABLE kb_history (
        group_id TEXT NOT NULL,
        event TEXT NOT NULL,
        at DOUBLE PRECISION NOT NULL,
        record_id TEXT NOT NULL,
        client TEXT NOT NULL
    )""",
    "CREATE INDEX kb_history_by_group ON kb_history (group_id, event, at)",
    "CREATE INDEX kb_history_by_time ON kb_history (at)",
    # The owner is a project's digest on a person's machine, and a key's id on a team's server.
    """CREATE TABLE kb_servers (
        owner TEXT NOT NULL,
        alias TEXT NOT NULL,
        identity TEXT NOT NULL,
        PRIMARY KEY (owner, alias, identity)
    )""",
    "CREATE INDEX kb_servers_by_alias ON kb_servers (alias)",
    # `helped_at` repeats the group's, so that a conversation's start reads only the latest few.
    """CREATE TABLE kb_projects (
        project TEXT NOT NULL,
        group_id TEXT NOT NULL,
        helped_at DOUBLE PRECISION NOT NULL,
        PRIMARY KEY (project, group_id)
    )""",
    "CREATE INDEX kb_projects_by_group ON kb_projects (group_id)",
    "CREATE INDEX kb_projects_by_help ON kb_projects (project, helped_at)",
    "CREATE TABLE kb_notes (name TEXT PRIMARY KEY, value TEXT NOT NULL)",
    # What a member has to tell a team's server, and the ids that the server gave its records.
    """CREATE TABLE kb_outgoing (
        record_id TEXT NOT NULL,
        origin TEXT NOT NULL,
        version BIGINT NOT NULL,
        sent_version BIGINT NOT NULL,
        body TEXT NOT NULL,
        PRIMARY KEY (record_id, origin)
    )""",
    """CREATE TABLE kb_withdrawals (
        origin TEXT NOT NULL,
        team_id TEXT NOT NULL,
        action TEXT NOT NULL,
        PRIMARY KEY (origin, team_id)
    )""",
    """CREATE TABLE kb_team_ids (
        origin TEXT NOT NULL,
        team_id TEXT NOT NULL,
        record_id TEXT NOT NULL,
        PRIMARY KEY (team_id, origin)
    )""",
    "CREATE INDEX kb_team_ids_by_record ON kb_team_ids (record_id)",
)


def _fill_in_gists(db: "Sql") -> None:
    from forecalld.failure.gist import gist_of_text, gist_print

    for group_id, text in db.query("SELECT id, text FROM kb_groups"):
        gist = gist_of_text(text)
        sql = "UPDATE kb_groups SET gist = ?, gist_print = ? WHERE id = ?"
        db.execute(sql, (gist, gist_print(gist), group_id))


VERSION_2: "tuple[Step, ...]" = (
    # `kb/store/groups.py` explains each of these.
    "ALTER TABLE kb_groups ADD COLUMN gist TEXT NOT NULL DEFAULT ''",
    "ALTER TABLE kb_groups ADD COLUMN gist_print TEXT NOT NULL DEFAULT ''",
    "ALTER TABLE kb_groups ADD COLUMN wording TEXT NOT NULL DEFAULT ''",
    "ALTER TABLE kb_groups ADD COLUMN operation TEXT NOT NULL DEFAULT ''",
    "ALTER TABLE kb_groups ADD COLUMN operation_argument TEXT NOT NULL DEFAULT ''",
    "ALTER TABLE kb_groups ADD COLUMN triggers TEXT NOT NULL DEFAULT '[]'",
    "ALTER TABLE kb_groups ADD COLUMN conversations BIGINT NOT NULL DEFAULT 0",
    "ALTER TABLE kb_groups ADD COLUMN heard_conversations BIGINT NOT NULL DEFAULT 0",
    "ALTER TABLE kb_groups ADD COLUMN revision BIGINT NOT NULL DEFAULT 0",
    _fill_in_gists,
    "CREATE INDEX kb_groups_by_revision ON kb_groups (revision) WHERE revision > 0",
    "CREATE INDEX kb_unmet_by_alias ON kb_groups (alias, last_at) WHERE conversations = 0",
    "CREATE INDEX kb_unmet_by_identity ON kb_groups (identity, last_at) WHERE conversations = 0",
    "CREATE INDEX kb_groups_by_gist ON kb_groups (gist_print, tool)",
    "CREATE INDEX kb_unmet_by_tool ON kb_groups (tool, last_at) WHERE conversations = 0",
    # One conversation's calls of one tool. `server` is its identity, or else its alias.
    """CREATE TABLE kb_uses (
        server TEXT NOT NULL,
        tool TEXT NOT NULL,
        operation TEXT NOT NULL,
        conversation TEXT NOT NULL,
        project TEXT NOT NULL,
        client TEXT NOT NULL,
        at DOUBLE PRECISION NOT NULL,
        ever TEXT NOT NULL,
        always TEXT NOT NULL,
        PRIMARY KEY (server, tool, operation, conversation)
    )""",
    "CREATE INDEX kb_uses_by_tool ON kb_uses (server, tool, at)",
    "CREATE INDEX kb_uses_by_server ON kb_uses (server, at)",
    "CREATE INDEX kb_uses_by_project ON kb_uses (project, at)",
    # One cause of failure in one conversation.
    """CREATE TABLE kb_episodes (
        group_id TEXT NOT NULL,
        conversation TEXT NOT NULL,
        server TEXT NOT NULL,
        tool TEXT NOT NULL,
        project TEXT NOT NULL,
        at DOUBLE PRECISION NOT NULL,
        wording TEXT NOT NULL,
        weighed TEXT NOT NULL,
        features TEXT NOT NULL,
        PRIMARY KEY (group_id, conversation)
    )""",
    "CREATE INDEX kb_episodes_by_group ON kb_episodes (group_id, at)",
    "CREATE INDEX kb_episodes_by_tool ON kb_episodes (server, tool, at)",
    "CREATE INDEX kb_episodes_by_server ON kb_episodes (server, at)",
    "CREATE INDEX kb_episodes_by_project ON kb_episodes (project, at)",
    # The only table that holds the text of arguments, and only under `--values`.
    """CREATE TABLE kb_values (
        group_id TEXT NOT NULL,
        digest TEXT NOT NULL,
        text TEXT NOT NULL,
        PRIMARY KEY (group_id, digest)
    )""",
    "CREATE INDEX kb_notes_by_people ON kb_records (created_at) WHERE source = 'added'",
)

# With these columns in the index, advice need not fetch hundreds of rows from all over the file.
_WIDER_INDEXES = {
    "kb_uses_by_server": "kb_uses (server, at, conversation)",
    "kb_episodes_by_server": "kb_episodes (server, at, group_id, project)",
    "kb_episodes_by_tool": "kb_episodes (server, tool, at, group_id, project)",
}
VERSION_3 = (
    *(f"DROP INDEX {name}" for name in _WIDER_INDEXES),
    *(f"CREATE INDEX {name} ON {columns}" for name, columns in _WIDER_INDEXES.items()),
)
