"""The log file. It names what went wrong and where, and never quotes a payload."""

import os
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from forecalld import paths

MAX_LOG_BYTES = 1_000_000
BUG_MARK = "BUG"


def note(message: str) -> None:
    """Appends a line. A log that cannot be written is no reason to fail."""
    file = paths.log_file()
    with suppress(OSError):
        if file.exists() and file.stat().st_size > MAX_LOG_BYTES:
            file.replace(file.with_suffix(".log.old"))
        with open(os.open(file, os.O_WRONLY | os.O_APPEND | os.O_CREAT, 0o600), "wb") as log:
            line = f"{time.strftime('%Y-%m-%dT%H:%M:%S%z')} {message}\n"
            log.write(line.encode(errors="backslashreplace"))


def note_bug(place: str, error: BaseException) -> None:
    """Logs the error's type and stack. Its text is left out, since it may quote a secret."""
    import traceback

    frames = traceback.extract_tb(error.__traceback__)[-20:]
    stack = "".join(f"\n  {frame.filename}:{frame.lineno} in {frame.name}" for frame in frames)
    note(f"{BUG_MARK} in {place}: {type(error).__name__}{stack}")


@contextmanager
def border(place: str) -> Iterator[None]:
    """Keeps a bug in one unit of work from ending the rest. The tests fail on any that it logs."""
    try:
        yield
    except Exception as error:  # noqa: BLE001
        note_bug(place, error)
