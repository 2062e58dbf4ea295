"""Kept-alive connections to one remote KB, with a limit on each answer's time and size."""

import json
import threading
import time
from collections.abc import Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from forecalld import __version__, remote
from forecalld.config_schema import Network
from forecalld.errors import ForecallError

if TYPE_CHECKING:
    import httpx

ANSWER_SECONDS = 5.0
MAX_ANSWER_BYTES = 4 * 1024 * 1024
FEATURES_HEADER = "Forecall-Features"


class Unreachable(ForecallError):
    """No answer came."""


@dataclass(frozen=True)
class Answer:
    status: int
    headers: Mapping[str, str]
    # Empty when it came too slowly, was too large or was cut off.
    body: bytes

    def json(self) -> Any:
        """None when the body is not JSON."""
        try:
            return json.loads(self.body)
        except (ValueError, RecursionError):
            return None


class Link:
    def __init__(
        self, origin: str, key: str, network: Network, features: frozenset[str] = frozenset()
    ) -> None:
        self.origin = origin
        # What the server last said it offers beyond `/sensor`. Nothing else may be tried.
        self.features = features
        self._network = network
        self._headers = {
            "Authorization": f"Bearer {key}",
            "Content-Type": "application/json",
            "Accept-Encoding": "identity",
            "User-Agent": f"forecall/{__version__}",
        }
        self._deadlines: dict[int, float] = {}
        self._client = remote.http_client(origin, network, ANSWER_SECONDS)

    def post(self, path: str, body: bytes, headers: Mapping[str, str] | None = None) -> Answer:
        return self.request("POST", path, body, headers)

    def request(
        self, method: str, path: str, body: bytes = b"", headers: Mapping[str, str] | None = None
    ) -> Answer:
        """Any status is an answer. Raises Unreachable when there is none."""
        import httpx

        deadline = self._deadlines[threading.get_ident()] = time.monotonic() + ANSWER_SECONDS
        sent = {**self._headers, **(headers or {})}
        try:
            with self._client.stream(method, self.origin + path, content=body, headers=sent) as got:
                answer = Answer(got.status_code, got.headers, _body(got, deadline))
        # RuntimeError is httpx's word for a client that `cut_off_overdue` has just closed.
        except (httpx.HTTPError, httpx.InvalidURL, UnicodeError, RuntimeError) as error:
            raise Unreachable(f"cannot reach {self.origin} ({_cause(error)})") from None
        finally:
            del self._deadlines[threading.get_ident()]
        if got.is_success:
            self.features = frozenset(
                got.headers.get(FEATURES_HEADER, "").replace(",", " ").split()
            )
        return answer

    def cut_off_overdue(self) -> None:
        """For another thread to call: httpx would wait for ever on headers that drip."""
        if min(self._deadlines.copy().values(), default=float("inf")) < time.monotonic() - 1:
            stuck = self._client
            self._client = remote.http_client(self.origin, self._network, ANSWER_SECONDS)
            stuck.close()

    def close(self) -> None:
        self._client.close()


def _body(response: "httpx.Response", deadline: float) -> bytes:
    import httpx

    received = bytearray()
    try:
        # httpx times each read, so only the deadline stops a body that drips.
        for chunk in response.iter_raw():
            received += chunk
            if len(received) > MAX_ANSWER_BYTES or time.monotonic() > deadline:
                return b""
    except httpx.HTTPError:
        return b""
    return bytes(received)


def _cause(error: BaseException) -> str:
    """The system's own words where there are any. httpx's may quote a header."""
    inner: BaseException | None = error
    while inner is not None:
        if isinstance(inner, OSError) and inner.strerror:
            return inner.strerror
        inner = inner.__cause__ or inner.__context__
    return type(error).__name__
