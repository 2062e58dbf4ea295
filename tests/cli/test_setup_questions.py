"""The guided run, at a real terminal."""

import tomllib

import pytest

from tests.support.clients import CLAUDE_SERVERS, hook_commands, read, snapshot
from tests.support.fake_kb import KEY
from tests.support.mcp_kb import LOOKUP_ANSWER, mcp_kb
from tests.support.terminal import converse
from tests.support.waiting import wait_until

pytestmark = pytest.mark.slow


@pytest.fixture(autouse=True)
def _claude_code(home):
    home.write(CLAUDE_SERVERS, "{}")


def sensor(home):
    return tomllib.loads((home.state / "config.toml").read_text())["sensor"]


@pytest.mark.parametrize("command", ["setup", "init"])
def test_an_empty_key_means_local_and_the_sensor_is_offered(home, command):
    browser = home.write("browser", '#!/bin/sh\necho "$1" > "$0.opened"\n')
    browser.chmod(0o755)
    answers = [("your key", ""), ("hint hook", ""), ("Turn it on", "y")]
    answers += [("Keep such values", ""), ("Go ahead", "")]
    status, shown = converse(home, [command], answers, {"BROWSER": str(browser)})
    assert status == 0
    order = ["found: Claude Code", "~/.claude.json", "Go ahead", "after:", "kb_lookup", "answer:"]
    assert sorted(order, key=shown.index) == order
    assert read(home, CLAUDE_SERVERS)["mcpServers"]["forecall"]["args"] == ["mcp", "--local"]
    assert "--sensor --hint" in hook_commands(home)["PostToolUse"]
    opened = home.path / "browser.opened"
    assert "/api-keys" in wait_until(lambda: opened.exists() and opened.read_text())


def test_a_key_is_asked_for_unseen_and_only_once_and_failures_is_recommended(home):
    with mcp_kb() as (url, _):
        answers = [("your key", "not a key"), ("your key", KEY), ("hint hook", "maybe")]
        answers += [("hint hook", "n"), ("Send [failures]", ""), ("Go ahead", "y")]
        status, shown = converse(home, ["setup", "--url", url, "--sensor"], answers)
        assert (status, sensor(home)["enabled"], sensor(home)["send"]) == (0, True, "failures")
        assert LOOKUP_ANSWER in shown
        assert KEY not in shown
        assert "--hint" not in hook_commands(home)["PostToolUse"]
        assert converse(home, ["setup"], [])[0] == 0


@pytest.mark.parametrize(("answer", "expected"), [("n", 1), ("\x04", 2), ("\x03", 130)])
def test_without_a_yes_nothing_changes(home, answer, expected):
    before = snapshot(home)
    status, _ = converse(home, ["setup", "--local", "--hook", "--sensor"], [("Go ahead", answer)])
    assert (status, snapshot(home), home.state.exists()) == (expected, before, False)


def test_yes_skips_every_question_and_never_adds_the_sensor(home):
    assert converse(home, ["setup", "--local", "--yes"], [])[0] == 0
    assert hook_commands(home)["PostToolUse"].endswith("' --hint 2>/dev/null || true")
    assert sensor(home) == {"enabled": False}
