import json
from contextlib import suppress

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from forecalld.errors import ForecallError
from forecalld.kb import exchange, queries, tools
from tests.support.kb_machine import SINCE, Machine, look_up, report, use_tool

ODD_VALUES = st.recursive(
    st.none()
    | st.booleans()
    | st.floats()
    | st.sampled_from([10**400, "\ud800", "\0", "%s ?", "shop", "worked", "preflight", "type"])
    | st.text("a_ é<", max_size=8),
    lambda inner: (
        st.lists(inner, max_size=2)
        | st.dictionaries(
            st.sampled_from(["type", "properties", "\ud800", "\0"]), inner, max_size=2
        )
    ),
    max_leaves=5,
)


def confirm(db, record_id, caller, outcome="worked"):
    return use_tool(db, "kb_confirm", caller, record_id=record_id, outcome=outcome)


def test_finds_what_was_learned_and_notes_the_handover(db):
    machine = Machine(db)
    machine.recover()
    (found,) = look_up(db)
    assert found["workaround"] == "adding `since` (string)"
    assert (found["match"], found["evidence"]) == ("exact", "fixed this 1 of 1 times")
    handed = queries.failure_details(db, found["record_id"])["handed_over"]
    assert [(e["event"], e["record_id"]) for e in handed] == [("lookup", found["record_id"])]


@pytest.mark.parametrize(
    ("known", "asked", "is_found"),
    [
        (SINCE, "the range needs a start", True),
        (SINCE, "Error: Bad request - the range needs some start (ISO date)", True),
        (SINCE, "connection reset by peer", False),
        ("upstream request gave HTTP status 401", "upstream request gave HTTP status 404", False),
        ("日付の形式が正しくありません", "エラー: 日付の形式が正しくない", True),
    ],
)
def test_finds_near_matches_and_not_other_faults(db, known, asked, is_found):
    report(db, error_text=known)
    assert [found["match"] for found in look_up(db, error_text=asked)] == ["near"] * is_found


def test_finds_an_old_near_match_among_many(db):
    wanted = report(db, error_text="the zeppelin hangar is flooded today")
    with db.transaction():
        for number in range(110):
            word = "".join(chr(97 + int(digit)) for digit in f"{number:03}")
            report(db, error_text=f"the {word}ville depot has closed today")
    assert look_up(db, error_text="zeppelin hangar flooded")[0]["record_id"] == wanted


def test_keeps_to_the_server_and_tool_however_they_are_spelled(db):
    Machine(db, server="my.shop v2", identity="npm:shop").recover()
    for server in ("my.shop v2", "my_shop_v2", "npm:shop"):
        assert look_up(db, server=server)
    assert look_up(db, server="my_shop_v2", tool="mcp__my_shop_v2__list_orders")
    assert not look_up(db, server="other")
    assert not look_up(db, server="my_shop_v2", tool="other")


@pytest.mark.parametrize(
    ("shape", "is_warned"),
    [
        (None, True),
        ({}, True),
        ({"limit": {"type": "string", "length": 2}}, True),
        ({"limit": {"type": "number"}}, False),
        ({"limit": "integer"}, False),
        ({"limit": 10}, False),
    ],
)
def test_a_preflight_names_the_pitfalls_that_the_call_would_meet(db, shape, is_warned):
    Machine(db).recover({}, {"limit": 5})
    assert len(look_up(db, error_text=None, mode="preflight", args_shape=shape)) == is_warned


def test_a_report_is_redacted_and_says_so(db):
    secret = "ghp_" + "Zq8" * 12
    answer = use_tool(
        db,
        "kb_report",
        server="shop",
        tool="pay",
        error_text=f"token {secret} expired",
        workaround=f"ask ann@example.com, who has {secret}",
        notes=f"it was {secret}",
        args_shape={"ann@example.com": secret},
    )
    use_tool(db, "kb_dispute", record_id=answer["record_id"], reason=f"leaks {secret}")
    stored = json.dumps([answer, queries.failure_details(db, answer["record_id"])])
    assert secret not in stored
    assert "ann@" not in stored
    assert answer["redacted"]["email"] == 1


def test_a_report_joins_the_group_that_the_sensor_made_whichever_came_first(db):
    machine = Machine(db)
    report(db, "make the customer first", error_text="no customer walter")
    assert "make the customer first" in machine.hint({"who": "walter"}, "no customer walter")
    machine.hint({"who": "yvonne"}, "no customer yvonne")
    report(db, "check the spelling", error_text="no customer yvonne")
    assert [(g["count"], len(g["workarounds"])) for g in machine.failures()] == [(2, 2)]


def test_a_record_is_reproduced_by_one_other_and_verified_by_two(db):
    record_id = report(db, caller="author")
    callers = ("author", "second", "second", "third")
    states = [confirm(db, record_id, caller)["state"] for caller in callers]
    assert states == ["reported", "reproduced", "reproduced", "verified"]
    changed = confirm(db, record_id, "third", "failed")
    assert (changed["state"], changed["worked"], changed["failed"]) == ("reproduced", 1, 1)


def test_reporting_twice_makes_one_record_and_no_confirmation(db):
    assert report(db, "Pass a  date") == report(db, "pass a date", caller="second")
    assert [found["state"] for found in look_up(db)] == ["reported"]


def test_a_disputed_record_is_no_longer_found_and_cannot_be_reported_back(db):
    record_id = report(db)
    assert use_tool(db, "kb_dispute", record_id=record_id)["state"] == "disputed"
    report(db, caller="second")
    assert confirm(db, record_id, "third")["state"] == "disputed"
    assert look_up(db) == look_up(db, mode="preflight") == []


@pytest.mark.parametrize(
    ("name", "arguments", "named"),
    [
        ("kb_lookup", {"tool": "t"}, "`server`"),
        ("kb_lookup", {"server": "s", "tool": "t", "mode": "guess"}, "`mode`"),
        ("kb_lookup", {"server": "s", "tool": "t", "args_shape": []}, "`args_shape`"),
        ("kb_report", {"server": "s", "tool": "t", "error_text": "e"}, "`workaround`"),
        ("kb_report", {"error_text": "e", "workaround": "w" * 2001}, "2,000 characters"),
        ("kb_confirm", {"record_id": "abcd", "outcome": "great"}, "worked, failed"),
        ("kb_confirm", {"record_id": "abcd", "outcome": "worked"}, "no record"),
        ("kb_dispute", {"record_id": 7}, "`record_id`"),
    ],
)
def test_a_bad_call_is_told_what_is_wrong(db, name, arguments, named):
    with pytest.raises(ForecallError, match=named):
        use_tool(db, name, **arguments)


FIELDS = ["server", "tool", "error_text", "mode", "args_shape", "workaround", "notes", "reason"]


@settings(suppress_health_check=list(HealthCheck))
@given(
    name=st.sampled_from(list(tools.TOOLS)),
    odd=st.dictionaries(st.sampled_from([*FIELDS, "record_id", "outcome"]), ODD_VALUES, max_size=2),
)
def test_any_arguments_get_an_answer_or_a_clear_refusal(db, name, odd):
    usual = {"server": "s", "tool": "t", "error_text": "e", "workaround": "w", "outcome": "failed"}
    answer = {}
    with suppress(ForecallError):
        answer = use_tool(db, name, **{**usual, "record_id": report(db), **odd})
    assert json.dumps(
        [answer, *exchange.exported(db)], ensure_ascii=False, allow_nan=False
    ).encode()
