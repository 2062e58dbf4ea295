"""The daemon's tables in memory alone, for a command that promises to store nothing."""

import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from forecalld.storage import migrations
from forecalld.storage.database import Row


class MemoryDatabase:
    """For one thread. It has nothing to lose, so a transaction undoes nothing."""

    def __init__(self) -> None:
        self._connection = sqlite3.connect(":memory:")
        self._connection.execute("PRAGMA temp_store = MEMORY")
        migrations.apply(self, 0, [migrations.DAEMON])

    def query(self, sql: str, params: Sequence[object] = (), /) -> list[Row]:
        return self._connection.execute(sql, params).fetchall()

    def execute(self, sql: str, params: Sequence[object] = (), /) -> int:
        return self._connection.execute(sql, params).rowcount

    @contextmanager
    def transaction(self) -> Iterator[None]:
        yield

    def close(self) -> None:
        self._connection.close()
