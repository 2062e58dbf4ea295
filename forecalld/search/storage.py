"""Search's own SQLite files, which several commands and MCP servers may share at once."""

import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from pathlib import Path

from forecalld import paths
from forecalld.database import Database, is_corrupt
from forecalld.errors import ForecallError


def file_named(name: str) -> Path:
    return paths.make_state_folder() / f"search-{name}.db"


@contextmanager
def opened(file: Path, tables: Sequence[str]) -> Iterator[Database]:
    """With its tables made. A damaged file is deleted, so that the next search starts afresh."""
    try:
        with closing(_open(file, tables)) as db:
            yield db
    except sqlite3.DatabaseError as error:
        if is_corrupt(error):
            delete(file)
        raise ForecallError(f"cannot use {paths.shown(file)}: {error}", "try again") from None


def delete(file: Path) -> None:
    for suffix in ("", "-wal", "-shm"):
        Path(f"{file}{suffix}").unlink(missing_ok=True)


def _open(file: Path, tables: Sequence[str]) -> Database:
    try:
        return _with_tables(file, tables)
    except sqlite3.DatabaseError as error:
        if not is_corrupt(error):
            raise
    delete(file)
    return _with_tables(file, tables)


def _with_tables(file: Path, tables: Sequence[str]) -> Database:
    db = Database(file)
    try:
        db.migrate({1: tables})
    except sqlite3.Error:
        db.close()
        raise
    return db
