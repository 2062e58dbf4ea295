"""The mark that a hook leaves on giving up, so that the next ones do not wait as long.

Names are relative to the state folder, which is the hook's working directory.
"""

import sys
import time

from hook import frame

if sys.platform == "win32":
    import os
else:
    import posix as os


def is_fresh(seconds: float) -> bool:
    try:
        # A mark from the future means that the clock was set back, and must expire too.
        return abs(time.time() - os.stat(frame.GAVE_UP).st_mtime) < seconds
    except OSError:
        return False


def write() -> bool:
    return _write(frame.GAVE_UP)


def can_write() -> bool:
    """Tried under another name: the real mark would hurry hooks that are waiting for a start."""
    trial = f"{frame.GAVE_UP}.{os.getpid()}"
    written = _write(trial)
    try:
        os.unlink(trial)
    except OSError:
        return False
    return written


def _write(name: str) -> bool:
    try:
        file = os.open(name, os.O_WRONLY | os.O_CREAT | os.O_TRUNC, 0o600)
        os.write(file, b"\n")
        os.close(file)
    except OSError:
        return False
    return True
