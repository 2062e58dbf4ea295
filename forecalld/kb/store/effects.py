"""The advice that was given, and what each agent did next.

All of it is in the database, so a daemon that restarts goes on where the last one stopped. A call
of a tool that was never advised on costs one look at an index.
"""

from collections.abc import Collection, Sequence
from typing import NamedTuple

from forecalld.failure.cause import ServerTool, alias_key, digest
from forecalld.failure.observation import Observation
from forecalld.kb.store import groups, history, usage
from forecalld.kb.store.groups import Group
from forecalld.kb.store.schema import marks
from forecalld.kb.store.unrated import Unrated
from forecalld.storage.database import Sql

BEFORE_CALL = "before_call"
AFTER_FAILURE = "after_failure"
GUARD = "guard"
OCCASIONS = (BEFORE_CALL, AFTER_FAILURE, GUARD)

NOT_CALLED = "not_called"
# The calls failed in other ways, which may hide this one, or their failures cannot be seen.
UNCLEAR = "unclear"
AVOIDED = "avoided"
MADE_ANYWAY = "made_anyway"
# A later call can only move an outcome to the right.
OUTCOMES = (NOT_CALLED, UNCLEAR, AVOIDED, MADE_ANYWAY)

# Each call of a tool is counted for this many of its pitfalls at most: those told last.
MAX_RATES_A_TOOL = 50


class Telling(NamedTuple):
    """One message to an agent."""

    at: float
    # The digests of the agent and of its project.
    agent: str
    project: str
    # Its event in the history.
    event: str
    chars: int


class Rates(NamedTuple):
    first_told_at: float
    calls_before: int
    failures_before: int
    calls_after: int
    failures_after: int


class Followed(NamedTuple):
    group_id: str
    occasion: str
    outcome: str
    agents: int


def note_told(db: Sql, telling: Telling, group_ids: Collection[str]) -> None:
    """Counts the message, and starts to follow each pitfall that it names."""
    db.execute(
        """INSERT INTO advice_days AS old VALUES (?, ?, 1, ?) ON CONFLICT (day, project)
        DO UPDATE SET messages = old.messages + 1, chars = old.chars + excluded.chars""",
        (usage.day_of(telling.at), telling.project, telling.chars),
    )
    # The next calls of an agent that names no conversation cannot be recognised.
    agent = telling.agent or digest(str(telling.at))
    outcome = NOT_CALLED if telling.agent else UNCLEAR
    for group in groups.read_many(db, list(group_ids)):
        db.execute(
            "INSERT INTO advice_told VALUES (?, ?, ?, ?, ?, ?) ON CONFLICT DO NOTHING",
            (group.id, agent, _occasion(telling.event), telling.project, telling.at, outcome),
        )
        sql = "UPDATE advice_rates SET last_told_at = ? WHERE group_id = ?"
        if not db.execute(sql, (telling.at, group.id)):
            _start_rates(db, group, telling.at)


def _occasion(event: str) -> str:
    if event in history.GUARDED:
        return GUARD
    return AFTER_FAILURE if event == history.HINTED else BEFORE_CALL


def _start_rates(db: Sql, group: Group, now: float) -> None:
    unrated = Unrated(db)
    calls = sum(
        total.calls - unrated.of_tool(total.server, total.identity, total.tool, 0).calls
        for total in usage.read_totals(db, [group.tool], 0)
        if groups.is_of(group, _target(total.server, total.identity, total.tool))
    )
    db.execute(
        "INSERT INTO advice_rates VALUES (?, ?, ?, ?, ?, ?, 0, 0)",
        (group.id, group.tool, now, now, max(calls, group.failures), group.failures),
    )
    db.execute(
        """DELETE FROM advice_rates WHERE tool = ? AND group_id NOT IN (
        SELECT group_id FROM advice_rates WHERE tool = ? ORDER BY last_told_at DESC LIMIT ?)""",
        (group.tool, group.tool, MAX_RATES_A_TOOL),
    )


def _target(server: str, identity: str, tool: str) -> ServerTool:
    return ServerTool(alias_key(server), (identity,) if identity else (), tool)


def follow(db: Sql, call: Observation, met: Sequence[str], *, imported: bool = False) -> None:
    """For each new call. `met` has the groups of its failure.

    A call that is `imported` from a transcript was told nothing, whenever it was made.
    """
    told = db.query(
        """SELECT id, operation, first_told_at FROM advice_rates JOIN kb_groups ON id = group_id
        WHERE advice_rates.tool = ?
        AND CASE WHEN identity != '' AND ? != '' THEN identity = ? ELSE alias = ? END""",
        (call.tool, call.identity, call.identity, alias_key(call.server)),
    )
    sides: dict[str, list[str]] = {}
    outcomes: dict[str, list[str]] = {}
    for group_id, operation, first_told_at in told:
        is_after = not imported and call.at >= first_told_at
        if not call.is_unrated:
            sides.setdefault("after" if is_after else "before", []).append(group_id)
        if is_after and (group_id in met or operation in ("", call.outline.operation)):
            outcomes.setdefault(_outcome(call, group_id in met), []).append(group_id)
    for side, group_ids in sides.items():
        _add_one(db, f"calls_{side}", group_ids)
        _add_one(db, f"failures_{side}", [one for one in group_ids if one in met])
    for outcome, group_ids in outcomes.items():
        weaker = OUTCOMES[: OUTCOMES.index(outcome)]
        db.execute(
            f"""UPDATE advice_told SET outcome = ? WHERE group_id IN ({marks(len(group_ids))})
            AND agent = ? AND at <= ? AND outcome IN ({marks(len(weaker))})""",
            (outcome, *group_ids, call.agent, call.at, *weaker),
        )


def _outcome(call: Observation, met_it: bool) -> str:
    if met_it:
        return MADE_ANYWAY
    return UNCLEAR if call.failed or call.is_unrated else AVOIDED


def _add_one(db: Sql, column: str, group_ids: Sequence[str]) -> None:
    if group_ids:
        among = f"group_id IN ({marks(len(group_ids))})"
        db.execute(f"UPDATE advice_rates SET {column} = {column} + 1 WHERE {among}", group_ids)


def read_followed(db: Sql, since: float, project: str | None) -> list[Followed]:
    rows = db.query(
        """SELECT group_id, occasion, outcome, COUNT(*) FROM advice_told
        WHERE at >= ? AND project = COALESCE(?, project) GROUP BY group_id, occasion, outcome""",
        (since, project),
    )
    return list(map(Followed._make, rows))


def read_rates(db: Sql) -> dict[str, Rates]:
    rows = db.query(f"SELECT group_id, {', '.join(Rates._fields)} FROM advice_rates")
    return {group_id: Rates(*rates) for group_id, *rates in rows}


def read_cost(db: Sql, first_day: int, project: str | None) -> tuple[int, int]:
    """The messages since that day, and their characters."""
    sql = """SELECT SUM(messages), SUM(chars) FROM advice_days
        WHERE day >= ? AND project = COALESCE(?, project)"""
    messages, chars = db.query(sql, (first_day, project))[0]
    return int(messages or 0), int(chars or 0)


def prune(db: Sql, up_to: float) -> None:
    """Goes with the history. A pitfall's rates stay for as long as the pitfall does."""
    db.execute("DELETE FROM advice_told WHERE at <= ?", (up_to,))
    db.execute("DELETE FROM advice_days WHERE day <= ?", (up_to / usage.DAY_SECONDS - 1,))
