"""Search's own SQLite files, which several commands and MCP servers may share at once."""

import sqlite3
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path

from forecalld import paths
from forecalld.errors import ForecallError
from forecalld.files import stamp
from forecalld.storage.database import Database, is_corrupt
from forecalld.storage.migrations import Migrations, latest


class Store:
    """A file that is opened when first needed, and again if it has been deleted or damaged."""

    def __init__(self, name: str, tables: Migrations | Sequence[str]) -> None:
        """`tables` is a list of migrations, or only the statements of a first version."""
        self.file = file_named(name)
        self._migrations = tables if isinstance(tables, Mapping) else {1: tables}
        self._db: Database | None = None
        self._inode: int | None = None

    @contextmanager
    def use(self) -> Iterator[Database]:
        try:
            yield self._connected()
        except sqlite3.DatabaseError as error:
            self.close()
            if is_corrupt(error):
                delete(self.file)
            shown = paths.shown(self.file)
            raise ForecallError(f"cannot use {shown}: {error}", "try again") from None

    def close(self) -> None:
        if self._db:
            self._db.close()
        self._db = None

    def _connected(self) -> Database:
        if self._db and self._inode == self._current_inode():
            return self._db
        try:
            return self._open()
        except sqlite3.DatabaseError as error:
            if not is_corrupt(error):
                raise
        delete(self.file)
        return self._open()

    def _open(self) -> Database:
        self.close()
        paths.make_state_folder()
        self._db = Database(self.file, newest=latest(self._migrations))
        self._db.migrate(self._migrations)
        self._inode = self._current_inode()
        return self._db

    def _current_inode(self) -> int | None:
        return found[0] if (found := stamp(self.file)) else None


def file_named(name: str) -> Path:
    return paths.state_folder() / f"search-{name}.db"


def delete(file: Path) -> None:
    for suffix in ("", "-wal", "-shm"):
        Path(f"{file}{suffix}").unlink(missing_ok=True)
