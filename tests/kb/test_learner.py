"""What is learned from a failure and the calls after it, and what is not."""

import json

import pytest

from forecalld.config_schema import Advice
from forecalld.kb import editing
from forecalld.pipeline import tidying
from tests.support.kb_machine import DATE, SINCE, Machine, daemon_database

ADD_SINCE = "adding `since` (string)"
VAGUE = "That did not go through"
BUSY = "429 Too Many Requests"


@pytest.fixture
def machine(db):
    return Machine(db, values=True)


@pytest.mark.parametrize(
    ("before", "after", "learned"),
    [
        ({}, DATE, ADD_SINCE),
        ({"limit": "10"}, {"limit": 10}, "passing `limit` as number"),
        ({"q": "shoes"}, {"query": "shoes"}, "renaming `q` to `query`"),
        ({"tag": "new"}, {"by": {"tag": "new"}}, "renaming `tag` to `by.tag`"),
        ({"a": {"b": "x y"}}, {"c": {"b": "x y"}}, "renaming `a` to `c`"),
        (
            {"rows": [{"t": "hi"}]},
            {"rows": [{"text": "hi"}]},
            "renaming `rows[].t` to `rows[].text`",
        ),
        ({"by": {"a": 1}}, {"by": {"a": 1, "b": True}}, "adding `by.b` (boolean)"),
        ({"by": '{"a": 1}'}, {"by": '{"a": 1, "b": "x"}'}, "adding `by.b` (string)"),
        ({"r": [{"n": 1}, {}]}, {"r": [{"n": 1}, {"n": 2}]}, "adding `r[].n` (number)"),
        ({}, {"by": {"a": 1, "b": 2}}, "adding `by` (object)"),
        ({"by": '{"a": 1}'}, {"by": {"a": 1}}, "passing `by` as an object, not a JSON string"),
        ({"r": ['{"a": 1}']}, {"r": [{"a": 1}]}, "passing `r[]` as an object, not a JSON string"),
        ({"cursor": ""}, {}, "dropping `cursor` when it is empty"),
        ({"state": "OPEN"}, {"state": "open"}, "giving `state` in lower case"),
        ({"file": "a/b.txt"}, {"file": "/srv/a/b.txt"}, "giving `file` as an absolute path"),
        ({"file": "/srv/b.txt"}, {"file": "b.txt"}, "giving `file` as a relative path"),
        ({"site": "a.test/b"}, {"site": "https://a.test/b"}, "giving `site` as a full URL"),
        ({"day": "3/14/26"}, {"day": "2026-03-14"}, "giving `day` as a date (YYYY-MM-DD)"),
        (
            {"day": "2026-03-14"},
            {"day": "20260314"},
            "giving `day` as a date without dashes (YYYYMMDD)",
        ),
        ({"zone": "PST"}, {"zone": "US/Pacific"}, 'replacing "PST" with "US/Pacific" in `zone`'),
        (
            {"sql": "SELECT a FROM t WHERE a ILIKE b"},
            {"sql": "SELECT a FROM t WHERE a LIKE b"},
            'replacing "ILIKE" with "LIKE" in `sql`',
        ),
    ],
)
def test_learns_how_the_call_was_put_right(machine, before, after, learned):
    machine.recover(before, after, VAGUE)
    assert machine.workarounds() == [(learned, 1, 0)]


@pytest.mark.parametrize(
    ("before", "after", "error"),
    [
        ({"who": "ann", "at": "hall"}, {"who": "bob", "at": "yard", **DATE}, VAGUE),
        ({"ids": [1], "notify": "ann"}, {"ids": [1]}, VAGUE),
        ({"dryRun": True}, {}, VAGUE),
        ({"confirm": True}, {}, "`confirm` is not allowed"),
        ({}, {"force_detach": True, "mode": "x"}, VAGUE),
        ({"cmd": "git push origin"}, {"cmd": "git push --force"}, VAGUE),
        ({"password": "tulipfield"}, {"password": "rosegarden"}, VAGUE),
        ({"q": "oak"}, {"q": "oak", "lang": "en"}, BUSY),
        ({"q": "oak"}, {"q": "ash"}, BUSY),
        ({"action": "read_blob"}, {"action": "show_tags", "ref": "x"}, VAGUE),
        ({}, {f"new{n}": n for n in range(5)}, VAGUE),
        ({}, {}, VAGUE),
    ],
)
def test_learns_nothing_from_other_work_or_a_weakened_safeguard(machine, before, after, error):
    machine.recover(before, after, error)
    assert machine.workarounds() == []


def test_what_the_error_names_is_the_fix_and_the_rest_came_along(machine):
    after = {"who": "bob", "sort": "asc", **DATE}
    machine.recover({"who": "ann"}, after, "`since` is required")
    assert machine.workarounds() == [(ADD_SINCE, 1, 0)]


def test_an_argument_is_dropped_only_if_the_error_refuses_it(machine):
    machine.recover({"sort": "asc"}, {}, "Unknown argument: sort")
    machine.recover({"sort": "asc"}, {}, "sort has a bad value", tool="other")
    assert machine.workarounds() == [("dropping `sort`", 1, 0)]


def test_only_a_bound_on_the_work_helps_a_large_result(machine):
    large = "The result exceeds the size limit"
    machine.recover({"per_page": 100}, {"per_page": 5, "sort": "asc"}, large)
    assert machine.workarounds() == [("giving `per_page` a smaller number", 1, 0)]


def test_only_a_retry_that_waited_counts_against_waiting(machine):
    machine.call(error=BUSY)
    machine.now += 30
    machine.call()
    assert machine.workarounds() == [("retrying the same call after a wait of about 30 s", 1, 0)]
    machine.hint(error=BUSY)
    machine.call(error=BUSY)
    assert machine.workarounds()[0][1:] == (1, 0)
    machine.now += 30
    machine.call(error=BUSY)
    assert machine.workarounds()[0][1:] == (1, 1)


def recover_after(machine, *tools, error="No workspace is in focus"):
    machine.hint(error=error)
    for tool in tools:
        machine.call(tool=tool)
    machine.call()


def test_a_first_step_is_the_tool_that_came_before_every_recovery(machine):
    recover_after(machine, "list_things", "focus")
    recover_after(machine, "focus", "get_settings")
    assert machine.workarounds() == [("calling `focus` first", 2, 0)]


def test_a_tool_that_the_error_names_is_preferred_to_others_in_between(machine):
    recover_after(machine, "help", "login", "whoami", error="call login before anything else")
    assert machine.workarounds() == [("calling `login` first", 1, 0)]


@pytest.mark.parametrize("tool", ["delete_bucket", "move_file", "resetAll"])
def test_no_tool_that_destroys_is_a_first_step(machine, tool):
    recover_after(machine, "list_things", tool, error=f"Taken; see {tool}")
    assert machine.workarounds() == []


def test_a_new_value_is_looked_up_where_it_was_found(machine):
    machine.call({"lane": "Done"}, "That is not on this board")
    machine.call(tool="board", result='["Icebox", "Up next"]')
    machine.call(tool="people", result='["Ann"]')
    machine.call({"lane": "Up next"})
    assert machine.workarounds() == [("taking `lane` from the result of `board`", 1, 0)]


def test_another_tool_is_used_instead_unless_the_agent_comes_back(machine):
    update = {"sql": "UPDATE bins SET qty = 4"}
    machine.call(update, "This tool accepts reads only")
    machine.call(update, tool="change_rows")
    assert machine.workarounds() == [("using `change_rows` instead", 1, 0)]
    machine.call(update)
    assert "instead" not in machine.hint(update, "This tool accepts reads only")


def test_each_cause_on_the_way_gets_its_own_fix(machine):
    machine.call({}, "missing argument: owner")
    machine.call({"owner": "ann"}, "missing argument: repo")
    machine.call({"owner": "ann", "repo": "shop"})
    assert machine.workarounds("owner") == [("adding `owner` (string)", 1, 0)]
    assert machine.workarounds("repo") == [("adding `repo` (string)", 1, 0)]


@pytest.mark.parametrize(
    "other",
    [
        {"conversation": "another"},
        {"subagent": "scout"},
        {"server": "another"},
        {"tool": "another"},
        {"duration_ms": 5_000},
    ],
)
def test_a_success_elsewhere_or_begun_earlier_is_no_recovery(machine, other):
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


def test_counts_each_conversation_once_and_extra_changes_towards_the_known_fix(machine):
    for arguments, error in [({}, SINCE), ({}, SINCE), (DATE, None)] * 2:
        machine.call(arguments, error)
    machine.recover(after={**DATE, "limit": 5})
    assert machine.workarounds() == [(ADD_SINCE, 2, 0)]


def test_a_failure_counts_only_against_the_fix_that_was_tried(machine):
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


def test_errors_that_list_the_users_own_columns_are_one_group(machine):
    for columns in (["Status", "Due"], ["Owner"], ["Price", "Stock", "Shelf"]):
        error = f"Property {columns[0]} is not editable. Known properties: {', '.join(columns)}"
        machine.hint({"properties": dict.fromkeys(columns, 1)}, error)
    assert [group["count"] for group in machine.failures()] == [3]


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


def test_values_are_kept_only_by_choice_and_never_exported(home, local_sensor):
    def teach():
        for _ in range(2):
            machine.recover({"stage": "larkspur"}, {"stage": "marigold"}, VAGUE)

    machine = Machine(daemon_database(home.state / "forecall.db"))
    teach()
    assert local_sensor.files_holding("marigold") + local_sensor.files_holding("larkspur") == []
    machine.config = machine.config._replace(advice=Advice(values=True))
    teach()
    assert 'replacing "larkspur" with "marigold"' in machine.load()
    assert json.loads(home.run("kb", "export").stdout)["groups"][0]["records"] == []
    tidying.forget_values(machine.db)
    assert local_sensor.files_holding("marigold") + local_sensor.files_holding("larkspur") == []
    assert machine.workarounds() == []
    machine.db.close()


@pytest.mark.parametrize(("bad", "good", "told"), [(700, 2, "700"), ("700", "2", '"700"')])
def test_a_kept_value_is_told_in_its_own_type(machine, bad, good, told):
    for _ in range(3):
        machine.recover({"floor": bad}, {"floor": good}, "There is no lift to 700")
    assert [failure["trigger"] for failure in machine.failures()] == [f"`floor` is {told}"]
