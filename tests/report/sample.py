"""Calls to made-up servers, recorded and advised on by the daemon's own pipeline.

`python -m tests.report.sample docs/report.png` draws the README's picture from a month of them.
"""

import json
import os
import random
import sys
import tempfile
import time
import uuid
from contextlib import closing, contextmanager
from dataclasses import replace
from pathlib import Path

from forecalld import config, paths
from forecalld.clients.events.model import Call, Event
from forecalld.config_schema import Config, Kb, Sensor
from forecalld.kb.store.usage import DAY_SECONDS
from forecalld.outbox.sending import Sending
from forecalld.pipeline.advisor import Advisor, Moment
from forecalld.pipeline.recorder import RawCall, Recorder, Source
from forecalld.sensor.digests import Digests, lasting_key
from forecalld.sensor.directory import Callee
from forecalld.sensor.observe import Arrival, agent_of, observe
from forecalld.settings import Settings
from forecalld.storage.daemon_database import open_database
from tests.report import browser
from tests.support.home import Home

LOCAL = Config(Sensor(enabled=True), Kb(local=True))
TOO_WIDE = "Invalid request: the range is too wide"
# Calls a day, median milliseconds, result length, failure rate, and error.
TOOLS = {
    ("notes", "npm:example-notes-mcp"): {
        "search_notes": (40, 90, 2400, 0.01, "Index is rebuilding, try again"),
        "read_note": (30, 25, 5200, 0, ""),
    },
    ("shop", "pypi:example-shop-mcp"): {
        "list_orders": (22, 340, 9100, 0.6, TOO_WIDE),
        "refund_order": (4, 810, 310, 0.07, "409 Conflict: order is not settled"),
        "get_customer": (9, 120, 880, 0, ""),
    },
    ("tickets", "tickets.example.com"): {
        "find_tickets": (14, 420, 3900, 0.04, "429 Too Many Requests"),
    },
    ("warehouse", "npm:example-warehouse-mcp"): {
        "run_report": (5, 4800, 41_000, 0.09, "Statement timed out"),
    },
}
IDLE_TOOLS = {"shop": ["export_orders", "edit_coupon"], "calendar": ["list_events", "add_event"]}
# Before that, the calls are as `history import` brings them.
DAYS_WITH_ADVICE = 16


def observation(server="shop", tool="search", *, error="", shape=(), **fields):
    """What the sensor makes of such a call, with any of its fields then set by hand."""
    call = Call(server, tool, dict.fromkeys(shape, "May"), error, bool(error))
    arrival = Arrival(uuid.uuid4().hex, time.time(), Callee(server, "", tool), "")
    seen = observe(Event("claude-code", "", "", ""), call, arrival, LOCAL, Digests(b"sample"))
    exact = {"server": server, "tool": tool, "text": error, "agent": fields.get("conversation", "")}
    return replace(seen, **exact | fields)


class Pipeline:
    """The recorder and the advisor, on a clock that the caller moves."""

    def __init__(self, db):
        self.db, self.now, self.digests = db, time.time(), Digests(lasting_key(db))
        self.live = Recorder(db, self.digests, Sending(db, Settings()))
        self.importing = Recorder(db, self.digests, None)
        self.advisor = Advisor(db)

    def call(self, event, callee, arguments=None, error="", *, imported=False, ms=5, chars=None):
        """Gives what the agent is told in answer."""
        self.now += 0.001
        call = Call(callee.server, callee.tool, arguments or {}, error or "fine", bool(error))
        call = call._replace(duration_ms=ms)
        raw = RawCall(uuid.uuid4().hex, self.now, callee, call, result_chars=chars)
        recorder = self.importing if imported else self.live
        recorded = recorder.record([raw], Source(event, LOCAL, recording=True))
        return "" if imported else self._advise(event, calls=recorded)

    def load(self, event, callee):
        self.now += 0.001
        return self._advise(event, loaded=[callee])

    def _advise(self, event, **moment):
        whose = agent_of(event, self.digests), self.digests.lasting(event.folder), event.client
        return self.advisor.advise(Moment(self.now, LOCAL, *whose, recording=True, **moment))


def conversation(folder="/projects/shop", **changes):
    return Event("claude-code", "", uuid.uuid4().hex, folder, **changes)


@contextmanager
def pipeline():
    """On the current home's database."""
    paths.make_state_folder()
    with closing(open_database()) as db, db.transaction():
        yield Pipeline(db)


@contextmanager
def recording():
    """Gives a function that records an observation."""
    with pipeline() as machine:
        yield lambda call: machine.live.keep(call, LOCAL)


def record_month():
    chance = random.Random(4)
    with pipeline() as machine:
        for days_ago in reversed(range(30)):
            machine.now = time.time() - days_ago * DAY_SECONDS - 60
            pace = (0.3 if days_ago % 7 in (3, 4) else 1) * chance.uniform(0.8, 1.3)
            for names, tools in TOOLS.items():
                for tool, traits in tools.items():
                    for _ in range(round(traits[0] * pace)):
                        imported = days_ago >= DAYS_WITH_ADVICE
                        _converse(machine, chance, Callee(*names, tool), traits, imported)


def _converse(machine, chance, callee, traits, imported):
    """An agent that is warned mostly listens, and sometimes has no use for the tool."""
    _, median, chars, rate, error = traits
    event = conversation()
    how = {"imported": imported, "ms": round(chance.lognormvariate(0, 0.6) * median)}
    if not imported and machine.load(event, callee):
        if chance.random() < 0.15:
            return
        rate /= 6
    failed = chance.random() < rate
    if failed:
        machine.call(event, callee, {}, error, **how)
    if error == TOO_WIDE:
        machine.call(event, callee, {"since": "2026-01-01"}, chars=chars, **how)
    elif not failed:
        machine.call(event, callee, chars=chars, **how)


def write_dump(home, tools):
    """As `dump --all` leaves it, for servers of Claude Code that have these tools."""
    for alias, names in tools.items():
        listed = [{"name": name, "description": f"Does {name}. " * 60} for name in names]
        home.write(f"dump/{alias}.json", json.dumps({"alias": alias, "tools": listed}))
    entries = {alias: {"command": "true"} for alias in tools}
    home.write(".claude.json", json.dumps({"mcpServers": entries}))
    config.update({"search.dump_folder": str(home.path / "dump")})


def fill(home):
    record_month()
    used = {alias: list(tools) for (alias, _), tools in TOOLS.items()}
    write_dump(home, used | {one: used.get(one, []) + idle for one, idle in IDLE_TOOLS.items()})


def main(picture):
    with tempfile.TemporaryDirectory() as folder:
        home = Home(Path(folder))
        os.environ["FORECALL_HOME"] = str(home.state)
        fill(home)
        home.run("report", "--html", "report.html")
        page, size = home.path / "report.html", (1080, 1480)
        browser.screenshot(page, Path(picture).absolute(), dark=False, size=size)


if __name__ == "__main__":
    main(sys.argv[1])
