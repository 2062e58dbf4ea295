"""A line of JSON for each request, and Prometheus metrics. Neither holds what a request carried."""

import json
import sqlite3
import sys
import time
from collections.abc import Collection, Iterator
from contextlib import suppress
from datetime import UTC, datetime
from http import HTTPMethod

from prometheus_client import (
    CollectorRegistry,
    Counter,
    Histogram,
    Metric,
    ProcessCollector,
    generate_latest,
)
from prometheus_client.core import GaugeMetricFamily
from prometheus_client.registry import Collector
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from forecalld.kb.store import records
from forecalld.storage.database import Sql
from forecalld.team import keys, review
from forecalld.team.auth import KEY

# What nginx logs for a client that left before the answer.
CLIENT_LEFT = 499


class Monitor:
    """Stands before the whole server, so that it sees refusals too."""

    def __init__(self, app: ASGIApp, db: Sql, routes: Collection[str]) -> None:
        self._app, self._routes = app, routes
        self._registry = registry = CollectorRegistry()
        self._requests = Counter(
            "forecall_requests",
            "Requests answered.",
            ("route", "method", "status"),
            registry=registry,
        )
        self._seconds = Histogram(
            "forecall_request_duration_seconds", "Time to answer.", ("route",), registry=registry
        )
        self.observations = Counter(
            "forecall_observations", "Calls that members sent.", ("status",), registry=registry
        )
        ProcessCollector(registry=registry)
        registry.register(_Contents(db))

    def metrics(self) -> bytes:
        return generate_latest(self._registry)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        began, status, size = time.monotonic(), CLIENT_LEFT, 0

        async def answer(message: Message) -> None:
            nonlocal status, size
            status = message.get("status", status)
            size += len(message.get("body", b""))
            await send(message)

        try:
            await self._app(scope, receive, answer)
        finally:
            self._note(scope, status, size, time.monotonic() - began)

    def _note(self, scope: Scope, status: int, size: int, seconds: float) -> None:
        # A path or a method that we do not know is the sender's own text, and may hold anything.
        route = scope["path"] if scope["path"] in self._routes else "other"
        method = scope["method"] if scope["method"] in HTTPMethod.__members__ else "other"
        self._requests.labels(route, method, status).inc()
        self._seconds.labels(route).observe(seconds)
        line = {
            "time": datetime.now(UTC).isoformat(timespec="milliseconds"),
            "method": method,
            "path": route,
            "status": status,
            "duration_ms": round(seconds * 1000, 1),
            "bytes": size,
            "key": scope[KEY].name if KEY in scope else None,
            "client": (scope.get("client") or [None])[0],
        }
        # A full disk or a closed pipe must not stop the team's KB.
        with suppress(OSError):
            print(json.dumps(line), file=sys.stderr, flush=True)


class _Contents(Collector):
    """Read from the database at each scrape, so every server gives the same figures."""

    def __init__(self, db: Sql) -> None:
        self._db = db

    def collect(self) -> Iterator[Metric]:
        db, now = self._db, time.time()
        with suppress(ConnectionError, sqlite3.OperationalError):
            usable = sum(key.state(now) == "active" for key in keys.listed(db))
            yield GaugeMetricFamily("forecall_active_keys", "Keys that can be used.", usable)
            yield GaugeMetricFamily("forecall_records", "Records in the KB.", records.count(db))
            waiting = len(review.waiting(db))
            yield GaugeMetricFamily("forecall_pending", "Items that wait for review.", waiting)
