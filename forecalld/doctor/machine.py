"""What is wrong with the daemon and its files, for `status` and `doctor`. It starts nothing."""

import os
import shutil
import time
from pathlib import Path
from typing import Any

from forecalld import paths
from forecalld.control import daemon_client
from forecalld.errors import ForecallError
from forecalld.storage import counters, database

LOW_DISK_BYTES = 1_000_000
NETWORK_FILE_SYSTEMS = ("nfs", "nfs4", "cifs", "smb3", "afs", "fuse.sshfs")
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
    elif full := full_disk():
        found.append(full)
    if kind := network_file_system(folder):
        message = f"{name} is on a network file system ({kind}), where SQLite can lose data"
        found.append(ForecallError(message, "set FORECALL_HOME to a folder on a local disk"))
    for aside in sorted(folder.glob("forecall.db.corrupt-*")):
        if not aside.name.endswith(("-wal", "-shm")):
            message = f"a corrupt database was set aside as {paths.shown(aside)}"
            hint = "salvage it with the sqlite3 shell's `.recover` if you wish, then delete it"
            found.append(ForecallError(message, hint))
    return found


def network_file_system(folder: Path, mounts: Path = Path("/proc/self/mounts")) -> str:
    """Its type, if the folder is on one. Only Linux says."""
    try:
        rows = [line.split()[1:3] for line in os.fsdecode(mounts.read_bytes()).splitlines()]
    except OSError:
        return ""
    real = Path(os.path.realpath(folder))
    # Of two mounts at one place, the later hides the earlier.
    kinds = {place.replace("\\040", " "): kind for place, kind in rows}
    nearest = max(filter(real.is_relative_to, kinds), key=len, default="")
    kind = kinds.get(nearest, "")
    return kind if kind in NETWORK_FILE_SYSTEMS else ""


def full_disk() -> ForecallError | None:
    folder = paths.state_folder()
    if not folder.is_dir() or _free_bytes(str(folder)) >= LOW_DISK_BYTES:
        return None
    return ForecallError(f"the disk that holds {paths.shown(folder)} is full", "make room on it")


def _free_bytes(folder: str) -> float:
    disk = shutil.disk_usage(folder)
    return disk.free if disk.total else float("inf")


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
