"""The daemon's KB without the daemon, on a clock that the test moves."""

import json
import time
import uuid

from forecalld.config_schema import Config, Kb, Sensor
from forecalld.daemon import learning
from forecalld.failure import fingerprint
from forecalld.kb import queries, tools
from forecalld.kb.cleaning import Intake
from forecalld.observation import Observation
from forecalld.outbox import queue
from forecalld.storage import counters
from forecalld.storage.database import Database
from redaction import args_shape

SINCE = "400 Bad Request: `since` is required, as an ISO 8601 date"
DATE = {"since": "2026-01-01"}


def daemon_database(file):
    db = Database(file)
    db.query("PRAGMA synchronous = OFF")
    db.migrate(counters.MIGRATIONS, queue.MIGRATIONS, learning.MIGRATIONS)
    return db


def use_tool(db, name, caller="someone", **arguments):
    return tools.run(tools.KbCall(db, Intake(), caller, time.time()), name, arguments)


def report(db, workaround="pass an ISO date", caller="author", **changes):
    """Gives the record's id."""
    arguments = {"server": "shop", "tool": "list_orders", "error_text": SINCE, **changes}
    return use_tool(db, "kb_report", caller, workaround=workaround, **arguments)["record_id"]


def look_up(db, caller="someone", **changes):
    arguments = {"server": "shop", "tool": "list_orders", "error_text": SINCE, **changes}
    return use_tool(db, "kb_lookup", caller, **arguments)["records"]


class Machine:
    def __init__(self, db, destination="", **server):
        self.db, self.now = db, time.time() - 3600
        self.config = Config(sensor=Sensor(enabled=True), kb=Kb(local=not destination))
        self.usual = {"server": "shop", "project": "project", "destination": destination, **server}
        self.learning = learning.Learning(db, lambda: self.config)
        self.new_conversation()

    def new_conversation(self):
        self.conversation = uuid.uuid4().hex

    def observe(self, arguments=None, error=None, tool="list_orders", **changes):
        arguments = arguments or {}
        fields = {
            "id": uuid.uuid4().hex,
            "at": self.now,
            "client": "claude-code",
            "tool": tool,
            "outcome": "failed" if error else "ok",
            "text": error or "",
            "fingerprint": fingerprint.of_failure(error, arguments) if error else "",
            "args_shape": args_shape(arguments),
            "args_digests": {name: str(hash(json.dumps(v))) for name, v in arguments.items()},
            "conversation": self.conversation,
        }
        return Observation(**fields | self.usual | changes)

    def call(self, arguments=None, error=None, **changes):
        """Records a call, and gives its hint."""
        self.now += 0.01
        observation = self.observe(arguments, error, **changes)
        with self.db.transaction():
            self.learning.record(observation)
        return self.learning.advise(observation, recorded=True)

    def recover(self, before=None, after=DATE, error=SINCE, **changes):
        """A conversation that fails and then succeeds. Gives the failure's hint."""
        self.new_conversation()
        hint = self.call(before, error, **changes)
        self.call(after, **changes)
        return hint

    def hint(self, arguments=None, error=SINCE, **changes):
        """What a new conversation is told of this failure."""
        self.new_conversation()
        return self.call(arguments, error, **changes)

    def brief(self, project="project"):
        return self.learning.brief(uuid.uuid4().hex, project)

    def failures(self, **filters):
        return queries.failure_groups(self.db, **filters)

    def workarounds(self, text=None):
        """Each as its text, and how often it held and did not."""
        found = (w for group in self.failures(text=text) for w in group["workarounds"])
        return [(w["text"], w["held"], w["failed"]) for w in found]

    def request(self, op, **params):
        return self.learning.requests()[op](params)
