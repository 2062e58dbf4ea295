"""One tool has one name, and two servers stay two."""

import json
import os

import pytest

from forecalld.clients.events.reader import read_event
from forecalld.sensor import listings
from forecalld.sensor.directory import Directory
from tests.support import events, rollouts
from tests.support.waiting import wait_until


def calls_by_tool(home):
    servers = home.json("report")["servers"]
    return {
        (one["server"], tool["tool"]): tool["calls"] for one in servers for tool in one["tools"]
    }


def gemini_call(tool):
    return events.captured("gemini-success", mcp_context={"server_name": "shop", "tool_name": tool})


def test_a_tool_keeps_one_name_across_clients_and_restarts(home, local_sensor):
    transcript = home.write("rollout-1.jsonl", rollouts.line(tool="orders.get-all"))
    local_sensor.hook(rollouts.success(transcript, "shop__orders_get_all"))
    home.run("daemon", "restart")
    local_sensor.send(events.call(tool="orders_get-all"))
    local_sensor.send(rollouts.success(transcript, "shop__orders_get_all"))
    local_sensor.send(gemini_call("orders.get-all"))
    assert calls_by_tool(home) == {("shop", "orders.get-all"): 5}


def test_a_group_stored_under_a_rewritten_name_goes_on_counting(home, local_sensor):
    local_sensor.hook(events.call(tool="orders_get", error="no such order"))
    home.run("daemon", "restart")
    transcript = home.write("rollout-1.jsonl", rollouts.line(tool="orders.get"))
    local_sensor.send(rollouts.event("Stop", transcript))
    assert [(one["tool"], one["count"]) for one in home.json("failures")] == [("orders_get", 2)]


def test_codexs_success_takes_its_true_names_from_the_transcript(home, local_sensor):
    line = rollouts.line(tool="get-docs", failed=False, server="my-docs", id="call_1")
    transcript = home.write("rollout-1.jsonl", line)
    local_sensor.hook(rollouts.success(transcript, "my_docs__get_docs", tool_use_id="call_1"))
    assert calls_by_tool(home) == {("my-docs", "get-docs"): 1}


def test_tools_that_a_client_tells_apart_stay_apart(home, local_sensor):
    local_sensor.start()
    for tool in ("get_all", "get-all", "get_all"):
        local_sensor.send(events.call(tool=tool))
    assert calls_by_tool(home) == {("shop", "get_all"): 2, ("shop", "get-all"): 1}


@pytest.mark.parametrize(
    "form", ["00000000-0000-4000-8000-00000000000{}", "db-10.0.0.{}", "kim{}@example.com"]
)
def test_aliases_that_redaction_hides_stay_two_servers(home, local_sensor, form):
    local_sensor.start()
    for number in (1, 2, 2):
        local_sensor.send(events.call(form.format(number), error="401 Unauthorized"))
    assert sorted(group["count"] for group in home.json("failures")) == [1, 2]
    assert local_sensor.files_holding(form.format(1)) == []


def test_a_loaded_tool_finds_a_server_that_is_in_no_file():
    directory, made = Directory(), read_event(events.call("claude.ai Gmail"))
    directory.target(made, made.call, {})
    found = {"matches": ["mcp__claude_ai_Gmail__read"]}
    search = read_event(events.call(tool_name="ToolSearch", tool_response=found))
    assert directory.target(search, search.loaded[0], {}) == ("claude.ai Gmail", "", "read")


def test_a_large_file_is_parsed_elsewhere_and_its_changes_arrive(home, monkeypatch):
    def write(**packages):
        entries = {alias: {"command": "npx", "args": [name]} for alias, name in packages.items()}
        document = {"projects": {"/projects/shop": {"mcpServers": entries}}}
        draft = home.write("draft", json.dumps({**document, "tips": "x" * listings.LARGE_BYTES}))
        os.replace(draft, home.path / ".claude.json")

    def identity(alias):
        event = read_event(events.call(alias))
        files = {"claude-code": str(home.path / ".claude.json")}
        return directory.target(event, event.call, files).identity

    monkeypatch.setattr(listings, "read_document", None)
    monkeypatch.setattr(listings, "REST_FACTOR", 0)
    directory = Directory()
    write(shop="first")
    assert identity("shop") == "npm:first"
    write(shop="second")
    assert identity("shop") == "npm:first"
    wait_until(lambda: identity("shop") == "npm:second", 20, "the new reading")
    write(shop="second", mail="private")
    assert identity("mail") == "npm:private"
