"""Opening the daemon's database, and setting a damaged one aside."""

import os
import sqlite3
import time

from forecalld import log, paths
from forecalld.errors import ForecallError, reason
from forecalld.storage import migrations
from forecalld.storage.database import Database, is_corrupt


def open_database() -> Database:
    try:
        try:
            return _open()
        except sqlite3.DatabaseError as error:
            if not is_corrupt(error):
                raise
        set_aside()
        return _open()
    except (sqlite3.Error, OSError) as error:
        cause = reason(error) if isinstance(error, OSError) else error
        raise ForecallError(
            f"cannot open {paths.shown(paths.database_file())}: {cause}",
            "check that the disk has room and that the folder is writable",
        ) from None


def set_aside() -> None:
    """Keeps the damaged files, under a name that no later damage will take."""
    file = paths.database_file()
    aside = f"{file}.corrupt-{time.strftime('%Y%m%dT%H%M%S')}-{os.urandom(2).hex()}"
    for suffix in ("-wal", "-shm", ""):
        if os.path.exists(f"{file}{suffix}"):
            os.rename(f"{file}{suffix}", aside + suffix)
    log.note(f"the database was damaged, and is now {aside}")


def check(db: Database) -> None:
    """Reads every page, on a connection of its own so that hooks are not held up."""
    reader = Database(db.file, read_only=True)
    try:
        db.damaged |= reader.query("PRAGMA quick_check(1)") != [("ok",)]
    except sqlite3.DatabaseError as error:
        db.damaged |= is_corrupt(error)
    finally:
        reader.close()


def _open() -> Database:
    db = Database(paths.database_file())
    try:
        db.migrate(migrations.DAEMON)
        # The tables that the daemon reads before it can answer.
        for table in ("notes", "counters", "queue_size"):
            db.query(f"SELECT * FROM {table}")
    except sqlite3.Error:
        db.close()
        raise
    return db
