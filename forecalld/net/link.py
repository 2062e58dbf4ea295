"""Kept-alive connections to one remote KB, with a limit on each answer's time and size."""

import threading
import time
from collections.abc import Mapping
from typing import TYPE_CHECKING

from forecalld.config_schema import Network
from forecalld.net import http
from forecalld.net.fetch import Answer, fetch

if TYPE_CHECKING:
    from forecalld.net.direct import DirectClient

ANSWER_SECONDS = 5.0
FEATURES_HEADER = "Forecall-Features"
CEILING_HEADER = "Forecall-Max-Send"


class Link:
    def __init__(self, origin: str, key: str, network: Network) -> None:
        self.origin = origin
        # What the server last said it offers beyond `/sensor`. Nothing else may be tried.
        self.features: frozenset[str] = frozenset()
        # The highest send level that the server last said it takes. None until it has answered.
        self.ceiling: str | None = None
        self._headers = {
            "Authorization": f"Bearer {key}",
            "Content-Type": "application/json",
        }
        self._client = _client_for(origin, network)

    def post(self, path: str, body: bytes, headers: Mapping[str, str] | None = None) -> Answer:
        return self.request("POST", path, body, headers)

    def request(
        self, method: str, path: str, body: bytes = b"", headers: Mapping[str, str] | None = None
    ) -> Answer:
        """Any status is an answer. Raises Unreachable when there is none."""
        answer = self._client.fetch(method, path, body, {**self._headers, **(headers or {})})
        if 200 <= answer.status < 300:
            offered = answer.headers.get(FEATURES_HEADER, "")
            self.features = frozenset(offered.replace(",", " ").split())
            self.ceiling = answer.headers.get(CEILING_HEADER, "")
        return answer

    def cut_off_overdue(self) -> None:
        """For another thread to call: httpx would wait for ever on headers that drip."""
        if isinstance(self._client, _HttpxClient):
            self._client.cut_off_overdue()

    def close(self) -> None:
        self._client.close()


def _client_for(origin: str, network: Network) -> "DirectClient | _HttpxClient":
    """A proxy, and a host name that has to be encoded, are left to httpx."""
    if http.proxy_for(origin, network) or not origin.isascii():
        return _HttpxClient(origin, network)
    from forecalld.net.direct import DirectClient

    return DirectClient(origin, network, ANSWER_SECONDS)


class _HttpxClient:
    def __init__(self, origin: str, network: Network) -> None:
        self._origin, self._network = origin, network
        self._deadlines: dict[int, float] = {}
        self._client = http.http_client(origin, network, ANSWER_SECONDS)

    def fetch(self, method: str, path: str, body: bytes, headers: Mapping[str, str]) -> Answer:
        self._deadlines[threading.get_ident()] = time.monotonic() + ANSWER_SECONDS
        try:
            return fetch(self._client, method, self._origin + path, body, headers, ANSWER_SECONDS)
        finally:
            del self._deadlines[threading.get_ident()]

    def cut_off_overdue(self) -> None:
        if min(self._deadlines.copy().values(), default=float("inf")) < time.monotonic() - 1:
            stuck = self._client
            self._client = http.http_client(self._origin, self._network, ANSWER_SECONDS)
            stuck.close()

    def close(self) -> None:
        self._client.close()
