"""Recognises one call that comes twice, through two hooks, with no id in common."""

import time
from typing import NamedTuple

from forecalld.clients.events.model import Call, Event
from forecalld.recent import Recent
from forecalld.sensor.digests import Digests

REMEMBERED_CALLS = 256


class _Sighting(NamedTuple):
    event_id: str
    at: float
    route: str


class Twins:
    def __init__(self, digests: Digests) -> None:
        self._digests = digests
        self._seen: Recent[str, _Sighting] = Recent(REMEMBERED_CALLS)
        self._first_ids: Recent[str, str] = Recent(REMEMBERED_CALLS)

    def first_id(self, event: Event, call: Call, tool: str, event_id: str) -> str:
        """The id under which this call came first; its own, if it is new."""
        # Cursor tells of one call in two events; Devin sends one event to two hooks.
        route = event.twin_route or event_id
        if not event.twin_seconds or (call.call_id and route == event_id):
            return event_id
        if known := self._first_ids.get(event_id):
            return known
        key = self._digests.passing([event.conversation, tool, call.arguments])
        first, now = self._seen.pop(key), time.monotonic()
        if first and first.route != route and now - first.at < event.twin_seconds:
            self._first_ids[event_id] = first.event_id
            return first.event_id
        self._seen[key] = _Sighting(event_id, now, route)
        return event_id
