"""What is wrong with the daemon and its files, for `status` and `doctor`. It starts nothing."""

import os
import time
from typing import Any

from forecalld import paths
from forecalld.control import daemon_client
from forecalld.errors import ForecallError
from forecalld.storage import counters, database

LOW_DISK_BYTES = 1_000_000
CLOCK_SLACK_SECONDS = 300


def problems() -> list[ForecallError]:
    return problems_given(daemon_client.probe())


def problems_given(alive: dict[str, Any] | None) -> list[ForecallError]:
    """`alive` is what the daemon answered to a probe."""
    found = [*_folder_problems(), *_daemon_problems(alive), *_database_problems()]
    # A daemon that cannot start often says what the database says.
    return [
        one
        for one in found
        if not any(str(one) in str(other) for other in found if other is not one)
    ]


def _folder_problems() -> list[ForecallError]:
    folder = paths.state_folder()
    if not folder.is_dir():
        return []
    name, found = paths.shown(folder), []
    if not os.access(folder, os.W_OK) or not folder.stat().st_mode & 0o200:
        hint = "make it writable (`chmod u+w`), or set FORECALL_HOME to another folder"
        found.append(ForecallError(f"the folder {name} is read-only", hint))
    elif _free_bytes(str(folder)) < LOW_DISK_BYTES:
        found.append(ForecallError(f"the disk that holds {name} is full", "make room on it"))
    for aside in sorted(folder.glob("forecall.db.corrupt-*")):
        if not aside.name.endswith(("-wal", "-shm")):
            message = f"a corrupt database was set aside as {paths.shown(aside)}"
            hint = "salvage it with the sqlite3 shell's `.recover` if you wish, then delete it"
            found.append(ForecallError(message, hint))
    return found


def _free_bytes(folder: str) -> float:
    if not hasattr(os, "statvfs"):
        return float("inf")
    disk = os.statvfs(folder)
    return disk.f_bavail * disk.f_frsize if disk.f_blocks else float("inf")


def _daemon_problems(alive: dict[str, Any] | None) -> list[ForecallError]:
    if alive:
        return [ForecallError(one["message"], one["hint"]) for one in alive["problems"]]
    if daemon_client.holder_pid():
        return [daemon_client.unresponsive()]
    return [error] if (error := daemon_client.start_error()) else []


def _database_problems() -> list[ForecallError]:
    try:
        with database.reading() as db:
            last = counters.read_note(db, counters.LAST_EVENT) if db else None
    except ForecallError as error:
        return [error]
    if last and last["at"] > time.time() + CLOCK_SLACK_SECONDS:
        message = "the clock has jumped back: the last event lies in the future"
        return [ForecallError(message, "check this machine's date; recording is not affected")]
    return []
