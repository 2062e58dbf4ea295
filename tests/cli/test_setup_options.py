"""`--values`, `--guard` and `--allow-lookup`, and the instructions that go with hints."""

import json
import re

import pytest

from forecalld.setup import instructions
from tests.support import events
from tests.support.clients import CLAUDE_SETTINGS, hook_commands, read, snapshot
from tests.support.fake_kb import KEY
from tests.support.sensor import Sensor

LOCAL = ("setup", "--local", "--sensor", "--hook", "--client", "claude-code")
RULE = "mcp__forecall__kb_lookup"


def matchers(home):
    return [group["matcher"] for group in read(home, CLAUDE_SETTINGS)["hooks"]["PostToolUse"]]


def test_each_option_is_off_until_chosen_and_then_stays(home):
    home.run(*LOCAL)
    assert home.json("status")["advice"] == {"values": False, "guard": False}
    assert "PreToolUse" not in hook_commands(home)
    home.run("setup", "--values", "--guard", "--allow-lookup")
    home.run("setup")
    assert home.json("status")["advice"] == {"values": True, "guard": True}
    assert "PreToolUse" in hook_commands(home)
    assert read(home, CLAUDE_SETTINGS)["permissions"] == {"allow": [RULE]}
    home.run("setup", "--no-guard", "--no-allow-lookup")
    assert home.json("status")["advice"] == {"values": True, "guard": False}
    assert "PreToolUse" not in hook_commands(home)
    assert "permissions" not in read(home, CLAUDE_SETTINGS)


@pytest.mark.parametrize("rules", [["Bash(ls)"], [RULE]])
def test_removal_gives_back_the_users_own_rules(home, rules):
    home.write(CLAUDE_SETTINGS, json.dumps({"permissions": {"allow": rules}}))
    before = snapshot(home)
    home.run(*LOCAL, "--guard", "--allow-lookup")
    assert RULE in read(home, CLAUDE_SETTINGS)["permissions"]["allow"]
    home.run("setup", "--remove")
    assert snapshot(home) == before
    assert home.json("status")["advice"] == {"values": False, "guard": False}


@pytest.mark.parametrize("undo", ["--no-values", "--remove"])
def test_turning_values_off_deletes_them(home, undo):
    home.run(*LOCAL, "--values")
    sensor = Sensor(home)
    sensor.send(events.call(arguments={"stage": "larkspur"}, error="That stage is not ours"))
    sensor.send(events.call(arguments={"stage": "marigold"}))
    assert sensor.files_holding("marigold")
    home.run("setup", undo)
    assert sensor.files_holding("marigold") == []


@pytest.mark.parametrize("beside", [[], [{"type": "command", "command": "mine"}]])
def test_doctor_names_the_hooks_that_an_older_install_lacks_and_setup_adds_them(home, beside):
    home.run(*LOCAL)
    settings = read(home, CLAUDE_SETTINGS)
    del settings["hooks"]["SubagentStart"]
    settings["hooks"]["PostToolUse"][0]["matcher"] = "mcp__.*"
    settings["hooks"]["PostToolUse"][0]["hooks"] += beside
    home.write(CLAUDE_SETTINGS, json.dumps(settings))
    said = home.run("doctor").stdout
    assert "setup again would add hooks on SubagentStart and the loading of tools" in said
    assert "All is well" not in said
    home.run("setup")
    assert matchers(home) == [*["mcp__.*"] * len(beside), "mcp__.*|ToolSearch"]
    assert "All is well" in home.run("doctor").stdout


def test_look_ups_are_demanded_only_where_advice_does_not_come_by_itself(home, kb):
    def block():
        return (home.path / ".claude/CLAUDE.md").read_text().splitlines()

    home.run(*LOCAL)
    assert block() == instructions.SHORT_BLOCK
    home.run("setup", "--no-hook")
    assert block() == instructions.BLOCK
    planned = home.run("setup", "--hook", "--key", KEY, "--dry-run").stdout
    assert instructions.SHORT_BLOCK[3] not in planned
    home.run("setup", "--hook", "--url", kb.url, "--key", KEY)
    assert block() == instructions.SHORT_BLOCK


@pytest.mark.slow
def test_vscode_takes_copilot_along_and_their_one_file_of_instructions_suits_both(home):
    home.write(".copilot/config.json", "{}")
    home.write(".config/Code/User/mcp.json", "{}")
    before = snapshot(home)
    home.run("setup", "--local", "--sensor", "--hook", "--client", "vscode")
    assert "PostToolUseFailure" in read(home, ".copilot/hooks/forecall.json")["hooks"]
    assert home.run("setup").stdout.count("nothing to change") == 2
    home.run("setup", "--remove", "--client", "copilot")
    assert "kb_lookup" in (home.path / ".copilot/instructions/forecall.instructions.md").read_text()
    home.run("setup")
    assert not (home.path / ".copilot/hooks").exists()
    home.run("setup", "--remove")
    assert snapshot(home) == before


def test_an_edit_is_labelled_with_what_it_changes(home):
    def labels(*options):
        return re.findall(r"\.json: (.*)", home.run("setup", *options).stdout)

    home.write(".config/Code/User/mcp.json", '{"servers": {"time": {"command": "a"}}}')
    first = labels(*LOCAL[1:], "--client", "vscode", "--wrap")
    assert "the forecall server, wrapped servers" in first
    assert labels("--no-wrap") == ["unwrap your servers"]
    assert labels("--wrap") == ["wrapped servers"]
    assert labels("--guard") == ["the guard hook"]
    assert labels("--no-guard", "--allow-lookup") == [
        "the permission for kb_lookup; take out the guard hook"
    ]
    assert labels("--no-hook") == ["take out the hint hook"]


def test_setup_ends_with_what_each_next_command_is_for(home):
    assert home.run(*LOCAL).stdout.splitlines()[-4:] == [
        "See which tool calls failed:            forecall failures",
        "Allow kb_lookup without a prompt:       forecall setup --allow-lookup",
        "Score your server's tools as you edit:  forecall watch add tools.json",
        "Check that everything works:            forecall doctor",
    ]
