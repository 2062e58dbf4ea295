"""The guard repairs what cannot change a call's meaning, and refuses a doomed call once."""

import pytest

from tests.support.kb_machine import DATE, SINCE, Machine


@pytest.fixture
def machine(db):
    return Machine(db)


def taught(machine, before, after, error=SINCE, times=2):
    for _ in range(times):
        machine.recover(before, after, error)
    machine.new_conversation()
    return machine


@pytest.mark.parametrize(
    ("before", "after", "planned", "repaired"),
    [
        ({"by": '{"a": 1}'}, {"by": {"a": 1}}, {"by": '{"b": 2}'}, {"by": {"b": 2}}),
        ({"r": ['{"a": 1}']}, {"r": [{"a": 1}]}, {"r": ["{}", "{}"]}, {"r": [{}, {}]}),
        ({"q": "x", "after": ""}, {"q": "x"}, {"q": "y", "after": ""}, {"q": "y"}),
        ({"r": [{"t": "x"}]}, {"r": [{"text": "x"}]}, {"r": [{"t": 1}]}, {"r": [{"text": 1}]}),
    ],
)
def test_repairs_a_proven_slip_and_says_so(machine, before, after, planned, repaired):
    verdict = taught(machine, before, after).plan(planned)
    assert verdict.arguments == repaired
    assert verdict.text.startswith("Forecall repaired this call by ")


@pytest.mark.parametrize(
    ("before", "after", "planned"),
    [
        ({"q": "x"}, {"query": "x"}, {"q": "y", "query": "z"}),
        ({"q": "x"}, {"by": {"q": "x"}}, {"q": "y"}),
        ({"by": '{"a": 1}'}, {"by": {"a": 1}}, {"by": "[1]"}),
        ({"by": '{"a": 1}'}, {"by": {"a": 1}}, {"by": '{"a": NaN}'}),
        ({"after": ""}, {}, {"after": "c1"}),
        ({"limit": "5"}, {"limit": 5}, {"limit": "7"}),
    ],
)
def test_changes_nothing_that_could_mean_something_else(machine, before, after, planned):
    verdict = taught(machine, before, after).plan(planned)
    assert verdict is None or verdict.arguments is None


def test_repairs_nothing_seen_once_or_whose_faulty_form_has_worked(machine):
    assert taught(machine, {"q": "x"}, {"query": "x"}, times=1).plan({"q": "y"}) is None
    taught(machine, {"q": "x"}, {"query": "x"}, times=3).call({"q": "w"})
    assert machine.plan({"q": "y"}).arguments is None


def test_refuses_a_known_trigger_once_with_the_gist_and_the_fix(machine):
    taught(machine, {"who": "ann"}, {"who": "ann", **DATE}, "`since` is required")
    assert machine.plan({"who": "bob", **DATE}) is None
    verdict = machine.plan({"who": "bob"})
    assert verdict.arguments is None
    assert '"`since` is required"' in verdict.text
    assert "adding `since` (string)" in verdict.text
    assert machine.plan({"who": "bob"}) is None


def test_lets_a_trigger_pass_that_often_works(machine):
    taught(machine, {"who": "ann"}, {"who": "ann", **DATE}, "`since` is required")
    machine.call({"who": "cyd"})
    assert machine.plan({"who": "bob"}) is None


@pytest.mark.parametrize(("error", "refused"), [("n must be even", True), ("timed out", False)])
def test_refuses_the_call_that_just_failed_only_for_a_lasting_cause(machine, error, refused):
    machine.call({"n": 1}, error)
    assert machine.plan({"n": 3}) is None
    assert [bool(machine.plan({"n": 1})) for _ in range(2)] == [refused, False]
