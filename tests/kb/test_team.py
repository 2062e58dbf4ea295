"""Sharing, from the daemon's side to the server's, with only HTTP left out."""

import json
import time
from contextlib import ExitStack, closing

import pytest

from forecalld.checked_json import Fields
from forecalld.config_schema import Ignore, Redact, Sensor
from forecalld.errors import ForecallError
from forecalld.kb import editing, queries, tools
from forecalld.kb.cleaning import Intake
from forecalld.net.fetch import Answer
from forecalld.sharing import server
from forecalld.sharing.sync import Sharing, discard_unsent
from tests.support.kb_machine import (
    DATE,
    SINCE,
    Machine,
    daemon_database,
    look_up,
    report,
    use_tool,
)

ORIGIN = "https://kb.example"
ADD_SINCE = "adding `since` (string)"


class Member(Machine):
    """It is its own link to the server."""

    def __init__(self, db, server_db, key, **names):
        super().__init__(db, ORIGIN, **names)
        self.origin, self.server_db, self.key = ORIGIN, server_db, key
        self.sent, self.instead = [], None
        self.sharing = Sharing(db, lambda: self.config)

    def post(self, path, body):
        self.sent += json.loads(body)["records"]
        call = tools.KbCall(self.server_db, Intake(), self.key, time.time())
        answer = server.sync(call, Fields(json.loads(body), "body"))
        return self.instead or Answer(200, {}, json.dumps(answer).encode())

    def sync(self):
        self.sharing.sync(self)
        return self

    def allow(self, **sensor):
        self.config = self.config._replace(sensor=Sensor(enabled=True)._replace(**sensor))


@pytest.fixture
def join(db, tmp_path):
    with ExitStack() as stack:

        def make(key, **names):
            own = daemon_database(tmp_path / f"{time.monotonic_ns()}.db")
            return Member(stack.enter_context(closing(own)), db, key, **names)

        yield make


@pytest.fixture
def ann(join):
    return join("ann")


@pytest.fixture
def pair(ann, join):
    """Two members who both have what the first has learned."""
    ann.recover()
    ann.sync()
    return ann, join("bob").sync()


def record_id(member):
    return member.failures()[0]["workarounds"][0]["id"]


@pytest.mark.parametrize(
    ("theirs", "ours", "is_told"),
    [
        (("shop", "npm:shop"), ("store", "npm:shop"), True),
        (("shop", "npm:shop"), ("shop", "npm:other"), False),
        (("shop", "npm:shop"), ("shop", ""), True),
        (("shop", ""), ("shop", "npm:shop"), True),
        (("shop", ""), ("store", ""), False),
    ],
)
def test_records_match_by_identity_and_else_by_alias(join, theirs, ours, is_told):
    ann = join("ann", server=theirs[0], identity=theirs[1])
    ann.recover()
    ann.sync()
    bob = join("bob", server=ours[0], identity=ours[1]).sync()
    assert (ADD_SINCE in bob.hint()) == is_told


def test_evidence_adds_up_once_however_often_it_is_synced(pair, db):
    ann, bob = pair
    bob.recover()
    bob.instead = Answer(502, {}, b"")
    with pytest.raises(ForecallError, match="HTTP 502"):
        bob.sync()
    bob.instead = None
    for member in (bob, ann, bob, ann):
        member.sync()
    assert ann.workarounds() == bob.workarounds() == [(ADD_SINCE, 2, 0)]
    assert [(found["worked"], found["state"]) for found in look_up(db)] == [(2, "reproduced")]


def test_only_different_keys_verify_a_record(join, db):
    states = []
    for key in ("ann", "ann", "bob", "bob", "cyd"):
        member = join(key)
        member.recover()
        states.append(member.sync().failures()[0]["workarounds"][0]["state"])
    assert states == ["learned", "learned", "reproduced", "reproduced", "verified"]


def test_a_new_key_on_the_same_machine_is_no_second_witness(ann, db):
    for ann.key in ("old", "new"):
        ann.recover()
        ann.sync()
    assert [(found["worked"], found["state"]) for found in look_up(db)] == [(2, "learned")]


def test_a_teammates_fix_is_told_before_the_call_once_it_has_held_twice(pair):
    ann, bob = pair
    assert ADD_SINCE not in bob.load()
    ann.recover()
    ann.sync()
    assert ADD_SINCE in bob.sync().load()
    bob.new_conversation()
    assert ADD_SINCE in bob.call(tool="ping")


def test_a_replaced_value_is_never_shared(join):
    ann = join("ann", values=True)
    ann.recover({"zone": "PST"}, {"zone": "US/Pacific"})
    assert len(ann.workarounds()) == 1
    assert ann.sync().sent == []


def test_an_agents_report_reaches_members_hints(ann, db):
    report(db, "give a date")
    assert '"give a date"' in ann.sync().hint()


@pytest.mark.parametrize("how", ["dispute", "delete", "member disputes", "member forgets"])
def test_a_withdrawn_record_disappears_everywhere(pair, db, how):
    ann, bob = pair
    ann.recover()
    named = record_id(bob)
    {
        "dispute": lambda: use_tool(db, "kb_dispute", record_id=named),
        "delete": lambda: editing.forget(db, [named], tell_team=False),
        "member disputes": lambda: bob.request(
            "kb.tool", name="kb_dispute", caller="c", arguments={"record_id": named}
        ),
        "member forgets": lambda: bob.request("kb.forget", ids=[named]),
    }[how]()
    for member in (bob, ann, bob):
        member.sync()
    assert ann.workarounds() == bob.failures() == look_up(db) == []
    assert "`since`" not in ann.hint() + bob.hint() + ann.brief()


def test_a_deleted_workaround_can_be_learned_afresh(pair, db):
    ann, bob = pair
    editing.forget(db, [record_id(ann)], tell_team=False)
    ann.sync().recover()
    ann.sync()
    assert bob.sync().workarounds() == [(ADD_SINCE, 1, 0)]


def test_forgetting_here_leaves_the_teams_copy(pair, db):
    _, bob = pair
    bob.request("kb.forget", ids=[record_id(bob)], here=True)
    assert bob.sync().workarounds() == []
    assert look_up(db)


@pytest.mark.parametrize("elsewhere", ["", "https://other.example"])
def test_nothing_learned_for_elsewhere_is_ever_sent(ann, elsewhere):
    ann.recover(
        {"who": "classified"},
        {"who": "classified", **DATE},
        "no date for classified",
        destination=elsewhere,
    )
    ann.new_conversation()
    ann.call(error=SINCE, tool="half", destination=elsewhere)
    ann.call(DATE, tool="half")
    ann.hint({"who": "public"}, "no date for public")
    ann.call({"who": "public", **DATE}, "no date for public")
    assert ann.sync().sent == []
    ann.recover({"who": "public"}, {"who": "public", **DATE}, "no date for public")
    (sent,) = ann.sync().sent
    assert ann.workarounds("no date") == [(ADD_SINCE, 2, 1)]
    assert (sent["record"]["held"], sent["record"]["failed"]) == (1, 0)
    assert "classified" not in json.dumps(sent)


@pytest.mark.parametrize(
    ("when_learned", "when_sent", "text"),
    [
        ("results", "results", "rows\nError: no date"),
        ("failures", "results", "Error: no date"),
        ("results", "failures", "Error: no date"),
        ("shapes", "results", ""),
        ("results", "shapes", ""),
    ],
)
def test_sends_no_more_text_than_the_stricter_level_allows(
    ann, join, when_learned, when_sent, text
):
    ann.allow(send=when_learned)
    ann.call(error="rows\nError: no date", outcome="suspected", error_line="Error: no date")
    ann.call(DATE)
    ann.allow(send=when_sent)
    assert [sent["failure"]["text"] for sent in ann.sync().sent] == [text]
    assert ADD_SINCE in join("bob").sync().hint(error="rows\nError: no date")


@pytest.mark.parametrize(
    "ignore", [Ignore(servers=("shop",)), Ignore(tools=("list_*",)), Ignore(tools=("login",))]
)
def test_what_is_now_ignored_is_not_sent(ann, ignore):
    ann.call(error=SINCE)
    ann.call(tool="login")
    ann.call()
    ann.config = ann.config._replace(ignore=ignore)
    assert ann.sync().sent == []


def test_words_to_redact_apply_to_what_is_still_unsent(ann):
    ann.recover(after={"bluebird": 1}, error="project bluebird needs a number")
    ann.config = ann.config._replace(redact=Redact(words=("bluebird",)))
    (sent,) = ann.sync().sent
    assert "bluebird" not in json.dumps(sent)


def test_nothing_is_sent_while_paused_or_after_consent_was_withdrawn(ann):
    ann.recover()
    ann.allow(paused_until="resume")
    assert ann.sync().sent == []
    discard_unsent(ann.db)
    ann.allow()
    assert ann.sync().sent == []


def test_many_records_arrive_in_one_sync(ann, join):
    with ann.db.transaction():
        for number in range(105):
            ann.recover(tool=f"tool_{number}")
    ann.sync()
    assert len(join("bob").sync().workarounds()) == 105


def test_a_server_with_a_new_database_is_refilled_and_its_old_records_go(pair, db, tmp_path):
    ann, _ = pair
    report(db, "only the old database had this")
    assert len(ann.sync().workarounds()) == 2
    with closing(daemon_database(tmp_path / "new.db")) as ann.server_db:
        assert ann.sync().workarounds() == [(ADD_SINCE, 1, 0)]
        assert len(queries.failure_groups(ann.server_db)[0]["workarounds"]) == 1


@pytest.mark.parametrize("body", [b"<html>", b"[]", b"{}", b'{"cursor": "c", "changes": 1}'])
def test_an_unreadable_answer_is_an_error_and_loses_nothing(ann, body):
    ann.recover()
    ann.instead = Answer(200, {}, body)
    with pytest.raises(ForecallError, match="unreadable"):
        ann.sync()
    ann.instead = None
    assert len(ann.sync().sent) == 2


def test_waits_as_long_as_the_server_asks(ann):
    ann.recover()
    ann.instead = Answer(429, {"Retry-After": "60"}, b"")
    for expected in ("HTTP 429", "asked for a pause"):
        with pytest.raises(ForecallError, match=expected):
            ann.sync()
    assert len(ann.sent) == 1
