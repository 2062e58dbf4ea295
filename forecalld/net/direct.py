"""Kept-alive HTTP/1.1 connections to one origin, with no proxy in between.

A KB that takes no batches gets a request for every call, so a request's CPU time matters. h11, the
parser inside httpx, needs a third of what httpx does.
"""

import selectors
import socket
import string
import time
from collections import deque
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from urllib.parse import quote, urlsplit

import h11

from forecalld.config_schema import Network
from forecalld.net import http
from forecalld.net.fetch import MAX_ANSWER_BYTES, Answer, TimedOut, Unreachable, cause_of

CHUNK_BYTES = 1 << 16
MAX_HEADER_BYTES = 100 * 1024
# A router may forget an idle connection without telling either end.
IDLE_SECONDS = 5.0
# The share by which a socket's timeout may differ from the time that is left.
TIMEOUT_SLACK = 0.02


class DirectClient:
    """Safe to share between threads. Connecting, sending and the answer each get `seconds`."""

    def __init__(self, origin: str, network: Network, seconds: float) -> None:
        parts = urlsplit(origin)
        self._origin, self._seconds, self._host = origin, seconds, parts.hostname or ""
        self._tls = http.certificates(origin, network) if parts.scheme == "https" else None
        self._port = parts.port or (443 if self._tls else 80)
        self._headers = {
            "Host": parts.netloc,
            "User-Agent": http.USER_AGENT,
            "Accept": "*/*",
            # A compressed answer could grow far past the limit.
            "Accept-Encoding": "identity",
        }
        self._idle: deque[_Connection] = deque()

    def fetch(self, method: str, path: str, body: bytes, headers: Mapping[str, str]) -> Answer:
        """Any status is an answer. Raises Unreachable when there is none."""
        sent = {**self._headers, **headers}
        if body or method != "GET":
            sent["Content-Length"] = str(len(body))
        connection = None
        try:
            target = quote(path, safe=string.punctuation) or "/"
            request = h11.Request(method=method, target=target, headers=list(sent.items()))
            connection = self._idle_connection() or self._connect()
            return connection.exchange(request, body, self._seconds)
        except (OSError, UnicodeError, h11.ProtocolError) as error:
            is_slow = connection is not None and isinstance(error, TimeoutError)
            raise (TimedOut if is_slow else Unreachable)(
                f"cannot reach {self._origin} ({cause_of(error)})"
            ) from None
        finally:
            if connection and connection.keep_or_close():
                self._idle.append(connection)

    def close(self) -> None:
        while connection := self._idle_connection():
            connection.close()

    def _idle_connection(self) -> "_Connection | None":
        with suppress(IndexError):
            while (connection := self._idle.pop()).is_stale():
                connection.close()
            return connection
        return None

    def _connect(self) -> "_Connection":
        opened = socket.create_connection((self._host, self._port), self._seconds)
        opened.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        if self._tls:
            opened = self._tls.wrap_socket(opened, server_hostname=self._host)
        return _Connection(opened)


class _Connection:
    def __init__(self, opened: socket.socket) -> None:
        self._socket = opened
        self._protocol = h11.Connection(h11.CLIENT, MAX_HEADER_BYTES)
        self._idle_since = 0.0
        self._selector = selectors.DefaultSelector()
        self._selector.register(opened, selectors.EVENT_READ)

    def exchange(self, request: h11.Request, body: bytes, seconds: float) -> Answer:
        parts = (request, h11.Data(body), h11.EndOfMessage())
        message = b"".join([self._protocol.send(part) or b"" for part in parts])
        self._wait_at_most(seconds)
        try:
            self._socket.sendall(message)
        except TimeoutError:
            raise
        except OSError:
            # A server may refuse a request, and hang up, before it has read all of it.
            self._protocol.send_failed()
        deadline = time.monotonic() + seconds
        while not isinstance(head := self._next_event(deadline), h11.Response):
            pass
        got = self._body(deadline)
        return Answer(head.status_code, _Headers(head.headers), got or b"", got is not None)

    def keep_or_close(self) -> bool:
        """True if the last exchange ended cleanly, so that another may follow."""
        protocol = self._protocol
        is_done = protocol.our_state is protocol.their_state is h11.DONE
        if not is_done or protocol.trailing_data[0]:
            self.close()
            return False
        protocol.start_next_cycle()
        self._idle_since = time.monotonic()
        return True

    def is_stale(self) -> bool:
        """An idle connection is readable only when the server has hung up."""
        return time.monotonic() - self._idle_since > IDLE_SECONDS or bool(self._selector.select(0))

    def close(self) -> None:
        self._selector.close()
        self._socket.close()

    def _body(self, deadline: float) -> bytes | None:
        """None if it came too slowly, was too large or was cut off."""
        received = bytearray()
        try:
            while isinstance(event := self._next_event(deadline), h11.Data):
                received += event.data
                if len(received) > MAX_ANSWER_BYTES:
                    return None
        except (OSError, h11.ProtocolError):
            return None
        return bytes(received)

    def _next_event(self, deadline: float) -> object:
        while (event := self._protocol.next_event()) is h11.NEED_DATA:
            if (left := deadline - time.monotonic()) <= 0:
                raise TimeoutError
            self._wait_at_most(left)
            self._protocol.receive_data(self._socket.recv(CHUNK_BYTES))
        return event

    def _wait_at_most(self, seconds: float) -> None:
        """Each change is a system call, for which the thread must queue for Python's lock again."""
        if abs((self._socket.gettimeout() or 0) - seconds) > seconds * TIMEOUT_SLACK:
            self._socket.settimeout(seconds)


class _Headers(Mapping[str, str]):
    """By name in any case. The values of a repeated header are joined, as HTTP defines."""

    def __init__(self, received: Iterable[tuple[bytes, bytes]]) -> None:
        self._values: dict[str, list[str]] = {}
        for name, value in received:
            self._values.setdefault(name.decode(), []).append(value.decode("latin-1"))

    def __getitem__(self, name: str) -> str:
        return ", ".join(self._values[name.lower()])

    def __iter__(self) -> Iterator[str]:
        return iter(self._values)

    def __len__(self) -> int:
        return len(self._values)
