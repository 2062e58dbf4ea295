import pytest

from forecalld.kb import editing
from tests.support.kb_machine import DATE, SINCE, Machine

ADD_SINCE = "adding `since` (string)"


@pytest.fixture
def machine(db):
    return Machine(db)


@pytest.mark.parametrize(
    ("before", "after", "learned"),
    [
        ({}, DATE, ADD_SINCE),
        ({"force": True}, {}, "dropping `force`"),
        ({"limit": "10"}, {"limit": 10}, "passing `limit` as number"),
        ({"state": "OPEN"}, {"state": "open"}, "changing the value of `state`"),
        ({"q": "shoes"}, {"query": "shoes"}, "adding `query` (string) and dropping `q`"),
        ({"by": {"a": 1}}, {"by": {"a": 1, "b": True}}, "adding `by.b` (boolean)"),
        ({"by": {"a": 1}}, {"by": {"a": 2}}, "changing the value of `by`"),
        ({}, {"by": {"a": 1, "b": 2}}, "adding `by` (object)"),
        ({"by": "x"}, {"by": {"a": 1}}, "passing `by` as object"),
        ({"who": "ann"}, {"who": "bob", **DATE}, ADD_SINCE),
        ({"who": "ann", "since": "x"}, {"who": "bob", **DATE}, "changing the value of `since`"),
    ],
)
def test_learns_how_the_call_changed(machine, before, after, learned):
    machine.recover(before, after)
    assert machine.workarounds() == [(learned, 1, 0)]


def test_learns_that_waiting_worked(machine):
    machine.call(error="429 Too Many Requests")
    machine.now += 30
    machine.call()
    assert machine.workarounds() == [("retrying the same call after a wait of about 30 s", 1, 0)]


def test_only_a_retry_that_waited_counts_against_waiting(machine):
    machine.call(error=SINCE)
    machine.now += 30
    machine.call()
    machine.hint()
    machine.call(error=SINCE)
    assert machine.workarounds()[0][1:] == (1, 0)
    machine.now += 30
    machine.call(error=SINCE)
    assert machine.workarounds()[0][1:] == (1, 1)


def test_learns_the_servers_tool_that_was_called_in_between(machine):
    machine.call(error="401 Unauthorized")
    machine.call(tool="login")
    machine.call(tool="read", server="files")
    machine.call(tool="logout", error="no session")
    machine.call()
    assert machine.workarounds() == [("calling `login` first", 1, 0)]


def test_a_tool_that_the_error_names_is_preferred_to_others_in_between(machine):
    machine.call(error="call login before anything else")
    for tool in ("help", "login", "whoami", "list_orders"):
        machine.call(tool=tool)
    assert machine.workarounds() == [("calling `login` first", 1, 0)]


def test_a_tool_in_between_may_have_supplied_the_new_value(machine):
    machine.call({"id": 1}, "no such order")
    machine.call(tool="find")
    machine.call({"id": 2})
    assert machine.workarounds() == [("calling `find` first and changing the value of `id`", 1, 0)]


def test_each_cause_on_the_way_gets_its_own_fix(machine):
    machine.call({}, "missing argument: owner")
    machine.call({"owner": "ann"}, "missing argument: repo")
    machine.call({"owner": "ann", "repo": "shop"})
    assert machine.workarounds("owner") == [("adding `owner` (string)", 1, 0)]
    assert machine.workarounds("repo") == [("adding `repo` (string)", 1, 0)]


def test_a_wrong_try_on_the_way_does_not_hide_the_first_calls_fix(machine):
    machine.call({}, SINCE)
    machine.call({"since": 5}, SINCE)
    machine.call(DATE)
    assert {text for text, *_ in machine.workarounds()} == {ADD_SINCE, "passing `since` as string"}


@pytest.mark.parametrize(
    "other", [{"conversation": "another"}, {"server": "another"}, {"tool": "another"}]
)
def test_a_success_elsewhere_is_no_recovery(machine, other):
    machine.call(error=SINCE)
    machine.call(DATE, **other)
    assert machine.workarounds() == []


def test_calls_that_name_no_conversation_are_not_related(machine):
    machine.recover(conversation="")
    assert machine.workarounds() == []


def test_a_success_much_later_is_no_recovery(machine):
    machine.call(error=SINCE)
    machine.now += 31 * 60
    machine.call(DATE)
    assert machine.workarounds() == []


def test_a_wholly_different_call_teaches_nothing(machine):
    machine.recover({f"old{n}": 1 for n in range(5)}, {f"new{n}": 1 for n in range(5)})
    assert machine.workarounds() == []


def test_counts_each_recovery_once_and_extra_changes_towards_the_known_fix(machine):
    machine.call(error=SINCE)
    machine.call(error=SINCE)
    machine.call(DATE)
    machine.call(DATE)
    machine.recover(after={**DATE, "limit": 5})
    assert machine.workarounds() == [(ADD_SINCE, 2, 0)]


def test_counts_a_workaround_that_did_not_hold_and_ranks_by_evidence(machine):
    machine.recover()
    machine.recover(after={"all": True})
    machine.hint()
    machine.call(DATE, SINCE)
    assert machine.workarounds() == [("adding `all` (boolean)", 1, 0), (ADD_SINCE, 1, 1)]


def test_one_server_under_two_aliases_is_one_and_two_under_one_alias_are_two(machine):
    machine.recover(server="gh", identity="npm:github")
    assert ADD_SINCE in machine.hint(server="github", identity="npm:github")
    assert machine.hint(server="github", identity="npm:gitea") == ""
    assert [group["count"] for group in machine.failures()] == [2, 1]
    assert [group["count"] for group in machine.failures(server="gh")] == [2]


def test_a_group_keeps_its_workaround_when_its_identity_becomes_known(machine):
    machine.recover()
    assert ADD_SINCE in machine.hint(identity="npm:shop")
    assert [(g["identity"], g["count"]) for g in machine.failures()] == [("npm:shop", 2)]


def test_a_group_forgotten_in_mid_recovery_stays_forgotten(machine):
    machine.call(error=SINCE)
    editing.forget(machine.db, [machine.failures()[0]["id"]], tell_team=False)
    machine.call(DATE)
    assert machine.failures() == []


def test_a_group_holds_a_bounded_number_of_workarounds_and_keeps_the_best(machine):
    machine.recover()
    machine.recover()
    for number in range(25):
        machine.recover(after={f"option{number}": 1})
    assert len(machine.workarounds()) == 20
    assert machine.workarounds()[0] == (ADD_SINCE, 2, 0)


def test_a_recovery_may_push_out_a_workaround_that_it_also_bears_out(machine):
    for number in range(20):
        machine.new_conversation()
        machine.call(error="401 Unauthorized")
        machine.call(tool=f"step{number}")
        machine.call()
    weakest = machine.failures()[0]["workarounds"][-1]["steps"][0]["name"]
    machine.call(error="401 Unauthorized")
    for tool in ("newcomer", weakest):
        machine.call(tool=tool)
    machine.call()
    assert len(machine.workarounds()) == 20
    assert f"calling `{weakest}` first" in [text for text, _, _ in machine.workarounds()]
