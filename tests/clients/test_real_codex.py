"""What the real Codex tells of its calls, in code mode."""

import json
from pathlib import Path

import pytest

from tests.support import codex, faulty_server

pytestmark = [pytest.mark.slow, pytest.mark.real]

FAILS, WORKS = {}, {"since": "2026-01-01"}


def set_up(home, old="", new=""):
    codex.prepare(home.path)
    home.write(".codex/config.toml", codex.CONFIG.replace(old, new))
    home.run("setup", "--client", "codex", "--local", "--sensor", "--hook")
    codex.trust_hooks(home.path)


def test_a_tool_with_punctuation_is_one_tool_under_its_true_name(home):
    source = Path(faulty_server.__file__).read_text()
    renamed = home.write("renamed.py", source.replace('"list_orders"', '"orders.get-all"'))
    set_up(home, json.dumps(faulty_server.__file__), json.dumps(str(renamed)))
    codex.run(home.path, [("orders.get-all", given) for given in (WORKS, FAILS, WORKS)])
    (tool,) = home.json("report")["servers"][0]["tools"]
    assert (tool["tool"], tool["calls"], tool["failures"]) == ("orders.get-all", 3, 1)


def test_a_call_that_nobody_approved_is_no_failure(home):
    set_up(home, '"approve"', '"prompt"')
    (result,) = codex.tool_results(codex.run(home.path, [("ok", {})])[-1])
    assert "approval" in result
    assert home.json("status")["calls"]["seen"] == 0


def test_an_ephemeral_conversation_shows_no_failure_rate(home):
    set_up(home)
    codex.run(home.path, [("is_error", {}), ("ok", {})], "--ephemeral")
    report = home.json("report")
    assert (report["calls"], report["failure_rate"]) == (1, None)
