"""What followed each piece of advice, and each project's share of the calls.

`migrations.py` runs these steps. The tables stay empty on a team's server, which has them because
it forgets and tidies with the same code.
"""

from typing import TYPE_CHECKING

from forecalld.storage.kb_tables import DAY_COLUMNS

if TYPE_CHECKING:
    from forecalld.storage.migrations import Step

KB_3: "tuple[Step, ...]" = (
    # One agent was told of one pitfall. `kb/store/effects.py` has the occasions and outcomes.
    """CREATE TABLE advice_told (
        group_id TEXT NOT NULL,
        agent TEXT NOT NULL,
        occasion TEXT NOT NULL,
        project TEXT NOT NULL,
        at DOUBLE PRECISION NOT NULL,
        outcome TEXT NOT NULL,
        PRIMARY KEY (group_id, agent, occasion)
    )""",
    "CREATE INDEX advice_told_by_time ON advice_told (at)",
    # The calls of a pitfall's tool, and those that met it, before and after it was first told.
    """CREATE TABLE advice_rates (
        group_id TEXT PRIMARY KEY,
        tool TEXT NOT NULL,
        first_told_at DOUBLE PRECISION NOT NULL,
        last_told_at DOUBLE PRECISION NOT NULL,
        calls_before BIGINT NOT NULL,
        failures_before BIGINT NOT NULL,
        calls_after BIGINT NOT NULL DEFAULT 0,
        failures_after BIGINT NOT NULL DEFAULT 0
    )""",
    "CREATE INDEX advice_rates_by_tool ON advice_rates (tool)",
    """CREATE TABLE advice_days (
        day INTEGER NOT NULL,
        project TEXT NOT NULL,
        messages BIGINT NOT NULL,
        chars BIGINT NOT NULL,
        PRIMARY KEY (day, project)
    )""",
    # As tool_days, for one project.
    f"""CREATE TABLE project_days (
        project TEXT NOT NULL,
        {DAY_COLUMNS},
        PRIMARY KEY (day, project, tool, server, identity)
    )""",
    "ALTER TABLE kb_history ADD COLUMN project TEXT NOT NULL DEFAULT ''",
)
