"""`forecall status`: the daemon, the calls seen, the queue, the drops and the watches."""

import time
from argparse import ArgumentParser, Namespace
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress

from forecalld import config
from forecalld.cli.output import print_json, say
from forecalld.control import daemon_client
from forecalld.doctor import machine
from forecalld.errors import ForecallError
from forecalld.json_values import Json
from forecalld.outbox import queue
from forecalld.storage import counters as ledger
from forecalld.storage import database
from forecalld.text import one_line

LABEL_WIDTH = 13


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("--json", action="store_true", help="print JSON")


def run(args: Namespace) -> int:
    status = _gather()
    if args.json:
        print_json(status)
    else:
        for label, text in (*_rows(status), *_watch_rows(status), *_problem_rows(status)):
            say(f"{label:<{LABEL_WIDTH}}{text}")
    return 0


def _gather() -> Json:
    alive = daemon_client.probe()
    problems = machine.problems_given(alive)
    try:
        settings = config.load()
    except config.ConfigError as error:
        settings = None
        problems.append(error)
    stored = _stored()
    counters = stored["counters"]
    dropped = Counter[str](alive["unsaved_drops"] if alive else {})
    dropped.update(ledger.drops(counters))
    return {
        "daemon": {"running": bool(alive), "pid": alive["pid"] if alive else None},
        "calls": {"seen": counters.get("seen", 0), "failed": counters.get("failed", 0)},
        "queue": {"waiting": stored["waiting"], "sent": counters.get("sent", 0)},
        "dropped": dict(dropped.most_common()),
        "sensor": _sensor(settings),
        "destination": _destination(settings, stored, alive),
        "lastEvent": stored.get(ledger.LAST_EVENT),
        "lastDeliveryError": stored.get(ledger.DELIVERY_ERROR),
        "hookLastGaveUp": daemon_client.hook_last_gave_up(),
        "watches": stored["watches"],
        "problems": [{"message": str(problem), "hint": problem.hint} for problem in problems],
    }


def _stored() -> Json:
    # A database that cannot be read is among the problems already.
    with suppress(ForecallError), database.reading() as db:
        if db:
            from forecalld.watch.store import read_watches

            # One snapshot, so that the numbers add up while the daemon is writing.
            db.execute("BEGIN")
            notes = (ledger.LAST_EVENT, ledger.DESTINATION, ledger.DELIVERY_ERROR)
            return {
                "counters": ledger.counters(db),
                "waiting": queue.waiting(db),
                "watches": read_watches(db),
                **{name: ledger.read_note(db, name) for name in notes},
            }
    return {"counters": {}, "waiting": 0, "watches": []}


def _sensor(settings: config.Config | None) -> Json:
    if settings is None:
        return {"state": "stopped", "send": None, "pausedUntil": None}
    paused = settings.paused(time.time())
    return {
        "state": "paused" if paused else "on" if settings.sensor.enabled else "off",
        "send": settings.sensor.send,
        "pausedUntil": str(settings.sensor.paused_until) if paused else None,
    }


def _destination(settings: config.Config | None, stored: Json, alive: Json | None) -> str | None:
    if settings is None:
        return None
    if settings.kb.local:
        return "local"
    # The daemon has read the client's file already, which spares loading that code.
    if alive and "destination" in alive:
        return alive["destination"] or None
    from forecalld.outbox.destination import Destinations

    return Destinations(stored.get(ledger.DESTINATION) or "").current(settings).origin or None


def _rows(status: Json) -> Iterator[tuple[str, str]]:
    daemon, calls, queued = status["daemon"], status["calls"], status["queue"]
    idle = "not answering" if daemon_client.holder_pid() else "not running (it starts on demand)"
    yield "Daemon", f"running (pid {daemon['pid']})" if daemon["running"] else idle
    yield "Sensor", _sensor_words(status["sensor"])
    yield "Destination", _destination_words(status)
    yield "Calls", f"{calls['seen']:,} seen, {calls['failed']:,} failed"
    if last := status["lastEvent"]:
        call = one_line(f"{last['server']} / {last['tool']}", 80)
        yield "Last event", f"{_when(last['at'])}: {call}, {last['outcome']} ({last['client']})"
    if status["destination"] != "local" or queued["waiting"] or queued["sent"]:
        yield "Queue", f"{queued['waiting']:,} waiting, {queued['sent']:,} sent"
    if dropped := status["dropped"]:
        reasons = ", ".join(f"{reason} {number:,}" for reason, number in dropped.items())
        yield "Dropped", f"{sum(dropped.values()):,} ({reasons})"
    if error := status["lastDeliveryError"]:
        yield "Last error", f"{_when(error['at'])}: {error['message']}"
        yield "", f"hint: {error['hint'] or 'the daemon keeps trying by itself'}"
    if gave_up := status["hookLastGaveUp"]:
        yield "Hook", f"last gave up on the daemon at {_when(gave_up)}"


def _sensor_words(sensor: Json) -> str:
    until = (sensor["pausedUntil"] or "")[:19]
    return {
        "on": "on",
        "off": "off, so nothing is learned; `forecall setup --sensor` turns it on",
        "paused": f"paused until {'`forecall resume`' if until == 'resume' else until}",
        "stopped": "stopped, because the config is broken",
    }[sensor["state"]]


def _destination_words(status: Json) -> str:
    if status["destination"] == "local":
        return "local: nothing leaves this machine"
    if not status["destination"]:
        return "none, so nothing is sent"
    return f"{status['destination']} (send: {status['sensor']['send']})"


def _watch_rows(status: Json) -> Iterator[tuple[str, str]]:
    if status["watches"]:
        from forecalld.watch.summary import lines

        for number, line in enumerate(line for row in status["watches"] for line in lines(row)):
            yield "" if number else "Watching", line


def _problem_rows(status: Json) -> Iterator[tuple[str, str]]:
    for problem in status["problems"]:
        yield "Problem", problem["message"]
        yield "", f"hint: {problem['hint']}"


def _when(at: float) -> str:
    return time.strftime("%Y-%m-%d %H:%M:%S", time.localtime(at))
