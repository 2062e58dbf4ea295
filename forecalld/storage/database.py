"""A SQLite database: one guarded connection, and a version that `migrations.py` raises."""

import os
import sqlite3
import threading
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, closing, contextmanager
from pathlib import Path
from typing import Any, Protocol

from forecalld import paths
from forecalld.errors import ForecallError
from forecalld.storage import migrations
from forecalld.storage.migrations import Migrations

# The version of forecall.db. The other databases have their own.
SCHEMA_VERSION = migrations.latest(migrations.DAEMON)
BUSY_SECONDS = 5
CHECKPOINT_PAGES = 4000
Row = tuple[Any, ...]


class Sql(Protocol):
    """What a store needs of SQLite or PostgreSQL. Parameters are written `?`."""

    def query(self, sql: str, params: Sequence[object] = (), /) -> list[Row]: ...

    def execute(self, sql: str, params: Sequence[object] = (), /) -> int:
        """Returns the number of rows changed."""

    def transaction(self) -> AbstractContextManager[None]:
        """Commits at the end, or undoes everything on an error. An inner one joins the outer."""


class Database:
    """Safe to share between threads. A file of a version above `newest` is refused."""

    def __init__(
        self, file: Path, *, read_only: bool = False, newest: int = SCHEMA_VERSION
    ) -> None:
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
            self._refuse_newer(newest)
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
        """Brings the tables to the latest version in those lists, wholly or not at all."""
        target = migrations.latest(*owners)
        if self.version >= target:
            return
        with self.transaction():
            # Another process may have done it while this one waited for the lock.
            if self.version < target:
                migrations.apply(self, self.version, owners)
                self.execute(f"PRAGMA user_version = {target}")

    def used_bytes(self) -> int:
        pages, free, size = (
            self.query(f"PRAGMA {name}")[0][0]
            for name in ("page_count", "freelist_count", "page_size")
        )
        return int((pages - free) * size)

    def checkpoint_aside(self) -> None:
        """For a long run of writes. SQLite's own checkpoint makes all threads wait for the disk."""
        with closing(sqlite3.connect(self.file.absolute().as_uri() + "?mode=rw", uri=True)) as own:
            own.execute("PRAGMA wal_checkpoint(PASSIVE)").fetchall()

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

    def _refuse_newer(self, newest: int) -> None:
        if self.version > newest:
            hint = "upgrade Forecall, or move that file away to start afresh"
            raise from_the_future(paths.shown(self.file), self.version, hint, newest)

    def _tune(self) -> None:
        if self.version == 0:
            self.query("PRAGMA auto_vacuum = INCREMENTAL")
        # With NORMAL a commit survives a crash of the process, though not always a power cut.
        for setting in ("journal_mode = WAL", "synchronous = NORMAL", "secure_delete = ON"):
            self.query(f"PRAGMA {setting}")
        # Each checkpoint waits for the disk twice, and the same few pages fill most of the WAL.
        self.query(f"PRAGMA wal_autocheckpoint = {CHECKPOINT_PAGES}")


def from_the_future(
    name: str, version: int, hint: str, newest: int = SCHEMA_VERSION
) -> ForecallError:
    return ForecallError(
        f"{name} is from a newer Forecall (format {version}; "
        f"this one reads up to {newest}); it was left untouched",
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
        with closing(_up_to_date(file)) as db:
            yield db if db.version else None
    except sqlite3.DatabaseError as error:
        damaged = "`forecall daemon restart` sets the damaged file aside and starts a new one"
        raise ForecallError(
            f"cannot read {paths.shown(file)}: {error}",
            damaged if is_corrupt(error) else "run `forecall doctor`",
        ) from None


def _up_to_date(file: Path) -> Database:
    """Only the daemon writes to its file, and it migrates the file as it starts."""
    if db := _unless_old(file):
        return db
    from forecalld.control import daemon_client

    daemon_client.start()
    if db := _unless_old(file):
        return db
    # The daemon that answered runs older code, which was replaced under it.
    daemon_client.stop()
    daemon_client.start()
    if db := _unless_old(file):
        return db
    raise ForecallError(
        f"{paths.shown(file)} is from an older Forecall, and the daemon did not upgrade it",
        "run `forecall setup`, so that hooks start this version's daemon",
    )


def _unless_old(file: Path) -> Database | None:
    db = Database(file, read_only=True)
    if 0 < db.version < SCHEMA_VERSION:
        db.close()
        return None
    return db
