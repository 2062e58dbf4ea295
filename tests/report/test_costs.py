import json
import sys

import pytest

from forecalld import config
from forecalld.report.findings import findings_in
from forecalld.report.local import Scope, local_report
from forecalld.storage import database
from tests.connect import wire_server
from tests.report.sample import observation, recording, write_dump

TOOLS = {"my.shop": ["orders.list", "refund", "private"], "calendar": ["list_events"]}


def reported(**scope):
    with database.reading() as db:
        report = local_report(db, Scope(30, **scope), config.load(), pytest.fail)
    costs = {
        one["server"]: one["never_called"] and [tool["tool"] for tool in one["never_called"]]
        for one in report["definitions"]
    }
    return costs, [(one["kind"], one["server"]) for one in findings_in(report)]


def test_tools_are_never_called_only_once_calls_are_recorded(home):
    write_dump(home, TOOLS)
    assert reported() == ({"my.shop": None, "calendar": None}, [])
    config.update({"ignore.tools": ["private"]})
    with recording() as record:
        record(observation("my_shop", "orders_list", at=86_400))
    assert reported() == (
        {"my.shop": ["refund"], "calendar": ["list_events"]},
        [("idle_tools", "my.shop"), ("idle_server", "calendar")],
    )
    assert reported(server="calendar")[1] == [("idle_server", "calendar")]


def test_a_server_whose_calls_are_not_seen_and_a_broken_list_are_not_blamed(home):
    write_dump(home, TOOLS)
    config.update({"ignore.servers": ["calendar"]})
    home.write("dump/my.shop.json", "{broken")
    with recording() as record:
        record(observation("other"))
    assert reported() == ({"calendar": None}, [])


@pytest.mark.slow
def test_a_server_that_does_not_start_is_named_with_its_cause_until_it_does(home, local_sensor):
    def add(alias, spec):
        file = home.write(f"{alias}.spec", json.dumps(spec))
        entry = {"command": sys.executable, "args": [wire_server.__file__, str(file)]}
        local_sensor.add_server(alias, entry)

    working = {"pages": {"first": {"tools": [wire_server.GOOD]}}}
    add("fine", working)
    add("broken", {"faults": {"initialize": "exit"}})
    home.run("dump", "--all", "lists", "--yes", status=2)
    report = home.json("report")
    tokens = report["definitions"][0]["tokens"]
    assert f"about {tokens} tokens" in home.run("lint", "--advice", "lists/fine.json").stdout
    (finding,) = report["findings"]
    assert (finding["server"], "no database" in finding["message"]) == ("broken", True)
    assert finding["fix"] in home.run("report").stdout
    fine, broken = home.json("doctor", "--servers", status=1)
    assert (fine["ok"], f"{tokens} tokens" in fine["message"]) == (True, True)
    assert (broken["ok"], "no database" in broken["message"]) == (False, True)
    add("broken", working)
    assert "All is well" in home.run("doctor", "--servers").stdout
    assert home.json("report")["findings"] == []


@pytest.mark.slow
def test_doctor_starts_a_repositorys_servers_only_when_asked(home):
    entry = {"command": "touch", "args": [str(home.path / "started")]}
    home.write(".claude.json", "{}")
    home.write("work/.mcp.json", json.dumps({"mcpServers": {"theirs": entry}}))
    assert "--project" in home.run("doctor", "--servers", cwd=home.path / "work").stdout
    assert not (home.path / "started").exists()
    home.run("doctor", "--servers", "--project", cwd=home.path / "work", status=1)
    assert (home.path / "started").exists()
