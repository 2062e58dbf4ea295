"""Hands a client's event to the daemon and prints its answer. It never fails, and never lingers.

This runs on every tool call, under `python -I -S`. Importing `json`, `socket` or `re` would
double its cost, so it forwards bytes with built-in modules and the daemon does the rest.
"""

import sys
import time

from hook import frame

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

DEADLINE_SECONDS = 1.9
HURRIED_SECONDS = 0.05
HURRY_FOR_SECONDS = 60
STDIN_SECONDS = 1.0
# On Windows a try costs more, and a burst of hooks would hold up the daemon that they wait for.
RETRY_SECONDS = 0.02 if sys.platform == "win32" else 0.004
RESPAWN_SECONDS = 0.25
CHUNK_BYTES = 1 << 16

# What differs between systems is in `windows.py` and, for POSIX, in `spawn.py`. The two POSIX
# operations of every call stand here, since their module would be one more file to load.
if sys.platform == "win32":
    import os

    from hook.windows import Pipe as Connection
    from hook.windows import connect as _connect
    from hook.windows import run_for as _run_for
else:
    import _signal  # type: ignore[import-not-found]
    import posix as os
    from _socket import AF_UNIX
    from _socket import socket as Connection

    def _connect(state: str, seconds: float) -> Connection:
        connection = Connection(AF_UNIX)
        connection.settimeout(seconds)
        # A relative name keeps the address short, however long HOME is.
        os.chdir(state)
        connection.connect(frame.SOCKET)
        return connection

    def _run_for(seconds: float, work: "Callable[[], None]") -> None:
        _signal.signal(_signal.SIGALRM, _time_is_up)
        try:
            _signal.setitimer(_signal.ITIMER_REAL, seconds)
            work()
            _signal.setitimer(_signal.ITIMER_REAL, 0)
        except TimeoutError:
            pass

    def _time_is_up(*_: object) -> None:
        raise TimeoutError


def main(state: str, options: list[str]) -> None:
    """Ends the process with status 0, whatever happens."""
    try:
        deadline = time.monotonic() + DEADLINE_SECONDS
        message = _message(options)
        os.chdir(state)
        answer = _deliver_or_mark(state, message, deadline) if message else b""
        while answer:
            answer = answer[os.write(1, answer) :]
    finally:
        os._exit(0)


def deliver(state: str, message: bytes, deadline: float) -> bytes | None:
    """For a process that lives on: the daemon's answer to a frame, or None at the deadline.

    The deadline is by `time.monotonic`. On POSIX, the state folder becomes the working directory.
    """
    courier = _Courier(state, message)
    try:
        return courier.wait(deadline)
    finally:
        courier.close()


def _message(options: list[str]) -> bytes:
    sensor = "--sensor" in options
    hint = "--hint" in options or not sensor
    flags = (frame.SENSOR if sensor else "") + (frame.HINT if hint else "")
    event = _read_event()
    if event is None:
        flags, event = flags + frame.TOO_LARGE, b""
    elif not event:
        return b""
    return frame.header(frame.EVENT, flags, os.urandom(12).hex(), len(event)) + event


def _read_event() -> bytes | None:
    """None for one that is too large. Some clients never close stdin, hence the time limit."""
    chunks: list[bytes] = []
    size = 0

    def read() -> None:
        nonlocal size
        while chunk := os.read(0, CHUNK_BYTES):
            size += len(chunk)
            if size <= frame.MAX_PAYLOAD_BYTES:
                chunks.append(chunk)

    _run_for(STDIN_SECONDS, read)
    return b"".join(chunks) if size <= frame.MAX_PAYLOAD_BYTES else None


def _deliver_or_mark(state: str, message: bytes, deadline: float) -> bytes:
    """Sends until acknowledged. The frame's nonce lets the daemon know a repeat."""
    courier = _Courier(state, message)
    answer = courier.wait(time.monotonic() + HURRIED_SECONDS)
    if answer is None:
        from hook import marker

        if marker.is_fresh(HURRY_FOR_SECONDS) or not marker.can_write():
            return b""
        answer = courier.wait(deadline)
        if answer is None:
            marker.write()
            return b""
    try:  # noqa: SIM105 (contextlib is not built in)
        os.replace(frame.GAVE_UP, frame.LAST_GAVE_UP)
    except OSError:
        pass
    return answer


class _Courier:
    """One message on its way. A wait that runs out can be taken up again where it stopped."""

    def __init__(self, state: str, message: bytes) -> None:
        self._state = state
        self._message = message
        self._connection: Connection | None = None
        self._unsent = memoryview(b"")
        self._received = b""
        self._next_spawn = 0.0

    def wait(self, deadline: float) -> bytes | None:
        """The daemon's answer, or None at the deadline. It starts a daemon if there is none."""
        while (left := deadline - time.monotonic()) > 0:
            try:
                self._step(left)
            except TimeoutError:
                return None
            except OSError:
                self._start_over()
            if (answer := frame.unpack_answer(self._received)) is not None:
                return answer
        return None

    def close(self) -> None:
        if self._connection is not None:
            self._connection.close()
        self._connection, self._received = None, b""

    def _step(self, seconds: float) -> None:
        if self._connection is None:
            self._connection = _connect(self._state, seconds)
            self._unsent = memoryview(self._message)
        self._connection.settimeout(seconds)
        if self._unsent:
            self._unsent = self._unsent[self._connection.send(self._unsent) :]
        elif chunk := self._connection.recv(CHUNK_BYTES):
            self._received += chunk
        else:
            raise ConnectionResetError

    def _start_over(self) -> None:
        if sys.platform == "win32":
            from hook.windows import start_daemon
        else:
            from hook.spawn import start_daemon

        self.close()
        if time.monotonic() >= self._next_spawn and start_daemon(self._state):
            self._next_spawn = time.monotonic() + RESPAWN_SECONDS
        time.sleep(RETRY_SECONDS)
