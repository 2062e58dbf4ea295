"""Looking at a file, and writing one so that a reader, or a crash, never sees half of it."""

import json
import os
from contextlib import suppress
from pathlib import Path

from forecalld import paths
from forecalld.errors import ForecallError, reason

Stamp = tuple[int, int, int, int] | None


def stamp(path: Path | str) -> Stamp:
    """Differs once the file has been changed or replaced; None while it is missing."""
    try:
        found = os.stat(path)
    except (OSError, ValueError):
        return None
    return found.st_ino, found.st_size, found.st_mtime_ns, found.st_ctime_ns


def json_in(file: Path) -> object:
    """None unless it is a regular file that can be read as JSON."""
    try:
        return json.loads(file.read_bytes()) if file.is_file() else None
    except (OSError, ValueError, RecursionError):
        return None


def write_atomically(path: Path, content: bytes, mode: int | None = None) -> None:
    """Replaces the file behind any symlink, keeping its owner and, by default, its mode."""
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
        if old is not None and hasattr(os, "chown"):
            with suppress(PermissionError):
                os.chown(draft, old.st_uid, old.st_gid)
        if mode is not None:
            draft.chmod(mode)
        draft.replace(target)
    finally:
        draft.unlink(missing_ok=True)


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
