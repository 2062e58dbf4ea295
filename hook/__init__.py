"""Hands a client's event to the daemon and prints its answer. It never fails, and never lingers.

This runs on every tool call, under `python -I -S`. Importing `json`, `socket` or `re` would
double its cost, so it forwards bytes with built-in modules and the daemon does the rest.
"""

import _signal  # type: ignore[import-not-found]
import _socket
import time

from hook import frame

# Importing `hook.frame` runs this file, and must work on Windows too. The few POSIX calls of the
# warm path stay here, since a module of their own would be one more file to load on every call.
try:  # noqa: SIM105 (contextlib is not built in)
    import posix
except ImportError:
    pass

DEADLINE_SECONDS = 1.9
HURRIED_SECONDS = 0.05
HURRY_FOR_SECONDS = 60
STDIN_SECONDS = 1.0
RETRY_SECONDS = 0.004
RESPAWN_SECONDS = 0.25
CHUNK_BYTES = 1 << 16


def main(state: str, options: list[str]) -> None:
    """Ends the process with status 0, whatever happens."""
    try:
        deadline = time.monotonic() + DEADLINE_SECONDS
        message = _message(options)
        # Relative names keep the socket's address short, however long HOME is.
        posix.chdir(state)
        answer = _deliver(state, message, deadline) if message else b""
        while answer:
            answer = answer[posix.write(1, answer) :]
    finally:
        posix._exit(0)


def _message(options: list[str]) -> bytes:
    sensor = "--sensor" in options
    flags = frame.SENSOR * sensor + frame.HINT * ("--hint" in options or not sensor)
    event = _read_event()
    if event is None:
        flags, event = flags + frame.TOO_LARGE, b""
    elif not event:
        return b""
    return frame.header(frame.EVENT, flags, posix.urandom(12).hex(), len(event)) + event


def _time_is_up(*_: object) -> None:
    raise TimeoutError


def _read_event() -> bytes | None:
    """None for one that is too large. Some clients never close stdin, hence the timer."""
    chunks, size = [], 0
    _signal.signal(_signal.SIGALRM, _time_is_up)
    try:
        _signal.setitimer(_signal.ITIMER_REAL, STDIN_SECONDS)
        while chunk := posix.read(0, CHUNK_BYTES):
            size += len(chunk)
            if size <= frame.MAX_PAYLOAD_BYTES:
                chunks.append(chunk)
        _signal.setitimer(_signal.ITIMER_REAL, 0)
    except TimeoutError:
        pass
    return b"".join(chunks) if size <= frame.MAX_PAYLOAD_BYTES else None


def _deliver(state: str, message: bytes, deadline: float) -> bytes:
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
        posix.rename(frame.GAVE_UP, frame.LAST_GAVE_UP)
    except OSError:
        pass
    return answer


class _Courier:
    """One message on its way. A wait that runs out can be taken up again where it stopped."""

    def __init__(self, state: str, message: bytes) -> None:
        self._state = state
        self._message = message
        self._socket: _socket.socket | None = None
        self._unsent = memoryview(b"")
        self._received = b""
        self._next_spawn = 0.0

    def wait(self, deadline: float) -> bytes | None:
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

    def _step(self, seconds: float) -> None:
        if self._socket is None:
            connection = _socket.socket(_socket.AF_UNIX)
            connection.settimeout(seconds)
            connection.connect(frame.SOCKET)
            self._socket, self._unsent = connection, memoryview(self._message)
        self._socket.settimeout(seconds)
        if self._unsent:
            self._unsent = self._unsent[self._socket.send(self._unsent) :]
        elif chunk := self._socket.recv(CHUNK_BYTES):
            self._received += chunk
        else:
            raise ConnectionResetError

    def _start_over(self) -> None:
        from hook.spawn import start_daemon

        self._socket, self._received = None, b""
        if time.monotonic() >= self._next_spawn and start_daemon(self._state):
            self._next_spawn = time.monotonic() + RESPAWN_SECONDS
        time.sleep(RETRY_SECONDS)
