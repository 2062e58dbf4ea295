import pytest

from forecalld.kb import editing, retention
from forecalld.kb.store import effects
from forecalld.kb.store.usage import DAY_SECONDS
from forecalld.report.advice import advice_given
from forecalld.report.figures import health
from forecalld.sensor.directory import Callee
from tests.report.sample import Pipeline, conversation, pipeline
from tests.support import events
from tests.support.kb_machine import DATE, SINCE
from tests.support.waiting import wait_until

ORDERS = Callee("shop", "npm:shop", "list_orders")


@pytest.fixture
def machine():
    """Two past conversations made the mistake and put it right, so it is told from now on."""
    with pipeline() as made:
        made.now -= 60
        for event in (conversation(), conversation()):
            made.call(event, ORDERS, error=SINCE, imported=True)
            made.call(event, ORDERS, DATE, imported=True)
        yield made


def advice(machine, project=None):
    return advice_given(machine.db, health(machine.db), project, one_server=False)


def warned(machine, **changes):
    event = conversation(**changes)
    assert "since" in machine.load(event, ORDERS)
    return event


def outcomes(machine):
    counts = advice(machine)["occasions"][effects.BEFORE_CALL]
    return {outcome: counts[outcome] for outcome in effects.OUTCOMES if counts[outcome]}


def rates(machine):
    (pitfall,) = advice(machine)["pitfalls"]
    return [(pitfall[side]["failures"], pitfall[side]["calls"]) for side in ("before", "after")]


@pytest.mark.parametrize(
    ("errors", "outcome"),
    [
        ([], "not_called"),
        ([""], "avoided"),
        ([SINCE, ""], "made_anyway"),
        (["", SINCE], "made_anyway"),
        (["503 Service Unavailable"], "unclear"),
        (["503 Service Unavailable", ""], "avoided"),
    ],
)
def test_the_agents_own_later_calls_decide_what_followed(machine, errors, outcome):
    event = warned(machine)
    for error in errors:
        machine.call(event, ORDERS, {} if error else DATE, error)
    assert outcomes(machine) == {outcome: 1}
    assert rates(machine) == [(2, 4), (errors.count(SINCE), len(errors))]


def test_a_success_elsewhere_is_not_the_mistake_avoided(machine):
    event = warned(machine)
    machine.call(event, ORDERS._replace(tool="other"))
    machine.call(event, Callee("store", "npm:store", ORDERS.tool), DATE)
    machine.call(event._replace(agent="a subagent"), ORDERS, DATE)
    assert list(outcomes(machine)) == ["not_called"]


@pytest.mark.parametrize("changes", [{"hides_failures": True}, {"conversation": ""}])
def test_what_could_not_be_seen_is_not_called_avoided(machine, changes):
    event = conversation()._replace(**changes)
    machine.load(event, ORDERS)
    machine.call(event, ORDERS, DATE)
    assert outcomes(machine) == {"unclear": 1}


@pytest.mark.parametrize("seconds_later", [-DAY_SECONDS, 1])
def test_an_imported_call_counts_as_before_whenever_it_was_made(machine, seconds_later):
    event = warned(machine)
    machine.now += seconds_later
    machine.call(event, ORDERS, error=SINCE, imported=True)
    assert outcomes(machine) == {"not_called": 1}
    assert rates(machine) == [(3, 5), (0, 0)]


def test_each_message_is_counted_in_its_project(machine):
    here, there = conversation("/here"), conversation("/there")
    told = [machine.load(here, ORDERS), machine.call(there, ORDERS, error=SINCE)]
    assert (advice(machine)["messages"], advice(machine)["chars"]) == (2, len("".join(told)))
    own = advice(machine, machine.digests.lasting("/there"))
    assert (own["chars"], own["told"]) == (len(told[1]), 1)
    assert own["occasions"]["after_failure"]["not_called"] == 1


def test_a_restart_that_repeats_the_advice_counts_the_agent_once(machine):
    event = warned(machine)
    restarted = Pipeline(machine.db)
    restarted.load(event, ORDERS)
    restarted.call(event, ORDERS, DATE)
    assert outcomes(machine) == {"avoided": 1}
    assert advice(machine)["messages"] == 2


def test_the_accounts_are_tidied_and_forgotten_with_their_pitfall(machine):
    def rows():
        tables = ("advice_told", "advice_days", "advice_rates", "project_days")
        return [len(machine.db.query(f"SELECT * FROM {table}")) for table in tables]

    warned(machine)
    assert all(rows())
    retention.expire(machine.db, machine.now + 500 * DAY_SECONDS)
    assert rows() == [0, 0, 1, 0]
    editing.forget(machine.db, list(effects.read_rates(machine.db)), tell_team=False)
    assert not any(rows())


@pytest.mark.slow
def test_advice_from_the_hook_is_followed_across_a_killed_daemon(home, local_sensor):
    for name in ("first", "second"):
        local_sensor.hook(events.call(error=SINCE, session_id=name), "--sensor")
        local_sensor.hook(events.call(arguments=DATE, session_id=name), "--sensor")
    hint = events.hint_in(local_sensor.hook(events.load("mcp__shop__search", session_id="third")))
    # The daemon answers the hook first, and then writes down what it told.
    wait_until(lambda: home.json("report")["advice"]["told"])
    home.kill_daemon()
    local_sensor.hook(events.call(arguments=DATE, session_id="third"), "--sensor")
    given = home.json("report")["advice"]
    assert (given["told"], given["avoided"], given["chars"]) == (1, 1, len(hint))
    shown = home.run("report").stdout
    assert "50.0% of 4 calls before" in shown
    assert "0% of 1 call since" in shown
    assert "prevent" not in shown
