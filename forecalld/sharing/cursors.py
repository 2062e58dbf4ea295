"""The cursors that a team's server gives out, and whether its database still has their past.

A database that is restored from a backup uses its lost revision numbers again, so a number cannot
tell. A cursor therefore also names a run, which is one process's unbroken view of the database, and
the latest revision at the time. The database notes how far each run has come. A restore takes that
note back with everything else, and a run whose note has gone back is never continued.
"""

import os
from typing import NamedTuple
from weakref import WeakKeyDictionary

from forecalld.kb.store import notes, revisions
from forecalld.storage.database import Sql


class Position(NamedTuple):
    # The member has seen this database's changes up to here.
    revision: int
    # False if the member was told of anything that this database does not have.
    is_intact: bool


class _Run(NamedTuple):
    id: str
    latest: int


_runs: WeakKeyDictionary[Sql, _Run] = WeakKeyDictionary()


def give(db: Sql, reached: int) -> str:
    """To be called last, since it stands for all that the answer says and acknowledges."""
    run = _runs.get(db)
    if not (run and run.latest == revisions.latest(db) and _is_unbroken(db, run)):
        run = _advance(db)
    return f"{notes.database_id(db)}:{reached}:{run.id}:{run.latest}"


def read(db: Sql, cursor: str) -> Position:
    database, *parts = cursor.split(":")
    if database == notes.database_id(db):
        match parts:
            case [reached, run_id, latest] if _are_numbers(reached, latest) and run_id.isalnum():
                kept = _noted(db, run_id)
                is_intact = kept is not None and int(latest) <= kept
                return Position(min(int(reached), kept or 0), is_intact)
            # The first release's servers named no run.
            case [reached] if _are_numbers(reached) and int(reached) <= revisions.latest(db):
                return Position(int(reached), is_intact=True)
    return Position(0, is_intact=not cursor)


def _advance(db: Sql) -> _Run:
    with db.transaction():
        last = _runs.get(db)
        run_id = last.id if last and _is_unbroken(db, last) else os.urandom(8).hex()
        run = _runs[db] = _Run(run_id, revisions.latest(db))
        notes.write(db, f"run {run.id}", str(run.latest))
    return run


def _is_unbroken(db: Sql, run: _Run) -> bool:
    return _noted(db, run.id) == run.latest


def _noted(db: Sql, run_id: str) -> int | None:
    note = notes.read(db, f"run {run_id}")
    return int(note) if note else None


def _are_numbers(*texts: str) -> bool:
    return all(text.isascii() and text.isdigit() for text in texts)
