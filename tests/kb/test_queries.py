import pytest

from forecalld.errors import ForecallError
from forecalld.kb import queries
from tests.support.kb_machine import SINCE, Machine


def test_lists_the_most_frequent_first_and_filters(db):
    machine = Machine(db)
    machine.call(error="404 Not Found", server="files", tool="read")
    machine.call(error=SINCE)
    machine.call(error=SINCE)

    def tools(**filters):
        return [group["tool"] for group in machine.failures(**filters)]

    assert tools() == ["list_orders", "read"]
    assert tools(limit=1) == tools(text="BAD request") == ["list_orders"]
    assert tools(server="files") == tools(tool="read") == ["read"]
    assert tools(text="%") == tools(server="\udc80") == tools(tool="\udc80") == []


def test_a_period_counts_only_what_fell_within_it(db):
    machine = Machine(db)
    start = machine.now
    for minutes in (0, 20, 40):
        machine.now = start + minutes * 60
        machine.call(error=SINCE)

    def counts(**period):
        return [(group["count"], group["total"]) for group in machine.failures(**period)]

    assert counts(since=start + 600) == counts(until=start + 1800) == [(2, 3)]
    assert counts(since=start + 600, until=start + 900) == counts(since=start + 3000) == []


def test_details_hold_the_history_and_each_handover(db):
    machine = Machine(db)
    machine.recover()
    machine.hint({"page": 2})
    machine.now += 1
    machine.brief()
    details = queries.failure_details(db, machine.failures()[0]["id"][:6])
    assert [entry["event"] for entry in details["history"]] == ["failed", "held", "failed"]
    assert [entry["event"] for entry in details["handed_over"]] == ["hint", "brief"]
    assert details["arguments"] == {"page": "number"}


@pytest.mark.parametrize("name", ["", "%", "%%%%", "____", "\udc80" * 5, "0" * 16])
def test_an_unknown_id_matches_nothing(db, name):
    Machine(db).recover()
    with pytest.raises(ForecallError, match="no failure or record"):
        queries.failure_details(db, name)
