"""Advice and the guard under the real clients, against a scripted model."""

import json
import re

import pytest

from tests.support import claude_code, codex, gemini, outside

pytestmark = [pytest.mark.slow, pytest.mark.real]

ORDERS = "mcp__faulty__list_orders"
RIGHT, MISNAMED, MISSING = {"since": "2026-01-01"}, {"from": "2026-01-01"}, {}
LOAD = ("ToolSearch", {"query": f"select:{ORDERS}"})
DEFERRED = {"ENABLE_TOOL_SEARCH": "true"}
ANSWER = re.compile(r"order\W+1\b|1 order")


def test_a_later_conversation_and_its_subagent_are_told_as_they_load_the_tool(home):
    outside.program("claude")
    home.run("setup", "--local", "--client", "claude-code", "--sensor", "--hook", "--yes")
    for _ in range(2):
        claude_code.run(home.path, [LOAD, (ORDERS, MISNAMED), (ORDERS, RIGHT)], env=DEFERRED)
    # What most of a project's conversations have met would be told at the start instead.
    for _ in range(2):
        claude_code.run(home.path, [LOAD, ("mcp__faulty__ok", {})], env=DEFERRED)

    calls = [LOAD, (ORDERS, RIGHT)]
    requests = claude_code.run(
        home.path, [*calls, claude_code.START_SUBAGENT], env=DEFERRED, subagent_calls=calls
    )
    for in_subagent in (False, True):
        own = [r for r in requests if r.get("tools") and claude_code.is_subagent(r) == in_subagent]
        at_start, before_the_call, after_it = own[:3]
        assert "renaming" not in json.dumps(at_start["messages"])
        assert "renaming `from` to `since`" in json.dumps(before_the_call)
        assert len(claude_code.tool_results(before_the_call)) == 1
        assert ANSWER.search(claude_code.tool_results(after_it)[1])
        assert json.dumps(after_it).count("renaming `from` to `since`") == 1


def run(home, client, calls, approved=True):
    """The model's last request, and the results in it. `calls` are arguments of `list_orders`."""
    if client == "claude-code":
        last = claude_code.run(home.path, [(ORDERS, one) for one in calls], approved=approved)[-1]
        return last, claude_code.tool_results(last)
    named = [("list_orders", one) for one in calls]
    if client == "gemini":
        last = gemini.run(home.path, named, approval="yolo" if approved else "default")[-1]
        return last, gemini.tool_results(last)
    if not approved:
        config = home.path / ".codex" / "config.toml"
        config.write_text(config.read_text().replace('mode = "approve"', 'mode = "prompt"'))
    last = codex.run(home.path, named)[-1]
    return last, codex.tool_results(last)


@pytest.mark.parametrize("client", ["claude-code", "codex", "gemini"])
def test_the_guard_repairs_refuses_once_and_grants_no_permission(home, client):
    if client != "claude-code":
        {"codex": codex, "gemini": gemini}[client].prepare(home.path)
    home.run("setup", "--local", "--client", client, "--sensor", "--hook", "--guard", "--yes")
    if client == "codex":
        codex.trust_hooks(home.path)
    for _ in range(2):
        run(home, client, [MISNAMED, RIGHT])

    last, (repaired, refused, sent_again) = run(home, client, [MISNAMED, MISSING, MISSING])
    assert ANSWER.search(repaired)
    # Gemini drops our sentence, and tells the model of the change in its own words.
    notice = "modified by a hook" if client == "gemini" else "Forecall repaired this call"
    assert notice in json.dumps(last)
    assert "Forecall stopped this call" in refused
    assert "400 Bad Request" in sent_again

    # With no person to ask, Claude Code and Codex refuse, and Gemini does not offer the tool.
    _, results = run(home, client, [MISNAMED], approved=False)
    assert not ANSWER.search("".join(results))
    if client != "gemini":
        assert re.search("requested permissions|approval|cancelled", "".join(results))
