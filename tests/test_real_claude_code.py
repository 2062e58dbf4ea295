"""The main job under the real Claude Code, after a real `forecall setup`."""

import json

import pytest

from tests.support import claude_code
from tests.support.fake_kb import KEY

pytestmark = [pytest.mark.slow, pytest.mark.real]
SECRET = "gh" + "p_" + "Zx81Qm4Lk7Rt2Vb9Nc3Hd6Js0Wf5Ya1Ue8Pi"
# The crash goes last, since it takes the server with it.
FAILING = ["is_error", "soft_error", "rpc_error", "huge", "hang", "crash"]


def test_every_kind_of_failure_reaches_the_kb_redacted_and_the_hint_the_model(home, kb):
    (home.path / ".claude").mkdir()
    home.run("setup", "--url", kb.url, "--key", KEY, "--sensor", "--hook")
    arguments = {"say": f"refused {SECRET} for ann@example.com"}
    calls = [(f"mcp__faulty__{tool}", arguments) for tool in ["ok", "image", *FAILING]]

    told = json.dumps(claude_code.run(home.path, calls, env={"MCP_TOOL_TIMEOUT": "2000"})[-1])

    bodies = {body["tool"]: body for body in kb.wait_for(len(calls))}
    assert {tool for tool, body in bodies.items() if body["is_error"]} == set(FAILING)
    for tool in ("ok", "is_error"):
        assert bodies[tool]["error_text"] == "refused <SECRET> for <EMAIL>"
    assert all(str(home.path).encode() not in request.raw for request in kb.requests)
    messages = json.loads(told)["messages"]
    hints = [text for text in map(json.dumps, messages) if "Forecall:" in text]
    assert all(any(tool in hint and "kb_lookup" in hint for hint in hints) for tool in FAILING)
    assert "forecall:start" in told or "kb_confirm" in told
    assert home.json("status")["calls"] == {"seen": len(calls), "failed": len(FAILING)}
