"""What went wrong for other installers, staged against ours."""

import json
import os
import subprocess
import sys
import sysconfig
import threading
import time
import tomllib
from pathlib import Path

import pytest

from forecalld.clients.locations import Machine, locate
from forecalld.errors import ForecallError
from forecalld.setup import apply, instructions, launcher
from tests.support import clients, events
from tests.support.clients import (
    CLAUDE_SERVERS,
    CLAUDE_SETTINGS,
    OTHER_KEY,
    REMOTE,
    add,
    hook_commands,
    read,
    snapshot,
    take_out,
)
from tests.support.home import BIN
from tests.support.outside import ROOT

START, END = instructions.START, instructions.END


def round_trip(home, client, name, content):
    """Gives the file's text while we were in it."""
    file = home.write(name, content)
    before = snapshot(home)
    add(client)
    during = file.read_bytes()
    assert b"forecall" in during
    take_out(client)
    assert snapshot(home) == before
    return during.decode()


def test_a_file_with_a_comment_is_not_taken_for_empty(home):
    during = round_trip(home, "claude-code", CLAUDE_SETTINGS, '// note\n{"model": "x"}')
    assert during.startswith('// note\n{"model": "x", "hooks"')


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ('{"model":', "line 1, column 10"),
        ('{"hooks": []}', "`hooks` is not an object"),
        ('{"hooks": {"PostToolUse": {}}}', "`hooks.PostToolUse` is not a list"),
    ],
)
def test_a_broken_file_is_refused_and_nothing_is_written(home, content, cause):
    home.write(CLAUDE_SETTINGS, content)
    before = snapshot(home)
    with pytest.raises(ForecallError, match=f"settings.json.*{cause}"):
        add("claude-code")
    assert snapshot(home) == before


def test_valid_jsonc_keeps_its_comments(home):
    content = (
        '{\n  "servers": {\n    // "old": {},\n    "a": {"url": "http://a//b"}, // a\n  },\n}\n'
    )
    during = round_trip(home, "vscode", ".config/Code/User/mcp.json", content)
    assert '// "old": {},\n    "a": {"url": "http://a//b"}, // a\n    "forecall": {\n' in during


def test_a_symlink_stays_one_and_its_target_changes(home):
    (home.path / ".claude").mkdir()
    (home.path / CLAUDE_SETTINGS).symlink_to("../dotfiles/settings.json")
    (home.path / ".claude/CLAUDE.md").symlink_to("../dotfiles/not-yet.md")
    assert "PostToolUse" in round_trip(home, "claude-code", "dotfiles/settings.json", "{}\n")


def test_a_key_that_another_writer_adds_between_our_read_and_our_write_is_kept(home, monkeypatch):
    file, masked = home.write(CLAUDE_SERVERS, "{}"), apply.masked

    def overtaken_during_the_backup(text, keys):
        if text == "{}":
            file.write_text('{"theirs": 1}')
        return masked(text, keys)

    monkeypatch.setattr(apply, "masked", overtaken_during_the_backup)
    add("claude-code")
    assert list(read(home, CLAUDE_SERVERS)) == ["theirs", "mcpServers"]
    take_out("claude-code")
    assert file.read_text() == '{"theirs": 1}'


def test_we_wait_for_claude_codes_lock_and_keep_what_it_wrote(home, monkeypatch):
    file, lock = home.write(CLAUDE_SERVERS, "{}"), home.path / ".claude.json.lock"
    lock.mkdir()
    waiting = threading.Event()
    monkeypatch.setattr(apply.time, "sleep", lambda _: waiting.set())
    ours = threading.Thread(target=add, args=("claude-code",))
    ours.start()
    assert waiting.wait(20)
    assert file.read_text() == "{}"
    file.write_text('{"theirs": 1}')
    lock.rmdir()
    ours.join()
    assert list(read(home, CLAUDE_SERVERS)) == ["theirs", "mcpServers"]
    assert not lock.exists()


def test_a_held_lock_is_reported_and_one_left_by_a_crash_is_taken(home, monkeypatch):
    lock = home.path / ".claude.json.lock"
    lock.mkdir()
    monkeypatch.setattr(apply, "LOCK_WAIT_SECONDS", 0.1)
    with pytest.raises(ForecallError, match="locked"):
        add("claude-code")
    monkeypatch.setattr(apply, "LOCK_WAIT_SECONDS", 10)
    os.utime(lock, (0, time.time() - 3600))
    add("claude-code")
    assert "forecall" in read(home, CLAUDE_SERVERS)["mcpServers"]


@pytest.mark.slow
def test_an_old_copy_restored_over_ours_is_noticed_and_repaired(home):
    home.write(CLAUDE_SERVERS, '{"old": 1}')
    home.run("setup", "--local", "--hook")
    file = home.write(CLAUDE_SERVERS, '{"old": 1}')
    assert "server is missing from ~/.claude.json" in home.run("doctor", status=1).stdout
    home.run("setup")
    home.run("doctor")
    home.run("setup", "--remove")
    assert file.read_text() == '{"old": 1}'


@pytest.mark.parametrize("content", ["", "\n", "\ufeff", "// only a comment"])
def test_a_blank_file_is_filled_and_comes_back_blank(home, content):
    assert '"mcpServers"' in round_trip(home, "claude-code", CLAUDE_SERVERS, content)


@pytest.mark.parametrize(
    "ours",
    [
        '[mcp_servers.forecall]\nurl = "a"\nhttp_headers = { Authorization = "Bearer a" }\n',
        "[ mcp_servers . 'forecall' ]\nurl = 'a'\nhttp_headers.Authorization = 'Bearer a'\n",
        '[mcp_servers."forecall"]\nurl = "https://a"\n\n'
        '[mcp_servers.forecall.http_headers]\nAuthorization = "Bearer a"\n',
        '[mcp_servers]\nforecall = { url = "https://a", bearer_token_env_var = "K" }\n',
    ],
)
def test_our_toml_entry_is_found_however_codex_has_rewritten_it(home, ours):
    theirs = '\n# about b\n[mcp_servers.b]\ncommand = "b"\n'
    file = home.write(".codex/config.toml", f'model = "x"\n\n{ours}{theirs}')
    add("codex", OTHER_KEY)
    headers = {"Authorization": f"Bearer {OTHER_KEY}"}
    servers = {"b": {"command": "b"}, "forecall": {"url": clients.URL, "http_headers": headers}}
    assert tomllib.loads(file.read_text()) == {"model": "x", "mcp_servers": servers}
    take_out("codex")
    assert file.read_text().replace("\n[mcp_servers]\n", "") == f'model = "x"\n{theirs}'


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
@pytest.mark.parametrize(
    "lines",
    [[START, "mine", ""], [END, "mine", START, "more"], ["```", START, "mine", END, "```", ""]],
)
def test_a_stray_marker_costs_no_text(home, lines, newline):
    content = newline.join(lines)
    assert round_trip(home, "claude-code", ".claude/CLAUDE.md", content).startswith(content)


@pytest.mark.slow
def test_text_survives_a_locale_that_is_not_utf8_and_gains_no_bom(home):
    content = '{"mcpServers": {"a": {"command": "C:/项目/x.py"}}}'
    file = home.write(".config/Claude/claude_desktop_config.json", content)
    ascii_only = {"LANG": "C", "LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    home.run("setup", *REMOTE, env=ascii_only)
    assert file.read_bytes().startswith(content[:-2].encode() + b', "forecall"')
    home.run("setup", "--remove", env=ascii_only)
    assert file.read_bytes() == content.encode()


def test_claude_desktop_always_gets_a_command_and_never_a_url(home):
    name = ".config/Claude/claude_desktop_config.json"
    by_hand = {"url": "https://a/mcp", "headers": {"Authorization": f"Bearer {OTHER_KEY}"}}
    home.write(name, json.dumps({"mcpServers": {"forecall": by_hand}}))
    add("claude-desktop", OTHER_KEY)
    entry = read(home, name)["mcpServers"]["forecall"]
    assert set(entry) == {"command", "args", "env"}
    assert entry["env"] == {"FORECALL_API_KEY": OTHER_KEY, "FORECALL_MCP_URL": clients.URL}


def test_the_msix_build_of_claude_desktop_wins_over_a_leftover_folder(home):
    home.write("Roaming/Claude/claude_desktop_config.json", "{}")
    folder = "Local/Packages/Claude_x/LocalCache/Roaming/Claude"
    read_by_the_app = home.write(f"{folder}/claude_desktop_config.json", "{}")
    variables = {"APPDATA": str(home.path / "Roaming"), "LOCALAPPDATA": str(home.path / "Local")}
    machine = Machine(home.path, "win32", variables)
    assert locate("claude-desktop", machine).servers == read_by_the_app


def installation(folder):
    """Another environment with Forecall in it. Gives its `forecall` script."""
    python = folder / "bin" / "python"
    python.parent.mkdir(parents=True)
    python.symlink_to(os.path.realpath(sys.executable))
    (folder / "pyvenv.cfg").write_text(f"home = {Path(os.path.realpath(sys.executable)).parent}\n")
    packages = Path(sysconfig.get_path("purelib", vars={"base": folder}))
    packages.mkdir(parents=True)
    (packages / "all.pth").write_text(f"{ROOT}\n{sysconfig.get_path('purelib')}\n")
    script = folder / "bin" / "forecall"
    program = "import sys\nfrom forecalld.cli.main import main\nsys.exit(main())\n"
    script.write_text(f'#!/bin/sh\n"exec" "{python}" "$0" "$@"\n{program}')
    script.chmod(0o755)
    return script


def set_up_with(script, home):
    words = [script, "setup", "--local", "--sensor", "--hook", "--client", "claude-code"]
    subprocess.run(words, env=home.env, stdin=subprocess.DEVNULL, capture_output=True, check=True)
    return hook_commands(home)["PostToolUseFailure"]


def fail_a_call(shell, command, home):
    event = events.as_bytes(events.call(error="it broke"))
    done = subprocess.run([shell, "-c", command], input=event, env=home.env, capture_output=True)
    assert (done.returncode, done.stderr) == (0, b"")


@pytest.mark.slow
def test_the_written_command_runs_with_spaces_and_quotes_in_every_path(make_home):
    home = make_home('o\'neil & "Ann" $HOME é')
    command = set_up_with(installation(home.path.parent / "o'neil" / "my env"), home)
    for shell in ("/bin/sh", "/bin/bash"):
        fail_a_call(shell, command, home)
    assert home.json("status")["calls"]["failed"] == 2
    home.run("doctor")
    home.run("setup", "--remove")
    assert snapshot(home) == {}


@pytest.mark.slow
def test_the_hook_and_the_entry_outlive_the_version_that_wrote_them(home):
    link = home.path / "bin" / "forecall"
    link.parent.mkdir()
    link.symlink_to(installation(home.path / "1.0"))
    command = set_up_with(link, home)
    assert read(home, CLAUDE_SERVERS)["mcpServers"]["forecall"]["command"] == str(link)
    home.run("daemon", "stop")
    link.unlink()
    link.symlink_to(BIN / "forecall")
    (home.path / "1.0").rename(home.path / "gone")
    assert launcher.run_sample(command, "it broke", {})["recording"]
