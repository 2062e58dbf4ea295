"""What `server.py` does, for connections that no selector can wait on: a thread reads each."""

import threading
import time
from collections.abc import Callable
from contextlib import closing, suppress
from functools import partial
from queue import Empty, SimpleQueue
from typing import Protocol

from forecalld.daemon.frames import BadFrame, Frame, parse_frame
from forecalld.daemon.server import (
    CHUNK_BYTES,
    FRAME_SECONDS,
    MAX_ACCEPTED_AT_ONCE,
    MAX_CONNECTIONS,
    Delivery,
)
from forecalld.log import border
from hook.frame import pack_answer

RETRY_SECONDS = 0.01


class Connection(Protocol):
    def settimeout(self, seconds: float, /) -> None: ...

    def recv(self, size: int, /) -> bytes: ...

    def sendall(self, data: bytes, /) -> None: ...

    def close(self) -> None: ...


class Listener(Protocol):
    def accept(self) -> Connection: ...


class PipeServer:
    def __init__(self, listener: Listener, handle: Callable[[list[Delivery]], None]) -> None:
        self._listener, self._handle = listener, handle
        self._whole: SimpleQueue[Delivery] = SimpleQueue()
        self._reading: set[Connection] = set()
        self._places = threading.Semaphore(MAX_CONNECTIONS)
        threading.Thread(target=self._accept, daemon=True).start()

    def poll(self, seconds: float) -> bool:
        """Serves what comes within that time. False if nothing came, and nothing is half-read."""
        whole: list[Delivery] = []
        with suppress(Empty):
            whole.append(self._whole.get(timeout=seconds))
            while len(whole) < MAX_ACCEPTED_AT_ONCE:
                whole.append(self._whole.get_nowait())
        if whole:
            with border("a connection"):
                self._handle(whole)
        return bool(whole or self._reading)

    def _accept(self) -> None:
        while self._places.acquire():
            try:
                connection = self._listener.accept()
            except OSError:
                self._places.release()
                time.sleep(RETRY_SECONDS)
                continue
            self._reading.add(connection)
            threading.Thread(target=self._read, args=[connection], daemon=True).start()

    def _read(self, connection: Connection) -> None:
        try:
            self._whole.put((_frame_from(connection), partial(_reply, connection)))
        except (OSError, BadFrame):
            connection.close()
        finally:
            self._reading.remove(connection)
            self._places.release()


def _frame_from(connection: Connection) -> Frame:
    received, deadline = bytearray(), time.monotonic() + FRAME_SECONDS
    while (whole := parse_frame(received)) is None:
        connection.settimeout(max(0, deadline - time.monotonic()))
        if not (chunk := connection.recv(CHUNK_BYTES)):
            raise BadFrame
        received += chunk
    return whole


def _reply(connection: Connection, answer: bytes | None) -> None:
    with suppress(OSError), closing(connection):
        if answer is not None:
            connection.settimeout(FRAME_SECONDS)
            connection.sendall(pack_answer(answer))
