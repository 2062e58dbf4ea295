"""Kept-alive connections to one remote KB, with a limit on each answer's time and size."""

import json
import time
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from forecalld import __version__, remote
from forecalld.config_schema import Network
from forecalld.errors import ForecallError

ANSWER_SECONDS = 5.0
MAX_ANSWER_BYTES = 4 * 1024 * 1024
FEATURES_HEADER = "Forecall-Features"


class Unreachable(ForecallError):
    """No whole answer came."""


@dataclass(frozen=True)
class Answer:
    status: int
    headers: Mapping[str, str]
    body: bytes

    def json(self) -> Any:
        """None when the body is not JSON."""
        try:
            return json.loads(self.body)
        except (ValueError, RecursionError):
            return None


class Link:
    def __init__(self, origin: str, key: str, network: Network, features: frozenset[str]) -> None:
        self.origin = origin
        # What the server last said it offers beyond `/sensor`. Nothing else may be tried.
        self.features = features
        self._client = remote.http_client(origin, network, ANSWER_SECONDS)
        self._client.headers.update(
            {
                "Authorization": f"Bearer {key}",
                "Content-Type": "application/json",
                "Accept-Encoding": "identity",
                "User-Agent": f"forecall/{__version__}",
            }
        )

    def post(self, path: str, body: bytes, headers: Mapping[str, str] | None = None) -> Answer:
        return self.request("POST", path, body, headers)

    def request(
        self, method: str, path: str, body: bytes = b"", headers: Mapping[str, str] | None = None
    ) -> Answer:
        """Any status is an answer. Raises Unreachable when there is none."""
        import httpx

        deadline = time.monotonic() + ANSWER_SECONDS
        received = bytearray()
        try:
            with self._client.stream(
                method, self.origin + path, content=body, headers=headers
            ) as response:
                # httpx times each read, so only this stops an answer that drips.
                for chunk in response.iter_raw():
                    received += chunk
                    if len(received) > MAX_ANSWER_BYTES or time.monotonic() > deadline:
                        raise Unreachable(f"{self.origin} answered too slowly or too much")
        except (httpx.HTTPError, httpx.InvalidURL, UnicodeError) as error:
            raise Unreachable(f"cannot reach {self.origin} ({_cause(error)})") from None
        if response.is_success:
            offered = response.headers.get(FEATURES_HEADER, "")
            self.features = frozenset(offered.replace(",", " ").split())
        return Answer(response.status_code, response.headers, bytes(received))

    def close(self) -> None:
        self._client.close()


def _cause(error: BaseException) -> str:
    """The system's own words where there are any. httpx's may quote a header."""
    inner: BaseException | None = error
    while inner is not None:
        if isinstance(inner, OSError) and inner.strerror:
            return inner.strerror
        inner = inner.__cause__ or inner.__context__
    return type(error).__name__
