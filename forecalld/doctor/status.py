"""The daemon, the calls seen, the queue, the drops and the watches, as one document."""

import time
from collections import Counter
from contextlib import suppress

from forecalld import config
from forecalld.control import daemon_client
from forecalld.doctor import machine
from forecalld.errors import ForecallError
from forecalld.json_values import Json
from forecalld.outbox import ceiling, queue
from forecalld.storage import counters, database


def read_status() -> Json:
    """What `forecall status --json` prints."""
    alive = daemon_client.probe()
    problems = machine.problems_given(alive)
    try:
        settings = config.load()
    except config.ConfigError as error:
        settings = None
        problems.append(error)
    stored = _stored()
    counts = stored["counters"]
    dropped = Counter[str](alive["unsaved_drops"] if alive else {})
    dropped.update(counters.drops(counts))
    if settings and not counts.get("seen"):
        problems += _without_hooks(settings)
    return {
        "daemon": {"running": bool(alive), "pid": alive["pid"] if alive else None},
        "calls": {"seen": counts.get("seen", 0), "failed": counts.get("failed", 0)},
        "queue": {"waiting": stored["waiting"], "sent": counts.get("sent", 0)},
        "dropped": dict(dropped.most_common()),
        "sensor": _sensor(settings),
        "advice": (settings or config.Config()).advice._asdict(),
        "destination": _destination(settings, stored, alive),
        "sendCeiling": _ceiling(settings, stored),
        "lastEvent": stored.get(counters.LAST_EVENT),
        "lastDeliveryError": stored.get(counters.DELIVERY_ERROR),
        "hookLastGaveUp": daemon_client.hook_last_gave_up(),
        "watches": stored["watches"],
        "problems": [{"message": str(problem), "hint": problem.hint} for problem in problems],
    }


def _without_hooks(settings: config.Config) -> list[ForecallError]:
    from forecalld.clients.catalog import CLIENTS

    clients = [CLIENTS[name] for name in settings.clients if name in CLIENTS]
    is_observed = settings.wrap.clients or any(one.hook_events for one in clients)
    if not settings.sensor.enabled or not clients or is_observed:
        return []
    message = "none of your clients has hooks, so nothing will be recorded"
    return [ForecallError(message, "run `forecall setup --wrap`, which needs none")]


def _stored() -> Json:
    # A database that cannot be read is among the problems already.
    with suppress(ForecallError), database.reading() as db:
        if db:
            from forecalld.watch.store import read_watches

            # One snapshot, so that the numbers add up while the daemon is writing.
            db.execute("BEGIN")
            notes = (counters.LAST_EVENT, counters.DESTINATION, counters.DELIVERY_ERROR)
            return {
                "counters": counters.counters(db),
                "waiting": queue.waiting(db),
                "ceiling": ceiling.read(db),
                "watches": read_watches(db),
                **{name: counters.read_note(db, name) for name in notes},
            }
    return {"counters": {}, "waiting": 0, "watches": []}


def _sensor(settings: config.Config | None) -> Json:
    if settings is None:
        return {"state": "stopped", "send": None, "pausedUntil": None, "advicePaused": False}
    paused = settings.paused(time.time())
    switch = "on" if settings.sensor.enabled else "off"
    return {
        "state": "paused" if paused else switch,
        "send": settings.sensor.send,
        "pausedUntil": str(settings.sensor.paused_until) if paused else None,
        "advicePaused": paused and settings.sensor.pause_advice,
    }


def _ceiling(settings: config.Config | None, stored: Json) -> str | None:
    """The highest send level that the team's server takes."""
    return (stored.get("ceiling") or None) if settings and not settings.kb.local else None


def _destination(settings: config.Config | None, stored: Json, alive: Json | None) -> str | None:
    if settings is None:
        return None
    if settings.kb.local:
        return "local"
    # The daemon has read the client's file already, which spares loading that code.
    if alive and "destination" in alive:
        return alive["destination"] or None
    from forecalld.outbox.destination import Destinations

    return Destinations(stored.get(counters.DESTINATION) or "").current(settings).origin or None
