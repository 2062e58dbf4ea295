"""What lets an import of history count each call once. `migrations.py` runs these steps."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from forecalld.storage.migrations import Step

# `known_calls.py` explains both tables.
DAEMON_3: "tuple[Step, ...]" = (
    """CREATE TABLE known_calls (
        key INTEGER PRIMARY KEY, at INTEGER NOT NULL, hooked INTEGER NOT NULL)""",
    """CREATE TABLE earlier_calls (
        tool TEXT NOT NULL, day INTEGER NOT NULL, failed INTEGER NOT NULL, calls INTEGER NOT NULL,
        PRIMARY KEY (tool, failed, day)) WITHOUT ROWID""",
    """INSERT INTO earlier_calls SELECT tool, day, 1, SUM(failures) FROM tool_days
        GROUP BY tool, day HAVING SUM(failures) > 0""",
    """INSERT INTO earlier_calls SELECT tool, day, 0, SUM(calls - failures) FROM tool_days
        GROUP BY tool, day HAVING SUM(calls - failures) > 0""",
    # Where the oldest days have been given up, nothing tells which of their calls were counted.
    """INSERT INTO notes SELECT 'calls_known_from',
        COALESCE((SELECT MIN(day) * 86400 FROM tool_days), strftime('%s', 'now'))
        FROM counters WHERE name = 'seen'
        AND value > (SELECT COALESCE(SUM(calls), 0) FROM tool_days)""",
)
