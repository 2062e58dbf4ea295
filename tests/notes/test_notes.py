"""What a person writes reaches agents first, at the right moment, and with its paths only here."""

import json
from datetime import UTC, datetime

import pytest

from forecalld.config_schema import UNTIL_RESUMED, Ignore, Sensor
from forecalld.hints.peoples_notes import MAX_NOTES_CHARS
from forecalld.kb import exchange, retention
from forecalld.pipeline.advisor import Start
from tests.support.kb_machine import DATE, SINCE

TOKEN = "ghp_" + "a1B2" * 9


def test_a_note_is_told_once_at_the_first_of_three_moments(person):
    person.note("Prices are in cents.")
    assert "cents" in person.start()
    assert person.start("github") == ""
    assert "cents" in person.load()
    assert person.call(DATE) == ""
    person.new_conversation()
    assert ["cents" in person.call(DATE, tool=tool) for tool in ("a", "b")] == [True, False]
    agent = person.observe().agent
    assert "cents" in person.advise(agent, start=Start([("shop", "")], forgot=True))


def test_a_server_in_no_file_is_known_at_the_start_once_it_has_been_called(person):
    person.note("Prices are in cents.")
    assert person.brief() == ""
    person.call(DATE)
    assert "cents" in person.brief()


@pytest.mark.parametrize(
    ("written", "server", "tool", "is_told"),
    [
        ({"tool": "list_*"}, "shop", "list_orders", True),
        ({"tool": "list_*"}, "shop", "get_order", False),
        ({"tool": "list_order"}, "shop", "list_orders", False),
        ({"tool": "mcp__shop__list_orders"}, "shop", "list_orders", True),
        ({"server": "My Shop"}, "my_shop", "list_orders", True),
        ({"server": "slack"}, "plugin:slack:slack", "post", True),
        ({"server": "shop"}, "shop2", "list_orders", False),
    ],
)
def test_a_note_is_for_the_tools_that_it_names(new_person, written, server, tool, is_told):
    person = new_person(server=server)
    person.note("Prices are in cents.", **written)
    assert ("cents" in person.load(tool)) == is_told


def test_a_note_on_an_error_is_told_for_each_error_that_holds_its_text(person):
    person.note("Ask Bo for a seat.", when="no  Seat left")
    assert person.start() == person.load() == person.fail("Seats are fine") == ""
    told = [
        person.fail(error) for error in ("No seat\nleft!", "No seat\nleft!", "402 no seat left")
    ]
    assert ["Ask Bo" in hint for hint in told] == [True, False, True]


def test_a_note_on_an_error_comes_again_in_a_loop(person):
    person.note("Ask Bo for a seat.", when="seat")
    assert ["Ask Bo" in person.fail("no seat") for _ in range(4)] == [True, False, True, False]


def test_a_path_or_an_address_in_when_fits_only_itself(person):
    person.note("Start the tunnel.", when="10.0.0.5")
    assert person.fail("cannot reach 10.0.0.6") == ""
    assert "tunnel" in person.fail("refused by 10.0.0.5:5432")


def test_a_note_waits_with_its_failure_where_the_client_cannot_be_answered(person):
    person.note("Mount it.", when="/srv/shop/data")
    recorded, error = person.record(person.observe({}, "no file")), "no file /srv/shop/data/a"
    agent, errors = recorded.call.agent, {recorded.call.id: error}
    assert person.advise(agent, calls=[recorded], errors=errors, can_tell=False) == ""
    assert "Mount it." in person.advise(agent)


def test_a_note_comes_before_what_was_learned_and_is_not_called_unconfirmed(person):
    person.recover()
    person.recover()
    person.note("Dates are UTC.")
    person.note("Ask for a week.", when="needs a start")
    person.request("kb.add", server="shop", tool="list_orders", text=SINCE, workaround="Say when.")
    for told in (person.load(), person.hint()):
        assert told.index("Dates are UTC.") < told.index("Say when.") < told.index("`since`")
        assert "unconfirmed" not in told
    hint = person.hint()
    assert hint.index("Ask for a week.") < hint.index("`since`")


def test_notes_that_do_not_fit_one_hint_come_at_later_moments(person):
    for number in range(4):
        person.note(f"Rule {number}: {'be careful, ' * 35}")
    agent = person.observe().agent
    told = [person.advise(agent, start=Start([("shop", "")])), person.call(DATE)]
    assert all(len(hint) <= MAX_NOTES_CHARS for hint in told)
    assert [hint.count("Rule") for hint in told] == [2, 2]


def test_paths_and_addresses_stay_here_and_secrets_go_everywhere(person, new_person):
    ids = {person.note(f"Use /srv/shop/{name} on 10.0.0.5 with {TOKEN}") for name in ("a", "b")}
    assert person.note(f"Use /srv/shop/a on 10.0.0.5 with {TOKEN}") in ids
    told = person.load()
    assert all(f"Use /srv/shop/{name} on 10.0.0.5 with <SECRET>" in told for name in "ab")
    exported = list(exchange.exported(person.db))
    assert not any(part in json.dumps(exported) for part in ("/srv", "10.0.0.5", TOKEN))
    other = new_person()
    other.request("kb.import", groups=exported)
    assert other.load().count('imported: "Use <PATH> on <IP> with <SECRET>"') == 1
    person.request("kb.forget", ids=list(ids))
    assert person.db.query("SELECT * FROM kb_originals") == []
    assert person.load() == ""


def test_a_note_is_no_failure_and_outlasts_a_full_database(person):
    person.note("Prices are in cents.", tool="list_orders")
    assert person.failures() == []
    retention.shrink(person.db, lambda: True, person.now)
    assert person.load().count("cents") == 1


def test_no_note_is_told_of_an_ignored_server(person):
    person.note("Prices are in cents.")
    person.config = person.config._replace(ignore=Ignore(servers=("shop",)))
    assert person.start() == person.load() == ""


@pytest.mark.parametrize(
    ("until", "stops_advice", "is_told"),
    [
        (UNTIL_RESUMED, True, False),
        (UNTIL_RESUMED, False, True),
        (datetime(2020, 1, 1, tzinfo=UTC), True, True),
    ],
)
def test_only_a_pause_of_all_stops_advice_and_only_while_it_lasts(
    person, until, stops_advice, is_told
):
    person.recover()
    person.note("Prices are in cents.")
    sensor = Sensor(enabled=True, paused_until=until, pause_advice=stops_advice)
    person.config = person.config._replace(sensor=sensor)
    told = (person.start(), person.load(), person.hint(), person.look_up()["records"])
    assert [bool(one) for one in told] == [is_told] * 4


def test_the_list_has_each_things_source_evidence_and_last_telling(person):
    person.recover()
    person.recover()
    person.note("Ask Bo.", when="seat")
    (note,), (fix,) = person.listed("note"), person.listed("fix")
    assert (note.source, note.told, note.last_told_at) == ("here", "after_failure", None)
    assert (fix.source, fix.evidence, fix.told) == ("learned", "worked 2 of 2 times", "before_call")
    assert person.listed("pitfall")[0].evidence == "met in 2 conversations"
    person.fail("no seat")
    assert person.listed("note")[0].last_told_at == person.now


def test_importing_ones_own_export_adds_nothing(person):
    person.note("Mount /srv/shop.")
    for action in ("list", "count"):
        person.recover({"action": action}, {"action": action, **DATE})
    before = person.failures()
    assert [row["operation_argument"] for row in before] == ["action", "action"]
    assert person.request("kb.import", groups=list(exchange.exported(person.db))) == 0
    assert (person.failures(), len(person.listed("note"))) == (before, 1)


def test_kb_lookup_gives_notes_first_and_only_those_that_fit(person):
    def texts(**changes):
        return [record["workaround"] for record in person.look_up(**changes)["records"]]

    person.recover()
    person.note("Dates are UTC.")
    person.note("Mount it.", when="/srv/shop")
    person.note("Not this tool.", tool="refund")
    assert texts() == ["Dates are UTC.", "adding `since` (string)"]
    assert texts(error_text="no file /srv/shop/a") == ["Mount it.", "Dates are UTC."]
    assert texts(mode="preflight")[:2] == ["Dates are UTC.", "Mount it."]


def test_a_note_is_not_lost_to_a_later_failure_that_is_heard_of_with_it(person):
    person.recover()
    person.note("Ask Bo.", when="seat")
    person.new_conversation()
    failed = [person.observe({}, "no seat", tool="book"), person.observe({}, SINCE)]
    told = person.advise(failed[0].agent, calls=[person.record(call) for call in failed])
    assert told.index("Ask Bo.") < told.index("adding `since`")


def test_the_list_does_not_say_that_a_described_failure_was_met(person):
    person.request("kb.add", server="shop", tool="book", text="no seat", workaround="Ask Bo.")
    (pitfall,) = person.listed("pitfall")
    assert (pitfall.source, pitfall.evidence) == ("added", "not met here")
