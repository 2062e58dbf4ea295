"""A team's members and its admin, against a real server."""

import json
import re
import time
import uuid

import httpx

from forecalld.config_schema import Network
from forecalld.kb import exchange
from forecalld.net.link import Link
from forecalld.sharing.sync import Sharing
from forecalld.team import review
from tests.support.kb_machine import SINCE, Machine
from tests.support.team import sensor_body

ADD_SINCE = "adding `since` (string)"
FINGERPRINT = "ab" * 8


class Member(Machine):
    """A daemon's KB, its agent and its key."""

    def __init__(self, db, team, name, role, alias):
        super().__init__(db, team.origin, server=alias)
        self.team, self.name, self.alias = team, name, alias
        self.key = team.new_key(name, role=role)
        self._sharing = Sharing(db, lambda: self.config)

    def sync(self):
        link = Link(self.team.origin, self.key, Network())
        self._sharing.sync(link)
        link.close()
        return self

    def tool(self, name, **arguments):
        return self.team.tool(self.key, name, **arguments)

    def report(self, workaround, **changes):
        failure = {"server": self.alias, "tool": "list_orders", "error_text": SINCE}
        return self.tool("kb_report", **failure | changes, workaround=workaround)

    def look_up(self, **changes):
        failure = {"server": self.alias, "tool": "list_orders", "error_text": SINCE}
        return self.tool("kb_lookup", **failure | changes)

    def advice(self, **changes):
        return [found["workaround"] for found in self.look_up(**changes)["records"]]

    def meet(self, error, tool="list_orders", **detail):
        """Sends a failure as a sensor does. Gives the server's verdict on it."""
        body = sensor_body(server=self.alias, tool=tool, error_text=error)
        detail = {"is_first": True, "fingerprint": FINGERPRINT, **detail}
        batch = {"observations": [{"id": uuid.uuid4().hex, "body": body, "detail": detail}]}
        return self.team.post("/sensor/batch", self.key, batch).json()["results"][0]["status"]

    def offer(self, error=SINCE, identity="", **record):
        """Sends one record as a daemon does. Gives the server's id of it."""
        failure = {"server": self.alias, "tool": "list_orders", "fingerprint": FINGERPRINT}
        failure |= {"text": error, "identity": identity}
        offer = {"id": "ours", "failure": failure, "record": {"source": "added", **record}}
        cursor = self.raw_sync()["cursor"]
        return next(iter(self.raw_sync(records=[offer | {"cursor": cursor}])["ids"]), None)

    def raw_sync(self, **body):
        return self.team.post("/sync", self.key, {"member": self.name, **body}).json()

    def own_workarounds(self):
        return [
            found["text"]
            for one in self.failures(server=self.alias)
            for found in one["workarounds"]
        ]

    def ways_out(self, errors=(SINCE,)):
        """All that each way out of the server gives this member."""
        team, tool = self.team, "list_orders"
        asked = [self.look_up(error_text=error) for error in errors]
        with team.database() as db:
            exported = list(exchange.exported(db))
        found = {
            "sync": self.raw_sync(pitfalls_after=0),
            "sync of the first release": self.raw_sync(),
            "look-up": asked,
            "preflight": self.tool("kb_lookup", server=self.alias, tool=tool),
            "export": exported,
        }
        for path in ("/report.json", "/report", "/records", "/review", "/audit", "/metrics"):
            found[path] = team.request("GET", path, self.key).text
        return {way: json.dumps(told) for way, told in found.items()}

    def hears(self, word, errors=(SINCE,)):
        return {way for way, told in self.ways_out(errors).items() if word in told}


def pending(team, alias):
    with team.database() as db:
        rows = [item.as_json() for item in review.named(db, review.waiting(db))]
    return [row for row in rows if row["server"] == alias]


def decide(team, *rows, approve=True):
    with team.database() as db:
        review.decide(db, [row["id"] for row in rows], "root", time.time(), approve=approve)


class Visitor:
    """A browser without the browser."""

    def __init__(self, team):
        headers = {"Accept": "text/html"}
        self.http = httpx.Client(base_url=team.origin, headers=headers, trust_env=False)

    def token(self, path="/records"):
        return re.search(r'name="csrf" value="(\w+)"', self.http.get(path).text)[1]

    def sign_in(self, key, **options):
        form = {"csrf": self.token("/sign-in"), "key": key}
        return self.http.post("/sign-in", data=form, **options)

    def submit(self, path, headers=None, **form):
        return self.http.post(path, data={"csrf": self.token(), **form}, headers=headers)
