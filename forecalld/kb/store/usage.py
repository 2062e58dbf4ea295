"""How much each tool is used: one row a tool and UTC day, in SQL that PostgreSQL also takes.

A row keeps every duration up to SAMPLE_SIZE and a uniform sample after that, so percentiles are
exact for most people, and a call costs one upsert however busy the tool is.
"""

import struct
import zlib
from collections.abc import Sequence
from typing import NamedTuple

from forecalld.failure.observation import Observation
from forecalld.kb.store.schema import marks
from forecalld.storage.database import Sql

DAY_SECONDS = 86_400
SAMPLE_SIZE = 400
MAX_DURATION_MS = 0xFFFF_FFFF
MAX_RESULT_CHARS = 0x7FFF_FFFF


# Reservoir sampling: a 32-bit draw picks one of the calls so far, and the new duration takes its
# place if the sample has it. Each duration is eight hexadecimal digits.
_SLOT = "CAST(CAST(? AS BIGINT) * (old.timed + 1) / 4294967296 AS INTEGER)"


def counting(table: str, key: str) -> str:
    """The upsert for a table whose columns are those of its key, and then a ToolDay's figures."""
    return f"""
    INSERT INTO {table} AS old VALUES ({marks(len(key.split(",")))}, 1, ?, ?, ?, ?, ?)
    ON CONFLICT ({key}) DO UPDATE SET
        calls = old.calls + 1,
        failures = old.failures + excluded.failures,
        suspected = old.suspected + excluded.suspected,
        result_chars = old.result_chars + excluded.result_chars,
        timed = old.timed + excluded.timed,
        durations = CASE
            WHEN old.timed < {SAMPLE_SIZE} THEN old.durations || excluded.durations
            WHEN excluded.timed = 0 OR {_SLOT} >= {SAMPLE_SIZE} THEN old.durations
            ELSE substr(old.durations, 1, {_SLOT} * 8)
                || excluded.durations || substr(old.durations, {_SLOT} * 8 + 9)
        END"""


_COUNT = counting("tool_days", "tool, server, identity, day")


class ToolDay(NamedTuple):
    tool: str
    server: str
    identity: str
    day: int
    calls: int
    # Suspected failures are among the failures.
    failures: int
    suspected: int
    result_chars: int
    # The calls whose duration is known, and the sample of those that `milliseconds` reads.
    timed: int
    durations: str


class ToolTotal(NamedTuple):
    tool: str
    server: str
    identity: str
    calls: int
    failures: int


def day_of(at: float) -> int:
    return int(at // DAY_SECONDS)


def count_call(db: Sql, observation: Observation) -> None:
    db.execute(_COUNT, counted_values(observation))


def counted_values(observation: Observation) -> tuple[object, ...]:
    taken = observation.duration_ms
    duration = "" if taken is None or taken < 0 else f"{int(min(taken, MAX_DURATION_MS)):08x}"
    draw = zlib.crc32(observation.id.encode(errors="replace"))
    row = (
        observation.tool,
        observation.server,
        observation.identity,
        day_of(observation.at),
        int(observation.failed),
        int(observation.outcome == "suspected"),
        max(0, min(observation.result_chars, MAX_RESULT_CHARS)),
        int(bool(duration)),
        duration,
    )
    return (*row, draw, draw, draw)


def prune(db: Sql, before: float) -> None:
    """Forgets the days that had ended by then."""
    db.execute("DELETE FROM tool_days WHERE day < ?", (day_of(before),))


def oldest(db: Sql) -> float | None:
    """When the first day that is still kept began."""
    day = db.query("SELECT MIN(day) FROM tool_days")[0][0]
    return None if day is None else float(day * DAY_SECONDS)


def read_days(db: Sql, first_day: int, last_day: int) -> list[ToolDay]:
    rows = db.query("SELECT * FROM tool_days WHERE day BETWEEN ? AND ?", (first_day, last_day))
    return list(map(ToolDay._make, rows))


def read_totals(db: Sql, tools: Sequence[str], first_day: int) -> list[ToolTotal]:
    """The calls and failures since that day of every tool that has one of these names."""
    if not tools:
        return []
    rows = db.query(
        f"""SELECT tool, server, identity, SUM(calls), SUM(failures) FROM tool_days
        WHERE tool IN ({", ".join("?" * len(tools))}) AND day >= ?
        GROUP BY tool, server, identity""",
        (*tools, first_day),
    )
    return [ToolTotal(row[0], row[1], row[2], int(row[3]), int(row[4])) for row in rows]


def failures_by_tool(db: Sql, first_day: int) -> list[tuple[str, str, int]]:
    """Each alias and tool that was called since that day, with its failures."""
    sql = "SELECT server, tool, SUM(failures) FROM tool_days WHERE day >= ? GROUP BY tool, server"
    return [(server, tool, failures) for server, tool, failures in db.query(sql, (first_day,))]


def last_days(db: Sql) -> dict[str, int]:
    """For each alias, the last day on which it was called."""
    return dict(db.query("SELECT server, MAX(day) FROM tool_days GROUP BY server"))


def milliseconds(durations: str) -> tuple[int, ...]:
    return struct.unpack(f">{len(durations) // 8}I", bytes.fromhex(durations))
