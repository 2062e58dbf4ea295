"""The SQLite database: one guarded connection, and versioned tables.

Each owner of tables exports `MIGRATIONS`, which maps a schema version to the statements that
reach it from the one before.
"""

import os
import sqlite3
import threading
from collections.abc import Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, closing, contextmanager
from pathlib import Path
from typing import Any, Protocol

from forecalld import paths
from forecalld.errors import ForecallError

SCHEMA_VERSION = 1
BUSY_SECONDS = 5
CHECKPOINT_PAGES = 4000
Migrations = Mapping[int, Sequence[str]]
Row = tuple[Any, ...]


class Sql(Protocol):
    """What a store needs of SQLite or PostgreSQL. Parameters are written `?`."""

    def query(self, sql: str, params: Sequence[object] = (), /) -> list[Row]: ...

    def execute(self, sql: str, params: Sequence[object] = (), /) -> int:
        """Returns the number of rows changed."""

    def transaction(self) -> AbstractContextManager[None]:
        """Commits at the end, or undoes everything on an error. An inner one joins the outer."""


class Database:
    """Safe to share between threads."""

    def __init__(self, file: Path, *, read_only: bool = False) -> None:
        self.file = file
        # Set by whichever thread meets the damage, for the daemon to act on.
        self.damaged = False
        self._lock = threading.RLock()
        if not read_only and not file.exists():
            # SQLite gives its WAL files the mode of the database.
            os.close(os.open(file, os.O_CREAT | os.O_WRONLY, 0o600))
        self._connection = sqlite3.connect(
            file.absolute().as_uri() + ("?mode=ro" if read_only else ""),
            uri=True,
            timeout=BUSY_SECONDS,
            isolation_level=None,
            check_same_thread=False,
        )
        try:
            self._refuse_newer()
            if not read_only:
                self._tune()
        except (sqlite3.Error, ForecallError):
            self.close()
            raise

    def query(self, sql: str, params: Sequence[object] = (), /) -> list[Row]:
        return self._run(sql, params)[0]

    def execute(self, sql: str, params: Sequence[object] = (), /) -> int:
        return self._run(sql, params)[1]

    @contextmanager
    def transaction(self) -> Iterator[None]:
        with self._lock:
            if self._connection.in_transaction:
                yield
                return
            self.execute("BEGIN IMMEDIATE")
            try:
                yield
                self._connection.commit()
            finally:
                self._connection.rollback()

    @property
    def version(self) -> int:
        return int(self.query("PRAGMA user_version")[0][0])

    def migrate(self, *owners: Migrations) -> None:
        """Brings every owner's tables to the current version, wholly or not at all."""
        if self.version == SCHEMA_VERSION:
            return
        with self.transaction():
            for statement in statements_since(self.version, owners):
                self.execute(statement)
            self.execute(f"PRAGMA user_version = {SCHEMA_VERSION}")

    def used_bytes(self) -> int:
        pages, free, size = (
            self.query(f"PRAGMA {name}")[0][0]
            for name in ("page_count", "freelist_count", "page_size")
        )
        return int((pages - free) * size)

    def scrub(self) -> None:
        """Gives free pages back and empties the WAL, which still holds deleted text."""
        with self._lock:
            # A long reader must not hold up the hooks; the next scrub finishes the job.
            self._connection.execute("PRAGMA busy_timeout = 50")
            try:
                self._connection.executescript("PRAGMA incremental_vacuum")
                self.query("PRAGMA wal_checkpoint(TRUNCATE)")
            finally:
                self._connection.execute(f"PRAGMA busy_timeout = {BUSY_SECONDS * 1000}")

    def close(self) -> None:
        with self._lock:
            self._connection.close()

    def _run(self, sql: str, params: Sequence[object]) -> tuple[list[Row], int]:
        with self._lock:
            try:
                cursor = self._connection.execute(sql, params)
                return cursor.fetchall(), cursor.rowcount
            except sqlite3.DatabaseError as error:
                self.damaged |= is_corrupt(error)
                raise

    def _refuse_newer(self) -> None:
        if self.version > SCHEMA_VERSION:
            hint = "upgrade Forecall, or move that file away to start afresh"
            raise from_the_future(paths.shown(self.file), self.version, hint)

    def _tune(self) -> None:
        if self.version == 0:
            self.query("PRAGMA auto_vacuum = INCREMENTAL")
        # With NORMAL a commit survives a crash of the process, though not always a power cut.
        for setting in ("journal_mode = WAL", "synchronous = NORMAL", "secure_delete = ON"):
            self.query(f"PRAGMA {setting}")
        # Each checkpoint waits for the disk twice, and the same few pages fill most of the WAL.
        self.query(f"PRAGMA wal_autocheckpoint = {CHECKPOINT_PAGES}")


def statements_since(version: int, owners: Sequence[Migrations]) -> Iterator[str]:
    for later in range(version + 1, SCHEMA_VERSION + 1):
        for migrations in owners:
            yield from migrations.get(later, ())


def from_the_future(name: str, version: int, hint: str) -> ForecallError:
    return ForecallError(
        f"{name} is from a newer Forecall (format {version}; "
        f"this one reads up to {SCHEMA_VERSION}); it was left untouched",
        hint,
    )


def is_corrupt(error: sqlite3.Error) -> bool:
    code = getattr(error, "sqlite_errorcode", 0) & 0xFF
    return code in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB)


@contextmanager
def reading() -> Iterator[Database | None]:
    """The daemon's database, for a command to read. None while nothing has been stored."""
    file = paths.database_file()
    if not file.exists():
        yield None
        return
    try:
        with closing(Database(file, read_only=True)) as db:
            yield db if db.version else None
    except sqlite3.DatabaseError as error:
        damaged = "`forecall daemon restart` sets the damaged file aside and starts a new one"
        raise ForecallError(
            f"cannot read {paths.shown(file)}: {error}",
            damaged if is_corrupt(error) else "run `forecall doctor`",
        ) from None
