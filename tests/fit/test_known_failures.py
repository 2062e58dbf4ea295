"""Which of the KB's failures and workarounds `fix` takes for a tool list."""

from contextlib import closing
from pathlib import Path

import pytest

from forecalld import paths
from forecalld.storage import daemon_database
from tests.fit.scripted import tool
from tests.support.kb_machine import DATE, SINCE, Machine


@pytest.fixture
def machine(home):
    paths.make_state_folder()
    with closing(daemon_database.open_database()) as db:
        yield Machine(db)


def worklist(desk, *options, **about):
    desk.run("fix", desk.write("list.json", {"tools": [tool("list_orders")], **about}), *options)
    return Path("worklist.md").read_text()


@pytest.mark.parametrize(
    ("about", "is_taken"),
    [
        ({}, True),
        ({"alias": "shop"}, True),
        ({"alias": "Shop"}, True),
        ({"server": {"name": "mcp-shop"}}, True),
        ({"alias": "recipes"}, False),
        ({"alias": "recipes", "server": {"name": "shop"}}, False),
    ],
)
def test_a_list_with_an_alias_takes_only_that_servers_failures(desk, machine, about, is_taken):
    machine.call(error=SINCE)
    assert (SINCE in worklist(desk, **about)) is is_taken


def test_one_shared_tool_name_is_not_enough_unless_the_server_is_named(desk, machine):
    machine.call(error=SINCE)
    machine.call(tool="refund")
    machine.call(tool="ship")
    assert SINCE not in worklist(desk)
    assert SINCE in worklist(desk, "--field", "shop")


def test_a_faded_workaround_is_not_what_worked(desk, machine):
    machine.recover()
    assert "What worked: adding `since`" in worklist(desk)
    for _ in range(4):
        machine.hint()
        machine.call(DATE, SINCE)
    assert machine.failures()[0]["workarounds"][0]["faded"]
    assert SINCE in worklist(desk)
    assert "What worked" not in worklist(desk)
