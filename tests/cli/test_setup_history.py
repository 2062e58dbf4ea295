"""`setup --recommended`, `--history`, and the guided run's questions about history and values."""

import re

import pytest

from forecalld.cli.setup.history import learn_from_history
from tests.support.clients import CLAUDE_SERVERS, REMOTE, URL, hook_commands, read, snapshot
from tests.support.terminal import converse
from tests.support.transcripts import Conversation

pytestmark = pytest.mark.slow


@pytest.fixture(autouse=True)
def _a_past(home):
    home.write(CLAUDE_SERVERS, "{}")
    for days_ago in (9, 8, 7):
        Conversation(days_ago).recover().save(home)


def seen(home):
    return home.json("status")["calls"]["seen"]


def our_entry(home):
    return read(home, CLAUDE_SERVERS)["mcpServers"]["forecall"]


def test_recommended_is_local_learns_from_history_and_ends_with_the_mistakes(home):
    shown = home.run("setup", "--recommended").stdout
    assert our_entry(home)["args"] == ["mcp", "--local"]
    assert "--sensor --hint" in hook_commands(home)["PostToolUse"]
    assert (seen(home), home.json("status")["advice"]) == (6, {"values": True, "guard": False})
    assert re.search(r"fix: .*since", shown.splitlines()[-1])
    installed = snapshot(home)
    home.run("setup", "--recommended")
    assert (seen(home), snapshot(home)) == (6, installed)


@pytest.mark.parametrize("runs", [[[*REMOTE, "--recommended"]], [REMOTE, ["--recommended"]]])
def test_recommended_keeps_a_remote_kb_and_sends_it_no_history(home, runs):
    for options in runs:
        home.run("setup", *options)
    assert (our_entry(home)["url"], seen(home), home.json("log")) == (URL, 6, [])


def test_an_option_beside_recommended_wins(home):
    home.run("setup", "--recommended", "--no-history", "--no-values", "--no-hook")
    assert (seen(home), home.json("status")["advice"]["values"]) == (0, False)
    assert "--hint" not in hook_commands(home)["PostToolUse"]


def test_history_is_imported_only_in_a_run_that_asks_for_it(home):
    home.run("setup", "--recommended", "--dry-run")
    assert not home.state.exists()
    home.run("setup", "--local", "--sensor", "--yes")
    assert seen(home) == 0
    home.run("setup", "--history")
    Conversation(1).recover().save(home)
    home.run("setup")
    assert seen(home) == 6


def test_a_failed_import_leaves_a_good_setup(home, monkeypatch, capsys):
    monkeypatch.setenv("HOME", str(home.path))
    monkeypatch.delenv("FORECALL_HOME", raising=False)
    home.write(".local/state/forecall/config.toml", "[broken")
    learn_from_history()
    assert "setup is done, but your history was not all imported" in capsys.readouterr().err


def test_the_guided_run_asks_about_history_and_values_once(home):
    answers = [("hint hook", ""), ("Turn it on", "y"), ("Learn from your history", "")]
    answers += [("Keep such values", "y"), ("Go ahead", "")]
    status, shown = converse(home, ["setup", "--local"], answers, {"NO_COLOR": "1"})
    assert (status, seen(home), home.json("status")["advice"]["values"]) == (0, 6, True)
    assert "list_orders" in shown.partition("forecall doctor")[2]
    assert converse(home, ["setup"], [])[0] == 0


def test_a_no_to_history_imports_nothing_and_is_remembered(home):
    answers = [("Learn from your history", "n"), ("Go ahead", "")]
    assert converse(home, ["setup", "--local", "--hook", "--sensor"], answers)[0] == 0
    assert (converse(home, ["setup"], [])[0], seen(home)) == (0, 0)
