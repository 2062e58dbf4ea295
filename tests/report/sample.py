"""A month of calls to made-up servers, fed to the KB as the daemon feeds it.

`python -m tests.report.sample docs/report.png` draws the README's picture from it.
"""

import json
import os
import random
import sys
import tempfile
import time
import uuid
from contextlib import closing, contextmanager
from pathlib import Path

from forecalld import paths
from forecalld.config import Config
from forecalld.daemon import watching
from forecalld.daemon.learning import MIGRATIONS, Learning
from forecalld.failure.fingerprint import fingerprint, template
from forecalld.failure.observation import Observation
from forecalld.kb.store.usage import DAY_SECONDS
from forecalld.storage.database import Database
from tests.report import browser
from tests.support.home import Home

# Calls a day, median milliseconds, result length, failure rate, error, and the argument it lacks.
TOOLS = {
    ("notes", "npm:example-notes-mcp"): {
        "search_notes": (40, 90, 2400, 0.01, "Index is rebuilding, try again", None),
        "read_note": (30, 25, 5200, 0, "", None),
    },
    ("shop", "pypi:example-shop-mcp"): {
        "list_orders": (22, 340, 9100, 0.33, "Invalid request: the range is too wide", "since"),
        "refund_order": (4, 810, 310, 0.07, "409 Conflict: order is not settled", None),
        "get_customer": (9, 120, 880, 0, "", None),
    },
    ("tickets", "tickets.example.com"): {
        "find_tickets": (14, 420, 3900, 0.04, "429 Too Many Requests", None),
    },
    ("warehouse", "npm:example-warehouse-mcp"): {
        "run_report": (5, 4800, 41_000, 0.09, "Statement timed out", None),
    },
}


def observation(server="shop", tool="search", *, error="", shape=(), **fields):
    masked = template(error, {}) if error else ""
    defaults = {
        "id": uuid.uuid4().hex,
        "at": time.time(),
        "client": "claude-code",
        "outcome": "failed" if error else "ok",
        "text": error,
        "fingerprint": fingerprint(masked) if error else "",
        "args_shape": {name: {"type": "string"} for name in shape},
        "args_digests": dict.fromkeys(shape, "digest"),
    }
    return Observation(server=server, tool=tool, **defaults | fields)


@contextmanager
def recording():
    """Gives a function that records an observation in the current home's database."""
    paths.make_state_folder()
    with closing(Database(paths.database_file())) as db:
        db.migrate(MIGRATIONS, watching.MIGRATIONS)
        with db.transaction():
            yield Learning(db, Config).record


def record_month():
    chance = random.Random(4)
    with recording() as record:
        for days_ago in reversed(range(30)):
            pace = (0.3 if days_ago % 7 in (3, 4) else 1) * chance.uniform(0.8, 1.3)
            for names, tools in TOOLS.items():
                for tool, traits in tools.items():
                    for _ in range(round(traits[0] * pace)):
                        for call in _calls(chance, days_ago, names, tool, traits):
                            record(call)


def _calls(chance, days_ago, names, tool, traits):
    _, median, length, rate, error, missing = traits
    same = {
        "at": time.time() - days_ago * DAY_SECONDS,
        "identity": names[1],
        "conversation": uuid.uuid4().hex,
        "duration_ms": round(chance.lognormvariate(0, 0.6) * median),
    }
    failed = chance.random() < rate * (0.3 + days_ago / 15 if missing else 1)
    if failed:
        yield observation(names[0], tool, error=error, result_chars=len(error), **same)
    if missing or not failed:
        shape = [missing] if missing else []
        yield observation(names[0], tool, shape=shape, result_chars=length, **same)


def main(picture):
    with tempfile.TemporaryDirectory() as folder:
        home = Home(Path(folder))
        os.environ["FORECALL_HOME"] = str(home.state)
        record_month()
        idle = {alias: {"command": "true"} for alias in ("calendar", "translate")}
        home.write(".claude.json", json.dumps({"mcpServers": idle}))
        home.run("report", "--html", "report.html")
        browser.screenshot(home.path / "report.html", Path(picture).absolute(), dark=False)


if __name__ == "__main__":
    main(sys.argv[1])
