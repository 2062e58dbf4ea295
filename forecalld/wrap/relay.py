"""Copies the three streams, each on a thread, since Windows cannot wait on several pipes."""

import os
import select
import threading
import time
from collections.abc import Callable

from forecalld.wrap.lines import Lines
from forecalld.wrap.process import Server
from forecalld.wrap.traffic import Traffic

CHUNK_BYTES = 1 << 16
# A process that the server detached may hold its pipes open for ever.
QUIET_SECONDS = 0.2
STDERR_SECONDS = 1.0
POLL_SECONDS = 0.02

# Given each chunk, and b"" at the end. It passes on what it wants to.
Taker = Callable[[bytes], None]


def run(server: Server, traffic: Traffic) -> None:
    """Returns once the server has ended, and all that it wrote is passed on."""

    def from_stderr(chunk: bytes) -> None:
        traffic.last_words.add(chunk)
        _write(2, chunk)

    requests = Lines(lambda data: _write(server.stdin, data), traffic.from_client)
    responses = Lines(lambda data: _write(1, data), traffic.from_server, traffic.may_edit)
    client = _Pump(0, requests.take, server.stdin)
    output = _Pump(server.stdout, responses.take, 1)
    errors = _Pump(server.stderr, from_stderr, 2)
    traffic.begin()
    status = server.wait()
    server.end_children()
    output.finish()
    errors.finish(STDERR_SECONDS)
    traffic.end(status, was_asked_to=server.was_stopped or (client.has_ended and status == 0))


class _Pump:
    """When either side closes, the other sees just that."""

    def __init__(self, source: int, take: Taker, target: int) -> None:
        self._source, self._take, self._target = source, take, target
        self._is_reading = self.has_ended = False
        self._thread = threading.Thread(target=self._copy, daemon=True)
        self._thread.start()

    def finish(self, seconds: float = float("inf")) -> None:
        """Waits for a slow reader, but not for a source that has no more to say."""
        deadline, quiet = time.monotonic() + seconds, 0.0
        while self._thread.is_alive() and time.monotonic() < deadline:
            self._thread.join(POLL_SECONDS)
            quiet += POLL_SECONDS if self._is_reading else 0
            if quiet > QUIET_SECONDS:
                return

    def _copy(self) -> None:
        try:
            while chunk := self._read():
                self._take(chunk)
            self.has_ended = True
            self._take(b"")
        except OSError:
            pass
        finally:
            _close(self._source)
            _close(self._target)

    def _read(self) -> bytes:
        self._is_reading = True
        try:
            while True:
                try:
                    return os.read(self._source, CHUNK_BYTES)
                except BlockingIOError:
                    select.select([self._source], [], [])
        finally:
            self._is_reading = False


def _write(target: int, data: bytes) -> None:
    rest = memoryview(data)
    while rest:
        try:
            rest = rest[os.write(target, rest) :]
        except BlockingIOError:
            select.select([], [target], [])


def _close(stream: int) -> None:
    """Its number stays taken, or the next file to be opened would pass for a standard stream."""
    null = os.open(os.devnull, os.O_RDWR)
    os.dup2(null, stream, inheritable=False)
    os.close(null)
