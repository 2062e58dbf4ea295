"""The daemon's KB without the daemon, on a clock that the test moves."""

import time
import uuid
from dataclasses import replace

from forecalld.clients.events.model import Call, Event
from forecalld.config_schema import Advice, Config, Kb, Sensor
from forecalld.daemon.kb_requests import KbRequests
from forecalld.hints import guarding
from forecalld.kb import attempts, learner, queries, tools
from forecalld.kb.cleaning import Intake
from forecalld.kb.pitfall_reader import PitfallReader
from forecalld.pipeline.advisor import Advisor, Moment, Start
from forecalld.pipeline.recorder import Recorded
from forecalld.sensor.digests import Digests
from forecalld.sensor.directory import Callee
from forecalld.sensor.observe import Arrival, agent_of, observe
from forecalld.storage import migrations
from forecalld.storage.database import Database

# It does not name the argument, so a fix has something to add to it.
SINCE = "400 Bad Request: the range needs a start, as an ISO 8601 date"
DATE = {"since": "2026-01-01"}


def daemon_database(file):
    db = Database(file)
    db.query("PRAGMA synchronous = OFF")
    db.migrate(migrations.DAEMON)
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
    def __init__(self, db, destination="", values=False, **server):
        self.db, self.now = db, time.time() - 3600
        local = Kb(local=not destination)
        self.config = Config(Sensor(enabled=True), local, advice=Advice(values=values))
        self.usual = {"server": "shop", "project": "project", "destination": destination, **server}
        self.digests, self.advisor, self._open = Digests(uuid.uuid4().bytes), Advisor(db), {}
        self.new_conversation()

    def new_conversation(self):
        self.conversation = uuid.uuid4().hex

    def observe(self, arguments=None, error=None, tool="list_orders", result="fine", **changes):
        given = {"conversation": self.conversation, "subagent": "", **self.usual, **changes}
        event = Event("claude-code", "", given.pop("conversation"), "", agent=given.pop("subagent"))
        callee = Callee(given.pop("server"), given.pop("identity", ""), tool)
        failures = self._open.get(agent_of(event, self.digests), ())
        follows = attempts.awaits(failures, callee.server, self.now)
        arrival = Arrival(uuid.uuid4().hex, self.now, callee, "", follows)
        call = Call(callee.server, tool, arguments or {}, error or result, bool(error))
        return replace(observe(event, call, arrival, self.config, self.digests), **given)

    def record(self, call):
        with self.db.transaction():
            before = self._open.get(call.agent, ())
            learned = learner.take(self.db, before, call, self.config)
        self._open[call.agent] = learned.open_failures
        return Recorded(learned.call, learned.group_ids)

    def call(self, arguments=None, error=None, **changes):
        """Records a call, and gives what the agent is told in answer."""
        self.now += 0.01
        recorded = self.record(self.observe(arguments, error, **changes))
        return self.advise(recorded.call.agent, recorded.call.project, calls=[recorded])

    def advise(self, agent, project="project", **moment):
        moment = {"recording": True, **moment}
        return self.advisor.advise(
            Moment(self.now, self.config, agent, project, "claude-code", **moment)
        )

    def load(self, *tools):
        """What a new conversation is told when it loads these tools."""
        self.new_conversation()
        names = (self.usual["server"], self.usual.get("identity", ""))
        loaded = [Callee(*names, tool) for tool in tools or ["list_orders"]]
        return self.advise(self.observe().agent, loaded=loaded)

    def plan(self, arguments, **changes):
        """The guard's verdict on a call that this conversation is about to make."""
        call = self.observe(arguments, **changes)
        agent = self.advisor.agents.named(call.agent)
        return guarding.judge(PitfallReader(self.db, self.now), agent, call, arguments)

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
        return self.advise(uuid.uuid4().hex, project, start=Start())

    def failures(self, **filters):
        return queries.failure_groups(self.db, **filters)

    def workarounds(self, text=None):
        """Each as its text, and how often it held and did not."""
        found = (w for group in self.failures(text=text) for w in group["workarounds"])
        return [(w["text"], w["held"], w["failed"]) for w in found]

    def request(self, op, **params):
        return KbRequests(self.db, lambda: self.config).handlers()[op](params)
