"""After a real `setup`, the real Copilot CLI and Qwen Code against a scripted model."""

import json

import pytest

from tests.support import copilot, qwen
from tests.support.chat_completions import tool_results
from tests.support.claude_code import FAULTY
from tests.support.fake_kb import KEY
from tests.support.mcp_kb import LOOKUP_ANSWER, mcp_kb

pytestmark = [pytest.mark.slow, pytest.mark.real]

RIGS = {"copilot": copilot, "qwen": qwen}
SERVER = "my-shop"
MISTAKE, FIX = ("list_orders", {"since": 2026}), ("list_orders", {"since": "2026-01-01"})


def set_up(home, name, *options):
    RIGS[name].prepare(home.path, {SERVER: FAULTY})
    home.run("setup", "--sensor", "--hook", *options)
    return RIGS[name]


def named(client, *calls):
    return [(client.tool_name(SERVER, tool), arguments) for tool, arguments in calls]


@pytest.mark.parametrize("name", RIGS)
def test_the_client_has_our_server_and_instructions_and_its_calls_are_recorded(home, name):
    tools = ["ok", "is_error", "soft_error", "rpc_error", "invented"]
    with mcp_kb() as (url, received):
        client = set_up(home, name, "--url", url, "--key", KEY)
        lookup = (client.tool_name("forecall", "kb_lookup"), {"server": "a", "tool": "b"})
        last = client.run(home.path, [*named(client, *((tool, {}) for tool in tools)), lookup])[-1]
        home.run("flush")
    assert LOOKUP_ANSWER in tool_results(last)[-1]
    assert "known failures of MCP tools" in json.dumps(last)
    assert {group["tool"]: group["text"] for group in home.json("failures")} == {
        "is_error": "401 Unauthorized from upstream",
        "soft_error": "Error: rate limit exceeded, retry in 30 s",
        "rpc_error": "Invalid params: city",
    }
    sent = [body for path, body in received if path == "/sensor"]
    assert [(body["server"], body["env"]["client"]) for body in sent] == [(SERVER, name)] * 4


@pytest.mark.parametrize("name", RIGS)
def test_what_was_learned_comes_with_the_next_failure(home, name):
    client = set_up(home, name, "--local")
    home.run("doctor")
    client.run(home.path, named(client, MISTAKE, FIX))
    before, after = client.run(home.path, named(client, MISTAKE))
    assert "400 Bad Request" in tool_results(after)[0]
    assert json.dumps(after).count("fixed this") == json.dumps(before).count("fixed this") + 1


def test_qwen_is_advised_when_it_loads_a_tool(home):
    set_up(home, "qwen", "--local")
    for _ in range(2):
        qwen.run(home.path, named(qwen, MISTAKE, FIX))
    settings = json.loads((home.path / ".qwen/settings.json").read_text())
    del settings["hooks"]["SessionStart"]
    home.write(".qwen/settings.json", json.dumps(settings))
    last = qwen.run(home.path, [("tool_search", {"query": "list_orders"})])[-1]
    assert "Forecall" in tool_results(last)[0]


@pytest.mark.parametrize("name", RIGS)
def test_the_guard_refuses_once_and_approves_nothing(home, name):
    client = set_up(home, name, "--local", "--guard")
    for _ in range(3):
        client.run(home.path, named(client, MISTAKE, MISTAKE, FIX))
    refused, again = tool_results(client.run(home.path, named(client, MISTAKE, MISTAKE))[-1])
    assert "send it again" in refused
    assert "400 Bad Request" in again
    seen = home.json("status")["calls"]["seen"]
    calls = named(client, MISTAKE, MISTAKE, FIX)
    unapproved = tool_results(client.run(home.path, calls, approved=False)[-1])
    assert all("permission" in result for result in unapproved[1:])
    assert home.json("status")["calls"]["seen"] == seen
