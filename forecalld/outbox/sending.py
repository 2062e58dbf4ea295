"""Wires the outbox to the user's settings: what is queued, for where, and whether it may go."""

import threading
import time

from forecalld.config import Config
from forecalld.errors import ForecallError
from forecalld.failure.observation import Observation
from forecalld.json_values import Json
from forecalld.outbox import bodies, ceiling, queue
from forecalld.outbox.destination import Destinations
from forecalld.outbox.revising import Reviser
from forecalld.outbox.shipper import Route, Shipper
from forecalld.privacy import gate
from forecalld.settings import Settings
from forecalld.sharing.sync import Sharing, discard_unsent
from forecalld.storage import counters
from forecalld.storage.database import Database


class Sending:
    def __init__(self, db: Database, settings: Settings) -> None:
        self._db, self._settings = db, settings
        self._destinations = Destinations(counters.read_note(db, counters.DESTINATION) or "")
        self._reviser = Reviser(db)
        self._lock = threading.Lock()
        self._applied: object = None
        self._ticked_under: Config | None = None
        self.shipper = Shipper(db, self._route, Sharing(db, self._capped).sync, self._admit)

    def destination(self, config: Config) -> str:
        """The origin that a call made now is bound for; "" if it goes nowhere."""
        return "" if config.kb.local else self._destinations.current(config).origin

    def destination_of(self, client: str, made_at: float | None, config: Config) -> str:
        if config.kb.local or (made_at and config.had_other_kb(made_at)):
            return ""
        return self._destinations.origin_for(client, config)

    def put(self, observation: Observation, config: Config) -> None:
        """Queues the call, inside the caller's transaction."""
        if observation.destination and (allowed := gate.outgoing_call(observation, config)):
            queue.put(self._db, bodies.as_queued(allowed), observation.destination, observation.at)
            queue.drop_beyond(self._db, config.queue.max_megabytes * 1e6)
            self.shipper.event_queued()
        elif not config.kb.local:
            counters.count_drop(
                self._db, "other_kb" if self.destination(config) else "no_destination"
            )

    def tick(self) -> None:
        config, has_queue = self._settings.current(), queue.waiting(self._db) > 0
        if config is None:
            return
        if config is not self._ticked_under:
            self._ticked_under = config
            self.shipper.sync_soon()
        if has_queue or not config.kb.local:
            self.shipper.tick(has_queue)
        if has_queue:
            self._expire(config, time.time())

    def _expire(self, config: Config, now: float) -> None:
        """Only while nothing is being delivered: after a jump of the clock, all looks old."""
        if self.shipper.failing or not config.sending(now):
            queue.drop_older(self._db, now - config.queue.max_days * 86400)

    def flush(self, params: Json) -> Json:
        finished = self.shipper.flush(params["seconds"])
        return {"finished": finished, "key_refused": self.shipper.key_refused}

    def discard(self, _: Json) -> int:
        discarded = queue.drop_all(self._db)
        discard_unsent(self._db)
        counters.write_note(self._db, counters.DELIVERY_ERROR, None)
        self.shipper.recently_sent.clear()
        self._db.scrub()
        return discarded

    def log(self, params: Json) -> Json:
        """A page of the queue after `params["after"]`, and what was sent lately."""
        if config := self._settings.current():
            self._apply(config)
        parts = {
            "queued": self._revised_page(params.get("after", 0)),
            "sent": list(self.shipper.recently_sent),
        }
        return {state: [_logged(event) for event in events] for state, events in parts.items()}

    def _revised_page(self, after: int) -> list[queue.Queued]:
        """Empty only at the end of the queue."""
        while events := queue.page(self._db, after):
            if left := self._reviser.passed(events, None):
                return left
            after = events[-1].seq
        return []

    def _route(self) -> Route | None:
        config = self._settings.current()
        if config is None:
            return None
        self._apply(config)
        if not config.sending(time.time()):
            return None
        destination = self._destinations.current(config)
        if destination.problem:
            raise ForecallError(str(destination.problem), destination.problem.hint)
        return Route(destination.origin, destination.key, config.network)

    def _apply(self, config: Config) -> None:
        """Makes what is already queued obey the settings of now."""
        # Without consent nothing is sent anyway, and a file caught empty mid-save looks like that.
        if not config.sensor.enabled:
            return
        with self._lock:
            origin = self.destination(config)
            wishes = (config.sensor.send, config.ignore, config.redact)
            if (origin, wishes) != self._applied and (origin or config.kb.local):
                self._turn_to(origin)
                self._reviser.begin(config)
                self._applied = (origin, wishes)
            self._reviser.carry_on()

    def _turn_to(self, origin: str) -> None:
        queue.drop_other_destinations(self._db, origin)
        with self._db.transaction():
            if counters.read_note(self._db, counters.DESTINATION) != origin:
                counters.write_note(self._db, counters.DESTINATION, origin)
                ceiling.write(self._db, "")
                counters.write_note(self._db, counters.DELIVERY_ERROR, None)

    def _capped(self) -> Config | None:
        config = self._settings.current()
        return config and gate.under_ceiling(config, ceiling.read(self._db))

    def _admit(self, events: list[queue.Queued], to_team: bool) -> list[queue.Queued]:
        """The gate again, at the last moment: the settings may have changed since `_route`."""
        config = self._capped()
        if config is None or not config.sending(time.time()):
            return []
        return self._reviser.passed(events, config, to_team)


def _logged(event: queue.Queued) -> Json:
    body, detail = event.body.decode(), event.detail.decode()
    return {"seq": event.seq, "id": event.id, "body": body, "detail": detail}
