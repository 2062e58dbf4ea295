"""The first version of the tables that only one database has. `migrations.py` changes them."""

COUNTERS = (
    "CREATE TABLE counters (name TEXT PRIMARY KEY, value INTEGER NOT NULL) WITHOUT ROWID",
    "CREATE TABLE notes (name TEXT PRIMARY KEY, value TEXT NOT NULL) WITHOUT ROWID",
    "CREATE TABLE event_ids (id BLOB PRIMARY KEY, at INTEGER NOT NULL) WITHOUT ROWID",
    "CREATE TABLE bookmarks (file TEXT PRIMARY KEY, position INTEGER, at INTEGER)",
)

QUEUE = (
    """CREATE TABLE queue (
        seq INTEGER PRIMARY KEY AUTOINCREMENT, id TEXT NOT NULL, at REAL NOT NULL,
        destination TEXT NOT NULL, attempts INTEGER NOT NULL DEFAULT 0,
        body BLOB NOT NULL, detail BLOB NOT NULL, error_line TEXT NOT NULL)""",
    "CREATE INDEX queue_by_attempts ON queue (attempts, seq)",
    "CREATE TABLE queue_size (events INTEGER NOT NULL, bytes INTEGER NOT NULL)",
    "INSERT INTO queue_size VALUES (0, 0)",
    """CREATE TRIGGER queue_grew AFTER INSERT ON queue BEGIN UPDATE queue_size
        SET events = events + 1, bytes = bytes + length(new.body) + length(new.detail); END""",
    """CREATE TRIGGER queue_shrank AFTER DELETE ON queue BEGIN UPDATE queue_size
        SET events = events - 1, bytes = bytes - length(old.body) - length(old.detail); END""",
    """CREATE TRIGGER queue_revised AFTER UPDATE OF body ON queue BEGIN UPDATE queue_size
        SET bytes = bytes + length(new.body) - length(old.body); END""",
)

WATCHES = (
    """CREATE TABLE watch_roots (
        path BLOB PRIMARY KEY,
        is_folder INTEGER NOT NULL,
        max_bytes INTEGER NOT NULL,
        max_tools INTEGER NOT NULL
    )""",
    # A file that left a watched folder stays, unlisted, so that its return can be compared.
    """CREATE TABLE watch_files (
        path BLOB PRIMARY KEY,
        listed INTEGER NOT NULL,
        summary TEXT NOT NULL,
        digest TEXT NOT NULL,
        snapshot TEXT NOT NULL
    )""",
)

KEYS_AND_RECEIPTS = (
    """CREATE TABLE team_keys (
        id TEXT PRIMARY KEY,
        name TEXT NOT NULL,
        rate_limit BIGINT NOT NULL,
        created_at DOUBLE PRECISION NOT NULL,
        revoked_at DOUBLE PRECISION NOT NULL DEFAULT 0,
        hash TEXT NOT NULL UNIQUE
    )""",
    "CREATE TABLE team_receipts (id TEXT PRIMARY KEY, at DOUBLE PRECISION NOT NULL)",
    "CREATE INDEX team_receipts_by_time ON team_receipts (at)",
)

SEARCH_INDEX = (
    """CREATE TABLE lists (path TEXT PRIMARY KEY, stamp TEXT, tools INTEGER, problem TEXT,
        listed TEXT)""",
    """CREATE TABLE tools (id INTEGER PRIMARY KEY, list TEXT, server TEXT, tool TEXT,
        server_terms TEXT, name_terms TEXT, actions TEXT, deprecated INTEGER,
        terms TEXT, strengths BLOB, shown TEXT)""",
    "CREATE INDEX tools_by_list ON tools (list)",
    # Terms come split and stemmed. Matching only the main ones keeps synonyms quick and apt.
    "CREATE VIRTUAL TABLE main_terms USING fts5(terms, tokenize=ascii)",
    "CREATE VIRTUAL TABLE all_terms USING fts5(terms, tokenize=ascii)",
    "CREATE VIRTUAL TABLE vocabulary USING fts5vocab(all_terms, row)",
    # One row that sums up `lists`, so that a search need not read that table.
    "CREATE TABLE summary (stamps TEXT, tools INTEGER, problems TEXT)",
)

SEARCH_OUTCOMES = (
    "CREATE TABLE calls (id TEXT UNIQUE, at REAL, server TEXT, tool TEXT)",
    "CREATE TABLE outcomes (id TEXT UNIQUE, at REAL, server TEXT, tool TEXT, failed REAL, notes)",
    "CREATE INDEX outcomes_by_tool ON outcomes (tool, at)",
)
