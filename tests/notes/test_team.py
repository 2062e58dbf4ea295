"""Notes and bans between the members of a team, with only HTTP left out."""

import json
import time
from contextlib import ExitStack, closing

import pytest

from forecalld.checked_json import Fields
from forecalld.config_schema import Sensor
from forecalld.kb import exchange, rights, tools
from forecalld.kb.cleaning import Intake
from forecalld.kb.rights import Policy, Rights
from forecalld.kb.store import records
from forecalld.net.fetch import Answer
from forecalld.sharing import server
from forecalld.sharing.sync import Sharing
from forecalld.team import review
from tests.notes.conftest import Person
from tests.support.kb_machine import SINCE, daemon_database

ORIGIN = "https://kb.example"
FIX = "adding `since`"


class Member(Person):
    """It is its own link to the server."""

    def __init__(self, db, server_db, key, **names):
        super().__init__(db, ORIGIN, **names)
        self.origin, self.server_db, self.key, self.sent = ORIGIN, server_db, key, ""

    def _call(self):
        given = Rights(name=self.key, policy=rights.read_policy(self.server_db))
        return tools.KbCall(self.server_db, Intake(), self.key, time.time(), given)

    def post(self, path, body):
        self.sent += body.decode()
        answer = server.sync(self._call(), Fields(json.loads(body), "body"))
        return Answer(200, {}, json.dumps(answer).encode())

    def sync(self):
        Sharing(self.db, lambda: self.config).sync(self)
        return self

    def ask_team(self, **changes):
        arguments = {"server": "shop", "tool": "list_orders", "error_text": SINCE, **changes}
        return json.dumps(tools.run(self._call(), "kb_lookup", arguments))


@pytest.fixture
def join(db, tmp_path):
    with ExitStack() as stack:

        def make(key, **names):
            own = stack.enter_context(closing(daemon_database(tmp_path / f"{key}.db")))
            return Member(own, db, key, **names)

        yield make


def test_a_note_reaches_a_teammate_signed_and_without_its_paths(join):
    ann, bob = join("ann"), join("bob", server="store", identity="npm:shop")
    shared = {"identity": "npm:shop", "share_with": ORIGIN}
    ann.note("Mount /srv/shop from 10.0.0.5.", **shared)
    ann.note("Ask Bo.", tool="list_*", when="no seat", **shared)
    ann.note("This one stays with me.")
    ann.sync().sync()
    assert not any(part in ann.sent for part in ("/srv", "10.0.0.5", "stays"))
    assert ann.load().count("Mount") == ann.load().count("/srv/shop from 10.0.0.5") == 1
    assert 'from teammate `ann`: "Mount <PATH> from <IP>."' in bob.sync().load()
    assert "Ask Bo" not in bob.load() + bob.ask_team()
    assert "Ask Bo" in bob.fail("402: no seat")
    assert "Ask Bo" in bob.ask_team(error_text="402: no seat")


def test_a_note_that_waits_to_be_sent_obeys_the_send_level(join):
    ann = join("ann")
    ann.note("Prices are in cents.", share_with=ORIGIN)
    ann.config = ann.config._replace(sensor=Sensor(enabled=True, send="shapes"))
    assert "cents" not in ann.sync().sent


def test_under_review_a_note_reaches_no_one_until_it_is_approved(db, join):
    def is_told():
        ways = (bob.sync().load(), bob.ask_team(), json.dumps([*exchange.exported(db)]))
        return ["cents" in way for way in ways]

    rights.write_policy(db, Policy(review=True))
    ann, bob = join("ann"), join("bob")
    ann.note("Prices are in cents.", share_with=ORIGIN)
    ann.sync()
    assert is_told() == [False] * 3
    with db.transaction():
        review.vouch_for(db, records.undisputed(db)[0])
    assert is_told() == [True] * 3


@pytest.mark.parametrize("kind", ["note", "fix", "pitfall"])
def test_a_ban_holds_at_the_teams_lookup_for_that_member_alone(join, kind):
    ann, bob = join("ann"), join("bob")
    if kind == "note":
        ann.note(f"Try {FIX}.", share_with=ORIGIN)
    else:
        ann.recover()
        ann.recover()
    ann.sync()
    banned = bob.sync().listed(kind)[0].id
    bob.ban(banned)
    assert FIX not in bob.sync().load() + bob.ask_team() + bob.ask_team(mode="preflight")
    assert FIX in ann.sync().ask_team()
    bob.unban(banned)
    assert FIX in bob.sync().ask_team()


def test_a_ban_holds_against_a_fix_that_arrives_later_under_another_id(join):
    ann, bob = join("ann", identity="npm:shop"), join("bob")
    bob.usual["destination"] = ""
    bob.recover()
    (fix,) = bob.listed("fix")
    bob.ban(fix.id)
    bob.request("kb.forget", ids=[fix.failure])
    assert fix.id not in bob.sync().sent
    ann.recover()
    ann.recover()
    ann.sync()
    assert bob.sync().failures()[0]["workarounds"][0]["id"] != fix.id
    assert FIX not in bob.load() + bob.hint() + bob.ask_team()
