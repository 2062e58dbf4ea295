"""The mark that a hook leaves on giving up, so that the next ones do not wait as long.

Names are relative to the state folder, which is the hook's working directory.
"""

import posix
import time

from hook import frame


def is_fresh(seconds: float) -> bool:
    try:
        # A mark from the future means that the clock was set back, and must expire too.
        return abs(time.time() - posix.stat(frame.GAVE_UP).st_mtime) < seconds
    except OSError:
        return False


def write() -> bool:
    return _write(frame.GAVE_UP)


def can_write() -> bool:
    """Tried under another name: the real mark would hurry hooks that are waiting for a start."""
    trial = f"{frame.GAVE_UP}.{posix.getpid()}"
    written = _write(trial)
    try:
        posix.unlink(trial)
    except OSError:
        return False
    return written


def _write(name: str) -> bool:
    try:
        file = posix.open(name, posix.O_WRONLY | posix.O_CREAT | posix.O_TRUNC, 0o600)
        posix.write(file, b"\n")
        posix.close(file)
    except OSError:
        return False
    return True
