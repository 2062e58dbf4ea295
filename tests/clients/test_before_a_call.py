"""Events that come before a call, and the answers that only a certain client may get."""

import pytest

from forecalld.clients.events.reader import read_event
from tests.support import events

BEFORE = {"hook_event_name": "PreToolUse", "session_id": "s", "tool_name": "mcp__shop__list"}
PLAIN = {**BEFORE, "tool_input": {"a": 1}, "tool_use_id": "toolu_1"}
CLAUDE = {**PLAIN, "mcp_server": {"name": "shop", "source": "user"}}
CODEX = {**PLAIN, "tool_use_id": "exec-1", "turn_id": "t", "transcript_path": "/x/rollout-1.jsonl"}


def test_claude_codes_rewrite_carries_no_decision():
    event = read_event(CLAUDE)
    assert (event.planned.server, event.planned.arguments, event.call) == ("shop", {"a": 1}, None)
    assert event.rewrite({"b": 1}, "why")["hookSpecificOutput"] == {
        "hookEventName": "PreToolUse",
        "updatedInput": {"b": 1},
        "additionalContext": "why",
    }
    assert event.refuse("no")["hookSpecificOutput"]["permissionDecision"] == "deny"


@pytest.mark.parametrize("payload", [CODEX, {**CODEX, "transcript_path": None}])
def test_codexs_rewrite_carries_the_decision_that_it_needs(payload):
    answer = read_event(payload).rewrite({"b": 1}, "why")["hookSpecificOutput"]
    assert (answer["permissionDecision"], answer["updatedInput"]) == ("allow", {"b": 1})


@pytest.mark.parametrize(
    "payload",
    [
        PLAIN,
        {**CLAUDE, "cursor_version": "3.0"},
        {**CLAUDE, "timestamp": "2026-01-01T00:00:00Z"},
        {**CLAUDE, "turn_id": "t"},
        {**CLAUDE, "turn_id": "t", "transcript_path": "/x/rollout-1.jsonl"},
        {**PLAIN, "turn_id": "t"},
        {**CODEX, "tool_input": '{"a": '},
        {**CLAUDE, "tool_name": "Bash"},
    ],
)
def test_a_call_is_left_alone_when_anything_is_in_doubt(payload):
    event = read_event(payload)
    assert (event.refuse, event.rewrite) == (None, None)


def test_geminis_own_argument_is_hidden_but_survives_a_rewrite():
    after = {**events.captured("gemini-success"), "tool_input": {"a": 1, "wait_for_previous": True}}
    before = read_event({**after, "hook_event_name": "BeforeTool"})
    assert before.planned.arguments == read_event(after).call.arguments == {"a": 1}
    answer = before.rewrite({"b": 1}, "why")["hookSpecificOutput"]
    assert answer["tool_input"] == {"b": 1, "wait_for_previous": True}
    assert before.refuse("no") == {"decision": "deny", "reason": "no"}


def test_a_tool_search_names_the_mcp_tools_that_it_loaded():
    found = {"matches": ["mcp__shop__list", "WebFetch", 7]}
    event = read_event(
        {"hook_event_name": "PostToolUse", "tool_name": "ToolSearch", "tool_response": found}
    )
    assert ([call.joined_name for call in event.loaded], event.call) == (["shop__list"], None)
    assert event.answer("hint")["hookSpecificOutput"]["additionalContext"] == "hint"


@pytest.mark.parametrize("marks", [{}, {"turn_id": "t"}])
def test_a_subagent_opens_a_conversation_of_its_own(marks):
    event = read_event({"hook_event_name": "SubagentStart", "agent_id": "a1", **marks})
    assert (event.opens_conversation, event.agent) == (True, "a1")
    assert event.answer("brief")["hookSpecificOutput"]["hookEventName"] == "SubagentStart"


def test_cursors_session_start_carries_the_brief():
    event = read_event({"hook_event_name": "sessionStart", "cursor_version": "3.0"})
    assert event.opens_conversation
    assert event.answer("brief") == {"additional_context": "brief"}
