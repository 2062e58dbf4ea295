"""One list for each database, of the steps that lead from each version to the next.

A database's version is the highest number in its list. To change a table, add the next number,
and never edit a step that is released. A step is one SQL statement, or a function that is given
the database. All the steps that a file lacks run in one transaction.

A change to the KB's tables goes into `KB`, and from there into both `DAEMON` and `TEAM`.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import TYPE_CHECKING

from forecalld.storage import (
    effect_tables,
    history_tables,
    kb_tables,
    note_tables,
    review_tables,
    tables,
)

if TYPE_CHECKING:
    from forecalld.storage.database import Sql

Step = str | Callable[["Sql"], None]
Migrations = Mapping[int, Sequence[Step]]

KB: Migrations = {
    1: kb_tables.VERSION_1,
    2: kb_tables.VERSION_2,
    3: (*kb_tables.VERSION_3, *note_tables.KB_3, *review_tables.KB_3, *effect_tables.KB_3),
}

# forecall.db
DAEMON: Migrations = {
    1: (*tables.COUNTERS, *tables.QUEUE, *KB[1], *tables.WATCHES),
    2: KB[2],
    3: (*KB[3], *note_tables.DAEMON_3, *history_tables.DAEMON_3),
}

# team.db, or PostgreSQL
TEAM: Migrations = {
    1: (*KB[1], *tables.KEYS_AND_RECEIPTS),
    2: KB[2],
    3: (*KB[3], *review_tables.TEAM_3),
}

# search-index-*.db and search-outcomes.db
SEARCH_INDEX: Migrations = {1: tables.SEARCH_INDEX}
SEARCH_OUTCOMES: Migrations = {1: tables.SEARCH_OUTCOMES}


def latest(*lists: Migrations) -> int:
    return max((version for migrations in lists for version in migrations), default=0)


def steps_since(version: int, owners: Sequence[Migrations]) -> Iterator[Step]:
    for later in range(version + 1, latest(*owners) + 1):
        for migrations in owners:
            yield from migrations.get(later, ())


def apply(db: "Sql", version: int, lists: Sequence[Migrations]) -> None:
    """Runs the steps after `version`. The caller holds the transaction, and notes the result."""
    for step in steps_since(version, lists):
        if isinstance(step, str):
            db.execute(step)
        else:
            step(db)
