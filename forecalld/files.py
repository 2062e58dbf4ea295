"""Looking at a file, and writing one so that a reader, or a crash, never sees half of it."""

import errno
import json
import os
import sys
import time
from pathlib import Path
from typing import NamedTuple

from forecalld import paths
from forecalld.errors import ForecallError, reason

# Some file systems keep times to 2 s, so a second write that soon can leave them unchanged.
SETTLED_NANOSECONDS = 2_100_000_000
# Differs once a file has been changed or replaced; None while it is missing.
Stamp = tuple[int, int, int, int] | None


class FileState(NamedTuple):
    inode: int = 0
    mode: int = 0
    size: int = 0
    modified: int = 0
    changed: int = 0
    settled: bool = True

    @property
    def stamp(self) -> Stamp:
        return None if self == MISSING else (self.inode, self.size, self.modified, self.changed)

    def vouches_for(self, earlier: "FileState | None") -> bool:
        """Whether what was read in the earlier state is surely still there."""
        return self.settled and self == earlier


MISSING = FileState()


def state_of(path: Path | str) -> FileState:
    try:
        seen = os.stat(path)
    except (OSError, ValueError):
        return MISSING
    changed = _changed_at(seen)
    settled = abs(time.time_ns() - changed) > SETTLED_NANOSECONDS
    return FileState(seen.st_ino, seen.st_mode, seen.st_size, seen.st_mtime_ns, changed, settled)


def stamp(path: Path | str) -> Stamp:
    """The stamp of `state_of`, made directly, since the daemon takes ten for each event."""
    try:
        seen = os.stat(path)
    except (OSError, ValueError):
        return None
    return seen.st_ino, seen.st_size, seen.st_mtime_ns, _changed_at(seen)


def _changed_at(seen: os.stat_result) -> int:
    # On Windows, `st_ctime` is when the file was made.
    return seen.st_mtime_ns if sys.platform == "win32" else seen.st_ctime_ns


def json_in(file: Path) -> object:
    """None unless it is a regular file that can be read as JSON."""
    try:
        return json.loads(file.read_bytes()) if file.is_file() else None
    except (OSError, ValueError, RecursionError):
        return None


def write_atomically(path: Path, content: bytes, mode: int | None = None) -> None:
    """Replaces the file behind any symlink, keeping its owner and, by default, its mode."""
    from forecalld.system import system

    target = Path(os.path.realpath(path))
    old = target.stat() if target.exists() else None
    if mode is None and old is not None:
        mode = old.st_mode & 0o7777
    draft = target.with_name(f".forecall-{os.urandom(6).hex()}.tmp")
    flags = os.O_WRONLY | os.O_CREAT | os.O_EXCL | getattr(os, "O_BINARY", 0)
    try:
        with open(os.open(draft, flags, 0o666 if mode is None else 0o600), "wb") as file:
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        if old is not None:
            system.copy_access(str(target), str(draft))
        if mode is not None:
            draft.chmod(mode)
        system.despite_readers(lambda: draft.replace(target))
    finally:
        draft.unlink(missing_ok=True)


def drafts_beside(path: Path) -> list[Path]:
    """What `write_atomically` leaves in a file's folder when it is killed."""
    return list(Path(os.path.realpath(path)).parent.glob(".forecall-*.tmp"))


def is_disk_full(error: OSError) -> bool:
    return error.errno in (errno.ENOSPC, errno.EDQUOT)


def save(file: Path, content: bytes, mode: int | None = None) -> None:
    """Writes a command's output. A pipe or a device is written to, never replaced."""
    try:
        if file.exists() and not file.is_file():
            file.write_bytes(content)
        else:
            write_atomically(file, content, mode)
    except OSError as error:
        raise ForecallError(
            f"cannot write {paths.shown(file)}: {reason(error)}",
            "name a file in a folder that you can write to",
        ) from None
