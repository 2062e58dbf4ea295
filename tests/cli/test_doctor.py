import json
import os
import shutil
import signal
import sqlite3
import subprocess
from contextlib import closing

import pytest

from forecalld import config
from tests.support.clients import (
    AS_IF_ELSEWHERE,
    CLAUDE_SERVERS,
    CLAUDE_SETTINGS,
    ORIGIN,
    OTHER_KEY,
    furnish,
    read,
)
from tests.support.fake_kb import KEY
from tests.support.home import BIN
from tests.support.mcp_kb import mcp_kb


def failures(home):
    """What each failed line says, with its fix."""
    findings = home.json("doctor", status=1)
    return "\n".join(f"{one['message']} -> {one['fix']}" for one in findings if not one["ok"])


def test_a_good_installation_passes_and_its_test_events_are_neither_kept_nor_sent(home):
    furnish(home)
    with mcp_kb() as (url, received):
        home.run("setup", "--url", url, "--key", KEY, "--sensor", "--hook")
        said = home.run("setup", "--verify-only").stdout
    assert said.count("reaches the daemon") == 8
    assert "accepts the key" in said
    assert "until trusted with /hooks" in said
    assert [(path, message["method"]) for path, message in received] == [("/mcp", "initialize")]
    assert home.json("status")["calls"]["seen"] == 0


def test_before_setup_it_says_so_and_makes_nothing(home):
    assert "not set up -> run `forecall setup`" in failures(home)
    assert list(home.path.iterdir()) == []


def _edit(home, name, change):
    document = read(home, name)
    change(document)
    (home.path / name).write_text(json.dumps(document))


def stopped_daemon(home):
    os.kill(home.daemon_pid(), signal.SIGSTOP)
    return "is stopped or hung -> run `forecall daemon restart`"


def deleted_folder(home):
    home.kill_daemon()
    shutil.rmtree(home.state)
    return "the state folder ~/.local/state/forecall is missing"


def read_only_folder(home):
    home.kill_daemon()
    home.state.chmod(0o500)
    return "is read-only -> make it writable"


def corrupt_database(home):
    home.run("daemon", "stop")
    (home.state / "forecall.db").write_bytes(b"not a database" * 500)
    return "set aside as ~/.local/state/forecall/forecall.db.corrupt-"


def newer_database(home):
    home.run("daemon", "stop")
    with closing(sqlite3.connect(home.state / "forecall.db")) as db:
        db.execute("PRAGMA user_version = 99")
    return "is from a newer Forecall"


def broken_config(home):
    (home.state / "config.toml").write_text("version = 1\n[sensor]\nenabled = maybe\n")
    return "config.toml: Invalid value (at line 3"


def deleted_launcher(home):
    (home.state / "forecall-hook").unlink()
    return "forecall-hook is missing"


def broken_launcher(home):
    (home.state / "forecall-hook").write_text("#!/bin/sh\nexit 1\n")
    return "the hook got no answer"


def lost_event(home):
    _edit(home, CLAUDE_SETTINGS, lambda settings: settings["hooks"].pop("PostToolUseFailure"))
    return "lacks our hook on PostToolUseFailure -> run `forecall setup`"


def lost_hooks(home):
    (home.path / CLAUDE_SETTINGS).unlink()
    return "lacks our hook on PostToolUse, "


def hooks_switched_off(home):
    _edit(home, CLAUDE_SETTINGS, lambda settings: settings.update(disableAllHooks=True))
    return "`disableAllHooks` is on"


def comment_that_disables_hooks(home):
    file = home.path / CLAUDE_SETTINGS
    file.write_text("\n// mine\n" + file.read_text())
    return "does not load ~/.claude/settings.json, as it has a comment (line 2)"


def lost_program(home):
    _edit(
        home, CLAUDE_SERVERS, lambda d: d["mcpServers"]["forecall"].update(command="/no/forecall")
    )
    return "its program /no/forecall is gone"


def lost_instructions(home):
    home.write(".claude/CLAUDE.md", "Mine.")
    return "the instructions are missing"


REPAIRED_BY_SETUP = [
    *(deleted_launcher, broken_launcher, lost_event),
    *(lost_hooks, lost_program, lost_instructions),
]
OTHER_FAULTS = [
    *(stopped_daemon, deleted_folder, read_only_folder, corrupt_database, newer_database),
    *(broken_config, hooks_switched_off, comment_that_disables_hooks),
]


@pytest.mark.slow
@pytest.mark.parametrize("fault", REPAIRED_BY_SETUP + OTHER_FAULTS)
def test_the_cause_is_named(home, fault):
    home.run("setup", "--local", "--sensor", "--hook", "--client", "claude-code")
    cause = fault(home)
    assert cause in failures(home)
    if fault in REPAIRED_BY_SETUP:
        home.run("setup")
        home.run("doctor")


@pytest.mark.slow
def test_a_full_disk_is_named(home):
    private = ["unshare", "--map-root-user", "--mount", "sh", "-c"]
    mount = 'mkdir -p "$FORECALL_HOME" && mount -t tmpfs -o size=4m tmpfs "$FORECALL_HOME"'
    env = {**home.env, "FORECALL_HOME": str(home.path / "small")}
    if not shutil.which("unshare") or subprocess.run([*private, mount], env=env).returncode:
        pytest.skip("needs a mount namespace for a small disk")
    steps = (
        f'{mount}; "$0" setup --local --sensor; cat /dev/zero > "$FORECALL_HOME/filler"; '
        '"$0" doctor; echo "exit $?"; "$0" daemon stop'
    )
    done = subprocess.run(
        [*private, steps, BIN / "forecall"], env=env, input="", capture_output=True, text=True
    )
    assert "the disk that holds ~/small is full" in done.stdout
    assert "exit 1" in done.stdout


@pytest.mark.slow
def test_a_refused_key_a_wrong_address_and_a_kb_that_is_down_are_told_apart(home):
    with mcp_kb() as (url, _):
        home.run("setup", "--url", url, "--key", OTHER_KEY, "--client", "cursor")
        assert "refused the key (HTTP 401) -> run `forecall setup --key" in failures(home)
        home.run("setup", "--url", f"{url}/wrong", "--key", KEY)
        assert "does not answer as an MCP server (HTTP 404)" in failures(home)
    assert "Connection refused" in failures(home)
    (home.path / ".cursor/mcp.json").chmod(0o644)
    assert "other users can read its key" in failures(home)


@pytest.mark.slow
def test_an_unusable_proxy_or_ca_is_named(home):
    words = (
        "setup",
        "--url",
        AS_IF_ELSEWHERE.replace("http", "https"),
        "--key",
        KEY,
        "--client",
        "cursor",
    )
    home.run(*words, env={"ALL_PROXY": ORIGIN.replace("http", "ftp")})
    assert "the proxy cannot be used" in failures(home)
    config.update({"network.ca_file": str(home.path / "gone.pem")})
    assert "cannot load the CA certificates" in failures(home)
