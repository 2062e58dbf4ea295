"""The socket: reads whole frames from many clients at once, and hands them to a handler."""

import selectors
import signal
import socket
import time
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import NamedTuple

from forecalld.daemon.frames import BadFrame, Frame, parse_frame
from forecalld.log import border
from hook.frame import pack_answer

CHUNK_BYTES = 1 << 16
# Under macOS's usual limit of 256 open files. More wait in the listener's backlog.
MAX_CONNECTIONS = 128
FRAME_SECONDS = 5.0
# Frames that are waiting share a commit. With more, a hurried hook would give up on its answer.
MAX_ACCEPTED_AT_ONCE = 16
# Called once, from any thread. None hangs up unacknowledged, so that a hook tries again.
Reply = Callable[[bytes | None], None]
Delivery = tuple[Frame, Reply]


class _Incoming(NamedTuple):
    received: bytearray
    deadline: float


class Server:
    def __init__(self, listener: socket.socket, handle: Callable[[list[Delivery]], None]) -> None:
        self._listener, self._handle = listener, handle
        self._incoming: dict[socket.socket, _Incoming] = {}
        # Asking the selector about a socket that it lacks costs an exception and two system calls.
        self._registered: set[socket.socket] = set()
        self._whole: list[Delivery] = []
        self._selector = selectors.DefaultSelector()
        # Lets a signal end the wait at once.
        self._signals, self._signal_writer = socket.socketpair()
        for end in (listener, self._signals, self._signal_writer):
            end.setblocking(False)
        signal.set_wakeup_fd(self._signal_writer.fileno())
        for end in (listener, self._signals):
            self._selector.register(end, selectors.EVENT_READ)

    def poll(self, seconds: float) -> bool:
        """Serves what comes within that time. False if nothing came, and nothing is half-read."""
        ready = self._selector.select(seconds)
        for key, _ in ready:
            if key.fileobj is self._listener:
                self._accept_waiting()
            elif key.fileobj is self._signals:
                self._signals.recv(CHUNK_BYTES)
            elif isinstance(key.fileobj, socket.socket) and key.fileobj in self._incoming:
                self._read(key.fileobj)
        now = time.monotonic()
        for stalled in [one for one, state in self._incoming.items() if state.deadline < now]:
            self._forget(stalled).close()
        whole, self._whole = self._whole, []
        if whole:
            with border("a connection"):
                self._handle(whole)
        return bool(ready or self._incoming)

    def _accept_waiting(self) -> None:
        for _ in range(MAX_ACCEPTED_AT_ONCE):
            try:
                connection, _address = self._listener.accept()
            except OSError:
                return
            self._admit(connection)

    def _admit(self, connection: socket.socket) -> None:
        if len(self._incoming) >= MAX_CONNECTIONS:
            # The longest waiter has most likely stalled; a live hook simply sends again.
            self._forget(next(iter(self._incoming))).close()
        connection.setblocking(False)
        self._incoming[connection] = _Incoming(bytearray(), time.monotonic() + FRAME_SECONDS)
        # The frame is usually there already, which spares a turn of the selector.
        if not self._read(connection):
            self._selector.register(connection, selectors.EVENT_READ)
            self._registered.add(connection)

    def _read(self, connection: socket.socket) -> bool:
        """True once the connection needs no more reading."""
        received = self._incoming[connection].received
        try:
            while (whole := parse_frame(received)) is None:
                if not (chunk := connection.recv(CHUNK_BYTES)):
                    raise BadFrame
                received += chunk
        except BlockingIOError:
            return False
        except (OSError, BadFrame):
            self._forget(connection).close()
            return True
        self._forget(connection)
        self._whole.append((whole, partial(_reply, connection)))
        return True

    def _forget(self, connection: socket.socket) -> socket.socket:
        del self._incoming[connection]
        if connection in self._registered:
            self._registered.remove(connection)
            self._selector.unregister(connection)
        return connection


def _reply(connection: socket.socket, answer: bytes | None) -> None:
    with suppress(OSError), connection:
        if answer is not None:
            connection.settimeout(FRAME_SECONDS)
            connection.sendall(pack_answer(answer))
