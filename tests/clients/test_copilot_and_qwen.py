"""Events captured from Copilot CLI and Qwen Code, which both borrow from other clients."""

import json

import pytest

from forecalld.clients.events.copilot import split_name
from forecalld.clients.events.reader import read_event
from tests.support.events import CAPTURED, captured


@pytest.mark.parametrize("client", ["claude-code", "copilot", "gemini", "qwen"])
def test_every_captured_event_is_taken_for_its_own_clients(client):
    files = CAPTURED.glob(f"{client}-*.json")
    assert {read_event(captured(file.stem)).client for file in files} == {client}


@pytest.mark.parametrize("client", ["copilot", "qwen"])
@pytest.mark.parametrize(
    ("event", "text", "failed"),
    [
        ("ok", "hi", False),
        ("structured", '{"degrees": 21}', False),
        ("is-error", "401 Unauthorized from upstream", True),
        ("rpc-error", "Invalid params: city", True),
    ],
)
def test_a_call_has_the_servers_own_words(client, event, text, failed):
    call = read_event(captured(f"{client}-{event}")).call
    assert (call.text, call.failed) == (text, failed)


@pytest.mark.parametrize(
    "payload",
    [
        captured("copilot-unknown-tool"),
        captured("copilot-ok", tool_name="read_bash"),
        captured("qwen-ok", tool_name="read_file"),
        captured("qwen-is-error", is_interrupt=True),
        # VS Code's own agent runs Copilot's hooks, whatever their matcher.
        captured("copilot-ok", tool_name="mcp_docs_get-page", tool_use_id="1"),
    ],
)
def test_what_reached_no_known_server_is_no_call(payload):
    assert read_event(payload).call is None


def test_no_answer_before_a_call_approves_it():
    copilot, qwen = (read_event(captured(f"{one}-pre-tool-use")) for one in ("copilot", "qwen"))
    assert copilot.refuse("no") == {"permissionDecision": "deny", "permissionDecisionReason": "no"}
    assert copilot.rewrite({"a": 1}, "why") == {
        "modifiedArgs": {"a": 1},
        "additionalContext": "why",
    }
    assert qwen.refuse("no")["hookSpecificOutput"]["permissionDecision"] == "deny"
    assert (qwen.rewrite, qwen.answer, copilot.answer) == (None, None, None)


def test_a_copilot_subagent_is_one_agent_from_its_start():
    start = read_event(captured("copilot-subagent-start"))
    call = read_event(captured("copilot-ok", session_id=start.agent, agent_id=start.agent))
    assert start.opens_conversation
    assert (call.conversation, call.agent) == (start.conversation, start.agent)


@pytest.mark.parametrize(
    ("joined", "names"),
    [
        ("my-shop-get-order", ("my-shop", "get-order")),
        ("my-list", ("my", "list")),
        ("my-co-db-v2-query", ("my.co/db v2", "query")),
        ("github-mcp-server-get_me", ("github-mcp-server", "get_me")),
        ("plugin-search", ("plugin", "search")),
        ("a-plugin-search", ("", "a-plugin-search")),
    ],
)
def test_copilots_names_are_split_at_a_known_server(joined, names):
    assert split_name(joined, ["my", "my-shop", "my.co/db v2"]) == names


def test_the_hash_in_a_name_that_qwen_rewrote_is_no_part_of_the_tools():
    (loaded,) = read_event(captured("qwen-tool-search")).loaded
    assert loaded.joined_name == "my_co-faulty__list_orders"


def test_an_ignored_server_stays_ignored_in_copilot(sensor):
    servers = {"mcpServers": {"my-mail": {"command": "a"}, "my-shop": {"command": "b"}}}
    file = sensor.home.write("mcp-config.json", json.dumps(servers))
    sensor.configure({"clients.copilot": str(file), "ignore.servers": ["my-mail", "a-plugin"]})
    sensor.start()
    for name in ("my-mail-read", "a-plugin-read", "my-shop-get-order"):
        result = {"text_result_for_llm": "Error: not found"}
        sensor.send(captured("copilot-ok", tool_name=name, tool_result=result))
    failures = sensor.home.json("failures")
    assert [(one["server"], one["tool"]) for one in failures] == [("my-shop", "get-order")]
