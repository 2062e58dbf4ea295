"""Opens a team's database, SQLite or PostgreSQL, with its tables up to date."""

import sqlite3
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from forecalld import paths
from forecalld.errors import ForecallError
from forecalld.storage.database import Database, Sql, is_corrupt
from forecalld.storage.migrations import TEAM, latest

OPEN_SECONDS = 10.0
ADDRESS_HINT = "give the path of a SQLite file, or postgresql://USER@HOST/DATABASE"


def default_file() -> Path:
    return paths.state_folder() / "team.db"


@contextmanager
def opened(address: str, *, create: bool = True) -> Iterator[Sql]:
    """Any number of processes may do this at once, on an empty database too."""
    if address.startswith(("postgresql://", "postgres://")):
        with _postgres(address) as db:
            yield db
        return
    file = _file(address, create)
    try:
        with closing(_sqlite(file)) as db:
            yield db
    except sqlite3.Error as error:
        hint = ADDRESS_HINT if is_corrupt(error) else "check that file and the disk that it is on"
        raise ForecallError(f"cannot use {paths.shown(file)}: {error}", hint) from None


@contextmanager
def _postgres(url: str) -> Iterator[Sql]:
    try:
        from forecalld.storage.postgres import Postgres
    except ImportError:
        raise ForecallError(
            "PostgreSQL needs psycopg, which is not installed",
            "install Forecall again with its extra: FORECALL_EXTRAS=postgres packaging/install",
        ) from None
    with closing(Postgres(url)) as db:
        db.migrate(TEAM)
        yield db


def _file(address: str, create: bool) -> Path:
    name = address.removeprefix("sqlite://")
    # `sqlite:////a/b` is how SQLAlchemy spells `/a/b`.
    name = name[1:] if name != address and name.startswith("//") else name
    if "://" in name or "password=" in name:
        raise ForecallError("that kind of database address is not supported", ADDRESS_HINT)
    file = Path(name).expanduser() if name else default_file()
    if not create and not file.exists():
        raise ForecallError(
            f"there is no team database at {paths.shown(file)}",
            "name it with --db; `forecall kb keys create NAME` makes a new one",
        )
    if not name:
        paths.make_state_folder()
    return file


def _sqlite(file: Path) -> Database:
    deadline = time.monotonic() + OPEN_SECONDS
    while True:
        try:
            return _prepared(file)
        except sqlite3.OperationalError as error:
            # Switching a new file to WAL fails at once, without waiting, if another does it too.
            if "locked" not in str(error) or time.monotonic() > deadline:
                raise
            time.sleep(0.05)


def _prepared(file: Path) -> Database:
    if file.exists():
        with closing(Database(file, read_only=True, newest=latest(TEAM))) as peek:
            tables = {row[0] for row in peek.query("SELECT name FROM sqlite_master")}
        if tables and "team_keys" not in tables:
            raise ForecallError(
                f"{paths.shown(file)} is not a team's database; it was left untouched",
                "give `kb serve` a file of its own",
            )
    db = Database(file, newest=latest(TEAM))
    try:
        db.migrate(TEAM)
        # Members delete what the server has acknowledged, so it must survive a power cut too.
        db.query("PRAGMA synchronous = FULL")
    except sqlite3.Error:
        db.close()
        raise
    return db
