"""The transcripts that the real clients write, before and after Forecall is set up."""

import pytest

from tests.support import claude_code, codex, gemini, outside

pytestmark = [pytest.mark.slow, pytest.mark.real]

ORDERS = "mcp__faulty__list_orders"
RECOVERY = [{"status": "open"}, {"status": "open", "since": "2026-01-01"}]


def converse(home, client):
    if client == "claude-code":
        load = ("ToolSearch", {"query": f"select:{ORDERS}"})
        calls = [load, *((ORDERS, arguments) for arguments in RECOVERY)]
        claude_code.run(home.path, calls, env={"ENABLE_TOOL_SEARCH": "true"})
    else:
        calls = [("list_orders", arguments) for arguments in RECOVERY]
        {"codex": codex, "gemini": gemini}[client].run(home.path, calls)


@pytest.mark.parametrize("client", ["claude-code", "codex", "gemini"])
def test_the_past_and_what_hooks_saw_since_add_up(home, client):
    outside.program("claude")
    if client != "claude-code":
        {"codex": codex, "gemini": gemini}[client].prepare(home.path)
    converse(home, client)
    home.run("setup", "--local", "--client", client, "--sensor", "--hook", "--yes")
    if client == "codex":
        codex.trust_hooks(home.path)
    converse(home, client)
    assert home.json("status")["calls"] == {"seen": 2, "failed": 1}

    imported = home.json("history", "import")

    assert (imported["calls"], imported["known"], imported["passed_over"]) == (2, 2, {})
    (failure,) = home.json("failures")
    assert (failure["count"], failure["conversations"]) == (2, 2)
    assert [workaround["held"] for workaround in failure["workarounds"]] == [2]
    history = home.json("history")
    # Only Claude Code loads a tool before its first call, which is the moment for a warning.
    assert (history["repeats"], history["warned_in_time"]) == (1, client == "claude-code")
