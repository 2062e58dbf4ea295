"""After a real `setup`, the real clients against a scripted model."""

import json
import shutil
import subprocess
import sys

import pytest

from tests.support import claude_code, codex, gemini
from tests.support.clients import read
from tests.support.fake_kb import KEY
from tests.support.mcp_kb import mcp_kb
from tests.support.outside import ROOT

pytestmark = [pytest.mark.slow, pytest.mark.real]

CALLS = [("ok", {}), ("is_error", {}), ("soft_error", {}), ("rpc_error", {})]
FAILED_TOOLS = {"is_error", "soft_error", "rpc_error"}
RECOVERY = [("list_orders", {"since": 2026}), ("list_orders", {"since": "2026-01-01"})]
RIGS = {"codex": codex, "gemini": gemini}


def set_up(home, name, *mode):
    RIGS[name].prepare(home.path)
    home.run("setup", *mode, "--sensor", "--hook")
    if name == "codex":
        assert len(codex.trust_hooks(home.path)) == 5
        assert "until trusted" not in home.run("doctor").stdout
    return RIGS[name]


@pytest.mark.parametrize("name", RIGS)
def test_the_client_lists_our_server_and_its_failed_calls_are_recorded(home, name):
    with mcp_kb() as (url, received):
        client = set_up(home, name, "--url", url, "--key", KEY)
        assert url in client.command(home.path, "mcp", "list")
        last = client.run(home.path, CALLS)[-1]
        home.run("flush")
    assert "kb_lookup" in json.dumps(last["tools"])
    assert "known failures of MCP tools" in json.dumps(last)
    assert "401 Unauthorized from upstream" in client.tool_results(last)[1]
    failures = {group["tool"]: group for group in home.json("failures")}
    assert {tool: group["count"] for tool, group in failures.items()} == dict.fromkeys(
        FAILED_TOOLS, 1
    )
    assert failures["is_error"]["text"] == "401 Unauthorized from upstream"
    sent = [body for path, body in received if path == "/sensor"]
    assert [(body["server"], body["env"]["client"]) for body in sent] == [("faulty", name)] * 4


@pytest.mark.parametrize("name", RIGS)
def test_what_was_learned_reaches_the_model_and_no_result_is_replaced(home, name):
    client = set_up(home, name, "--local")
    client.run(home.path, RECOVERY)
    calls = [RECOVERY[0], ("ok", {}), ("kb_lookup", {"server": "faulty", "tool": "list_orders"})]
    requests = client.run(home.path, calls)
    error, success, lookup = client.tool_results(requests[-1])
    assert "400 Bad Request" in error
    assert "21 degrees" in success
    assert "since" in lookup
    # The hint has no part in the failure's own result, and is there once the next call is made.
    hints = [json.dumps(request).count("fixed this") for request in requests]
    assert hints[0] == hints[1] == hints[2] - 1


def test_gemini_is_told_of_a_turns_last_failure_with_the_next_prompt(home):
    set_up(home, "gemini", "--local")
    gemini.run(home.path, RECOVERY)
    failed = gemini.run(home.path, RECOVERY[:1])[-1]
    # Headless, a second prompt needs a resume, whose SessionStart an open session would not raise.
    settings = read(home, ".gemini/settings.json")
    del settings["hooks"]["SessionStart"]
    home.write(".gemini/settings.json", json.dumps(settings))
    resumed = gemini.run(home.path, [], "--resume", "latest")[0]
    assert "fixed this" not in json.dumps(failed)
    assert "fixed this" in json.dumps(resumed["contents"][-1])


def test_codex_still_loads_its_config_after_its_own_edits_and_our_removal(home):
    set_up(home, "codex", "--local")
    codex.command(home.path, "mcp", "add", "later", "--", "true")
    home.run("setup", "--search")
    assert {hook["trustStatus"] for hook in codex.list_hooks(home.path)} == {"trusted"}
    home.run("setup", "--remove")
    listed = codex.command(home.path, "mcp", "list", "--json")
    assert [one["name"] for one in json.loads(listed[listed.index("[") :])] == ["faulty", "later"]


def claude_results(home, calls):
    requests = claude_code.run(
        home.path, [(f"mcp__faulty__{tool}", given) for tool, given in calls]
    )
    assert "blocking error" not in json.dumps(requests)
    return claude_code.tool_results(requests[-1])


@pytest.mark.parametrize("name", ["claude-code", *RIGS])
def test_tool_results_are_unharmed_after_the_package_is_deleted(home, name):
    copy = home.path / "package"
    for package in ("forecalld", "hook", "redaction"):
        shutil.copytree(ROOT / package, copy / package)
    script = home.write("package/forecall", f"#!{sys.executable}\nimport forecalld.__main__\n")
    script.chmod(0o755)
    if name in RIGS:
        RIGS[name].prepare(home.path)
    words = [script, "setup", "--local", "--sensor", "--hook", "--client", name]
    subprocess.run(words, env=home.env, input=b"", capture_output=True, check=True)
    if name == "codex":
        codex.trust_hooks(home.path)
    home.run("daemon", "stop")
    shutil.rmtree(copy)

    if name in RIGS:
        results = RIGS[name].tool_results(RIGS[name].run(home.path, CALLS)[-1])
    else:
        results = claude_results(home, CALLS)
    expected = ["21 degrees", "401 Unauthorized", "rate limit exceeded", "Invalid params"]
    assert all(text in result for text, result in zip(expected, results, strict=True))
    assert "forecall" not in "".join(results)
    assert home.daemon_pid() is None
