"""PostgreSQL behind the same `Sql` interface as SQLite, for a team's servers.

Transactions take turns on one advisory lock, as they do in SQLite. So the store's code, which
reads and then writes, is right on both, and two servers can never deadlock.
"""

import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import lru_cache
from typing import Any

import psycopg
from psycopg.conninfo import conninfo_to_dict
from psycopg_pool import ConnectionPool

from forecalld.errors import ForecallError
from forecalld.storage import migrations
from forecalld.storage.database import Row, from_the_future
from forecalld.storage.migrations import Migrations
from forecalld.text import one_line

MAX_CONNECTIONS = 8
WAIT_SECONDS = 3
WRITERS_LOCK = 0x466F7265_63616C6C
# A server that freezes in mid-write must not hold up the others for long.
_BEGIN = f"""BEGIN ISOLATION LEVEL READ COMMITTED;
    SET LOCAL idle_in_transaction_session_timeout = '15s'; SET LOCAL lock_timeout = '20s';
    SELECT pg_advisory_xact_lock({WRITERS_LOCK})"""
_UNAVAILABLE = (
    psycopg.OperationalError,
    psycopg.errors.IdleInTransactionSessionTimeout,
    # As in the middle of a restore.
    psycopg.errors.UndefinedTable,
)
Connection = psycopg.Connection[Row]


class Postgres:
    """Safe to share between threads. A lost connection raises ConnectionLost, and is replaced."""

    def __init__(self, url: str) -> None:
        options = _options(url)
        self._held = threading.local()
        # Waiting writers queue here, and leave the pool's connections to readers.
        self._writing = threading.Lock()
        self._pool: ConnectionPool[Connection] = ConnectionPool(
            kwargs=options,
            min_size=1,
            max_size=MAX_CONNECTIONS,
            timeout=WAIT_SECONDS,
            # The pool's own retries back off without limit; a request starts a new one instead.
            reconnect_timeout=WAIT_SECONDS,
            open=True,
        )

    def query(self, sql: str, params: Sequence[object] = (), /) -> list[Row]:
        with self._statement(sql, params) as cursor:
            return cursor.fetchall()

    def execute(self, sql: str, params: Sequence[object] = (), /) -> int:
        with self.transaction(), self._statement(sql, params) as cursor:
            return cursor.rowcount

    @contextmanager
    def transaction(self) -> Iterator[None]:
        if getattr(self._held, "connection", None):
            yield
            return
        with self._writing, self._statement(_BEGIN, ()) as cursor:
            self._held.connection = cursor.connection
            try:
                yield
                cursor.connection.commit()
            finally:
                self._held.connection = None
                with suppress(psycopg.OperationalError):
                    cursor.connection.rollback()

    def migrate(self, *owners: Migrations) -> None:
        try:
            with self.transaction():
                self._migrate(owners)
        except psycopg.Error as error:
            raise ForecallError(
                f"cannot make the tables in PostgreSQL: {one_line(str(error), 200)}",
                "give Forecall a database of its own, owned by the user in the URL",
            ) from None

    def close(self) -> None:
        self._pool.close(timeout=1)

    def _migrate(self, owners: Sequence[Migrations]) -> None:
        self.execute("CREATE TABLE IF NOT EXISTS forecall_versions (version INTEGER PRIMARY KEY)")
        current = self.query("SELECT COALESCE(MAX(version), 0) FROM forecall_versions")[0][0]
        newest = migrations.latest(migrations.TEAM, *owners)
        if current > newest:
            raise from_the_future("the database", current, "upgrade Forecall", newest)
        if current < (target := migrations.latest(*owners)):
            migrations.apply(self, current, owners)
            self.execute("INSERT INTO forecall_versions VALUES (?)", (target,))

    @contextmanager
    def _statement(self, sql: str, params: Sequence[object]) -> Iterator[psycopg.Cursor[Row]]:
        text, values = (_placeholders(sql), params) if params else (sql, None)
        try:
            if held := getattr(self._held, "connection", None):
                yield held.execute(text, values)
                return
            cursor = self._first_statement(text, values)
            try:
                yield cursor
            finally:
                self._pool.putconn(cursor.connection)
        except _UNAVAILABLE as error:
            raise ConnectionLost(error) from None

    def _first_statement(self, sql: str, params: Sequence[object] | None) -> psycopg.Cursor[Row]:
        """After a restart of the database each pooled connection is dead, and is tried once."""
        for tries_left in reversed(range(MAX_CONNECTIONS + 1)):
            connection = self._pool.getconn()
            try:
                return connection.execute(sql, params)
            except psycopg.Error:
                broken = connection.broken
                self._pool.putconn(connection)
                if not (broken and tries_left):
                    raise
        raise AssertionError


class ConnectionLost(ForecallError, ConnectionError):
    def __init__(self, error: psycopg.Error) -> None:
        super().__init__(
            f"PostgreSQL is not answering ({type(error).__name__})", "check that it is running"
        )


def _options(url: str) -> dict[str, Any]:
    """What to connect with, tried once so that a wrong address is explained at the start."""
    try:
        given = conninfo_to_dict(url)
    except (psycopg.Error, ValueError):
        # libpq's message would quote the URL, and so the password.
        raise ForecallError(
            "the PostgreSQL URL is malformed", "write it as postgresql://USER@HOST/DATABASE"
        ) from None
    options: dict[str, Any] = {"connect_timeout": 5, **given, "client_encoding": "UTF8"}
    try:
        with psycopg.connect(**options) as connection:
            encoding = connection.info.parameter_status("server_encoding")
    except psycopg.Error as error:
        raise ForecallError(
            f"cannot connect to PostgreSQL: {one_line(str(error), 240)}",
            "check the URL, and that the database exists and is running",
        ) from None
    if encoding not in ("UTF8", "SQL_ASCII"):
        raise ForecallError(
            f"the database's encoding is {encoding}, which cannot hold every error text",
            "make one with `createdb --encoding=UTF8 --template=template0`",
        )
    # Behind a pooler such as PgBouncer, a prepared statement's name may be another client's. The
    # wrong query would then run, and could find no row for a valid key.
    return {**options, "autocommit": True, "prepare_threshold": None}


@lru_cache(maxsize=512)
def _placeholders(sql: str) -> str:
    return sql.replace("%", "%%").replace("?", "%s")
