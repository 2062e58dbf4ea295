"""A ban holds wherever an agent is told anything, and whatever id the banned thing comes under."""

import json

import pytest

from forecalld.errors import ForecallError
from forecalld.kb import exchange
from forecalld.search import outcomes, reliability
from tests.support.kb_machine import DATE, SINCE, report

FIX = "adding `since`"


def learn(person, **changes):
    person.recover(**changes)
    person.recover(**changes)


def all_told(person):
    """The guard comes last, as it is asked about a call like those that failed."""
    told = [person.brief(), person.load(), person.look_up(), person.look_up(mode="preflight")]
    told.append(reliability.pitfalls(person.db, outcomes.store(), ("shop", "list_orders"), "shop"))
    person.new_conversation()
    told += [person.call({}, SINCE) for _ in range(3)]
    return [json.dumps(one) for one in (*told, person.plan({}))]


@pytest.fixture(autouse=True)
def own_state_folder(monkeypatch, tmp_path):
    monkeypatch.setenv("FORECALL_HOME", str(tmp_path / "state"))


def test_a_banned_fix_is_told_nowhere_until_it_is_unbanned(person):
    learn(person)
    told = [FIX in one for one in all_told(person)]
    assert told == [True, True, True, True, True, True, False, True, True]
    fix = person.listed("fix")[0].id
    person.ban(fix[:6])
    assert not any(FIX in one for one in all_told(person))
    assert person.listed("fix") == []
    person.unban(fix)
    assert [FIX in one for one in all_told(person)] == told


def test_a_banned_pitfall_is_told_nowhere_even_after_it_was_forgotten(person):
    learn(person)
    pitfall = person.listed("pitfall")[0].id
    person.ban(pitfall)
    person.request("kb.forget", ids=[pitfall])
    learn(person)
    assert not any(FIX in one or "needs a start" in one for one in all_told(person))
    assert person.listed("pitfall") == person.listed("fix") == []
    learn(person, error="`page` is required", after={"page": 1})
    assert "adding `page`" in person.load()


@pytest.mark.parametrize(
    "again",
    [{}, {"error": "No start date was given"}, {"server": "store"}, {"after": DATE | {"to": 1}}],
)
def test_a_ban_holds_when_the_fix_is_learned_again_in_any_form(new_person, again):
    person = new_person(identity="npm:shop")
    learn(person)
    (fix,) = person.listed("fix")
    person.ban(fix.id)
    person.request("kb.forget", ids=[fix.failure])
    learn(person, **again)
    (relearned,) = person.failures()[0]["workarounds"]
    assert (FIX in relearned["text"], relearned["banned"]) == (True, True)
    assert FIX not in person.load() + person.hint(error=again.get("error", SINCE))
    assert [ban["id"] for ban in person.unban(relearned["id"])] == [fix.id]


def test_a_ban_leaves_the_same_fix_of_other_tools_and_servers(person):
    learn(person)
    person.ban(person.listed("fix")[0].id)
    for elsewhere in ({"tool": "list_refunds"}, {"server": "bank"}):
        learn(person, **elsewhere)
        assert FIX in person.hint(**elsewhere)


def test_a_ban_holds_against_an_import_under_another_id(person, new_person):
    learn(person)
    (fix,) = person.listed("fix")
    person.ban(fix.id)
    person.request("kb.forget", ids=[fix.failure])
    other = new_person(identity="npm:shop")
    learn(other)
    person.request("kb.import", groups=list(exchange.exported(other.db)))
    assert person.failures()[0]["workarounds"][0]["id"] != fix.id
    assert not any(FIX in one for one in all_told(person))


def test_the_guard_makes_no_banned_repair(person):
    learn(person, before={"by": '{"a": 1}'}, after={"by": {"a": 1}})
    assert person.plan({"by": "{}"}).arguments == {"by": {}}
    person.ban(person.listed("fix")[0].id)
    verdict = person.plan({"by": "{}"})
    assert verdict is None or (
        verdict.arguments is None and "JSON string fixed" not in verdict.text
    )


def test_banned_words_are_not_told_whoever_writes_them_next(person):
    note = person.note("Run /opt/shop/reset first.")
    person.ban(note)
    person.request("kb.forget", ids=[note])
    person.note("run /opt/shop/reset  first", when="start")
    report(person.db, "Run /opt/shop/reset first.")
    assert not any("first" in one for one in all_told(person))
    person.note("Run /opt/shop/login first.")
    assert "login" in person.load()


def test_one_unknown_id_bans_nothing(person):
    note = person.note("Prices are in cents.")
    with pytest.raises(ForecallError, match="has the id 'ffff'"):
        person.ban(note, "ffff")
    with pytest.raises(ForecallError, match="is not banned"):
        person.unban(note)
    assert "cents" in person.load()
