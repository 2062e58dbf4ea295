"""Kept-alive connections to one remote KB, with a limit on each answer's time and size."""

import threading
import time
from collections.abc import Mapping

from forecalld.config_schema import Network
from forecalld.net import http
from forecalld.net.fetch import Answer, fetch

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
        self._network = network
        self._headers = {
            "Authorization": f"Bearer {key}",
            "Content-Type": "application/json",
        }
        self._deadlines: dict[int, float] = {}
        self._client = http.http_client(origin, network, ANSWER_SECONDS)

    def post(self, path: str, body: bytes, headers: Mapping[str, str] | None = None) -> Answer:
        return self.request("POST", path, body, headers)

    def request(
        self, method: str, path: str, body: bytes = b"", headers: Mapping[str, str] | None = None
    ) -> Answer:
        """Any status is an answer. Raises Unreachable when there is none."""
        self._deadlines[threading.get_ident()] = time.monotonic() + ANSWER_SECONDS
        sent = {**self._headers, **(headers or {})}
        try:
            answer = fetch(self._client, method, self.origin + path, body, sent, ANSWER_SECONDS)
        finally:
            del self._deadlines[threading.get_ident()]
        if 200 <= answer.status < 300:
            offered = answer.headers.get(FEATURES_HEADER, "")
            self.features = frozenset(offered.replace(",", " ").split())
            self.ceiling = answer.headers.get(CEILING_HEADER, "")
        return answer

    def cut_off_overdue(self) -> None:
        """For another thread to call: httpx would wait for ever on headers that drip."""
        if min(self._deadlines.copy().values(), default=float("inf")) < time.monotonic() - 1:
            stuck = self._client
            self._client = http.http_client(self.origin, self._network, ANSWER_SECONDS)
            stuck.close()

    def close(self) -> None:
        self._client.close()
