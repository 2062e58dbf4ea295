"""The call ids that searches gave out, and how agents said those calls went. No task is kept."""

import time
import uuid
from collections.abc import Sequence
from typing import NamedTuple

from forecalld.errors import ForecallError
from forecalld.kb.store.usage import DAY_SECONDS
from forecalld.search import storage
from forecalld.storage import migrations
from forecalld.storage.database import Database
from forecalld.text import one_line

KEPT_DAYS = 90
MAX_CALLS = 20_000
# How much of a failure each outcome is.
OUTCOMES = {"success": 0.0, "partial": 0.5, "failure": 1.0}
_SPELLINGS = {
    **dict.fromkeys(("ok", "worked", "succeeded"), "success"),
    **dict.fromkeys(("error", "fail", "failed"), "failure"),
}
ToolKey = tuple[str, str]


class Tally(NamedTuple):
    calls: int = 0
    failures: float = 0


def store() -> storage.Store:
    return storage.Store("outcomes", migrations.SEARCH_OUTCOMES)


def new_call_ids(db: Database, tools: Sequence[ToolKey]) -> list[str]:
    ids = [str(uuid.uuid4()) for _ in tools]
    with db.transaction():
        for call_id, tool in zip(ids, tools, strict=True):
            db.execute("INSERT INTO calls VALUES (?, ?, ?, ?)", (call_id, time.time(), *tool))
        _keep_newest(db, "calls")
    return ids


def record(db: Database, call_id: str, outcome: str, redacted_notes: str) -> None:
    """A second report on one call replaces the first."""
    spelt = outcome.strip().lower()
    failed = OUTCOMES.get(_SPELLINGS.get(spelt, spelt))
    if failed is None:
        raise ForecallError(
            f"there is no outcome {one_line(outcome, 40)!r}", f"give one of {', '.join(OUTCOMES)}"
        )
    now = time.time()
    with db.transaction():
        known = db.execute(
            "REPLACE INTO outcomes SELECT id, ?, server, tool, ?, ? FROM calls WHERE id = ?",
            (now, failed, redacted_notes, one_line(call_id).lower()),
        )
        db.execute("DELETE FROM outcomes WHERE at < ?", (now - KEPT_DAYS * DAY_SECONDS,))
        _keep_newest(db, "outcomes")
    if not known:
        raise ForecallError(
            "no recent search gave that call_id", "use the call_id of a result of search_tools"
        )


def tallies(db: Database, names: Sequence[str]) -> dict[ToolKey, Tally]:
    rows = db.query(
        f"""SELECT server, tool, count(*), total(failed) FROM outcomes
        WHERE tool IN ({", ".join("?" * len(names))}) AND at >= ? GROUP BY server, tool""",
        (*names, time.time() - KEPT_DAYS * DAY_SECONDS),
    )
    return {(server, tool): Tally(calls, failures) for server, tool, calls, failures in rows}


def failure_notes(db: Database, tool: ToolKey, limit: int) -> list[tuple[str, int]]:
    """What agents said of calls that went wrong, and how often; the latest first."""
    return db.query(
        """SELECT notes, count(*) FROM outcomes
        WHERE server = ? AND tool = ? AND at >= ? AND failed > 0 AND notes != ''
        GROUP BY notes ORDER BY max(at) DESC LIMIT ?""",
        (*tool, time.time() - KEPT_DAYS * DAY_SECONDS, limit),
    )


def _keep_newest(db: Database, table: str) -> None:
    db.execute(f"DELETE FROM {table} WHERE rowid <= (SELECT max(rowid) FROM {table}) - {MAX_CALLS}")
