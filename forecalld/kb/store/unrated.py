"""Calls from conversations whose failures cannot be seen. They count, but give no failure rate.

Each tool and day has one note, named `unrated DAY DIGEST`, with its calls and suspected failures.
It has one more for each project.
"""

from typing import NamedTuple

from forecalld.failure.cause import digest
from forecalld.failure.observation import Observation
from forecalld.kb.store import notes
from forecalld.kb.store.usage import ToolDay, day_of
from forecalld.storage.database import Sql

KEEP_DAYS = 366


class Count(NamedTuple):
    calls: int = 0
    failures: int = 0


class Unrated:
    def __init__(self, db: Sql | None, project: str = "") -> None:
        self._project = project
        sql = "SELECT name, value FROM kb_notes WHERE name LIKE ?"
        self._notes: dict[str, str] = dict(db.query(sql, ("unrated %",))) if db else {}

    def among(self, rows: list[ToolDay]) -> Count:
        calls = failures = 0
        for row in rows if self._notes else ():
            count = _parsed(self._notes.get(_name(row.day, row, self._project), ""))
            calls += min(count.calls, row.calls)
            failures += min(count.failures, row.failures)
        return Count(calls, failures)

    def of_tool(self, server: str, identity: str, tool: str, first_day: int) -> Count:
        ending, first = digest(server, identity, tool), f"unrated {first_day:06}"
        recent = (
            note for name, note in self._notes.items() if name.endswith(ending) and name > first
        )
        counts = [_parsed(note) for note in recent]
        return Count(sum(one.calls for one in counts), sum(one.failures for one in counts))


def count_call(db: Sql, call: Observation) -> None:
    day = day_of(call.at)
    for name in {_name(day, call, ""), _name(day, call, call.project)}:
        before = _parsed(notes.read(db, name))
        notes.write(db, name, f"{before.calls + 1} {before.failures + call.failed}")
    expired = ("unrated ", f"unrated {day - KEEP_DAYS:06}")
    db.execute("DELETE FROM kb_notes WHERE name > ? AND name < ?", expired)


def _name(day: int, of: ToolDay | Observation, project: str) -> str:
    tool = digest(of.server, of.identity, of.tool)
    return f"unrated {day:06} {digest(tool, project) if project else tool}"


def _parsed(note: str) -> Count:
    return Count(*map(int, note.split()))
