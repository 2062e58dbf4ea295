"""Forecall's main job, on a real Windows Python under Wine."""

import json
import shutil

import pytest

from hook import frame
from tests.support import events
from tests.support.outside import ROOT
from tests.support.waiting import wait_until
from tests.windows import wine

pytestmark = pytest.mark.real
SERVER = ROOT / "tests" / "wrap" / "server.py"
DESKTOP = "AppData/Roaming/Claude/claude_desktop_config.json"
CLIENTS_FILES = {
    ".claude.json": '{\r\n  "numStartups": 3\r\n}',
    ".claude/settings.json": '{"model": "opus"}\r\n',
    ".codex/config.toml": 'model = "x" # best\r\n',
    ".gemini/settings.json": '{\r\n\t// mine\r\n\t"theme": "日本"\r\n}\r\n',
    ".cursor/mcp.json": "{}",
    ".copilot/mcp-config.json": "{}",
    ".qwen/settings.json": "{}",
    DESKTOP: '{"mcpServers": {}}',
}


def join(profile, kb):
    options = ("--url", kb.url, "--key", kb.key, "--sensor", "--hook", "--yes")
    profile.run("setup", *options, "--client", "claude-code")
    profile.make_hook_patient()


def answers(command, *calls):
    """Starts a stdio server, and gives its answer to a call with each of those arguments."""
    lines = []
    with wine.start(*command) as server:
        for number, arguments in enumerate(calls):
            params = {"name": "search", "arguments": arguments}
            request = {"jsonrpc": "2.0", "id": number, "method": "tools/call", "params": params}
            server.stdin.write(json.dumps(request).encode() + b"\n")
            server.stdin.flush()
            lines.append(server.stdout.readline())
        server.stdin.close()
        done = wine.finish(server)
    assert (done.returncode, done.stderr) == (0, "")
    return lines


def test_setup_doctor_and_removal_give_every_byte_back(profile):
    for name, text in CLIENTS_FILES.items():
        profile.write(name, text)
    before = profile.files()
    said = profile.run("setup", "--local", "--sensor", "--hook", "--yes").stdout
    assert "A sample failure went through the hook and the daemon" in said
    for name in (".claude/settings.json", ".codex/hooks.json", ".gemini/settings.json"):
        assert "Zoë O''Neil" in (profile.path / name).read_text()
    said = profile.run("doctor").stdout
    assert said.count("reaches the daemon") == 6
    installed = {name: text for name, text in profile.files().items() if "Local" not in name}
    profile.run("setup")
    assert installed.items() <= profile.files().items()
    assert "Stopped the daemon" in profile.run("setup", "--remove", "--purge", "--yes").stdout
    assert profile.files() == before
    assert not profile.state.exists()


def test_a_fix_is_learned_and_told_to_the_next_conversation(local):
    error = "Dates must be ISO 8601:\r\n\x1a café"
    for conversation in ("first", "second"):
        local.hook(events.call(arguments={"q": "a"}, error=error, session_id=conversation))
        local.hook(events.call(arguments={"q": "a", "zone": "UTC"}, session_id=conversation))
    told = local.hook(events.call(arguments={"q": "b"}, error=error, session_id="third"))
    assert "`zone`" in events.hint_in(told)
    [group] = local.json("failures")
    assert group["count"] == 3
    assert group["text"].endswith("café")


def test_a_cold_burst_of_hooks_shares_one_daemon_and_loses_nothing(profile, kb):
    join(profile, kb)
    profile.run("daemon", "stop")
    secret = "hunter" + "2-Zq81xLm"
    hooks = [wine.start(*profile.hook_words()) for _ in range(12)]
    for number, hook in enumerate(hooks):
        event = events.call(tool=f"tool{number}", error=f"refused: password={secret}")
        wine.feed(hook, events.as_bytes(event))
    for hook in hooks:
        with hook:
            done = wine.finish(hook)
        assert (done.returncode, done.stderr) == (0, "")
    assert profile.status_when(lambda now: now["queue"]["sent"] == 12)["calls"]["seen"] == 12
    assert sorted(body["tool"] for body in kb.bodies) == sorted(f"tool{n}" for n in range(12))
    assert len(wine.processes("daemon.boot")) == 1
    assert not any(secret.encode() in content for content in profile.files().values())


def test_a_killed_daemons_queue_is_sent_by_the_next(profile, kb):
    join(profile, kb)
    kb.respond = lambda _: 503
    for tool in ("first", "second"):
        profile.hook(events.call(tool=tool, error="boom"))
    profile.status_when(lambda now: now["queue"]["waiting"] == 2)
    assert profile.kill_daemon()
    assert (profile.state / frame.SOCKET).exists()
    kb.respond = lambda _: 202
    profile.hook(events.call(tool="third", error="boom"))
    profile.status_when(lambda now: now["calls"]["seen"] == 3)
    profile.run("flush")
    assert sorted(body["tool"] for body in kb.bodies) == ["first", "second", "third"]


def test_a_saved_tool_list_is_linted_again(local):
    def tools(description):
        return json.dumps([{"name": "read_file", "description": description}])

    file = local.write("work/tööls.json", tools("Reads a file. Use it to see a file's text."))
    local.run("watch", "add", file)
    [before] = local.json("watch", "list")
    assert before["path"] == wine.windows_path(file)
    assert local.python("save_while_read", file, tools("")) == {"a plain replace is refused": True}
    wait_until(lambda: local.json("watch", "list")[0]["scoreAvg"] < before["scoreAvg"], 60)


def test_wrap_passes_calls_through_and_records_a_failure(local):
    wrap = (wine.FORECALL, "wrap", "--name", "shop", "--", wine.PYTHON, SERVER)
    _, large = answers(wrap, {"q": "a"}, {"query": "a", "size": 100_000})
    # With the server's own line ending.
    assert large.endswith(b'"' + b"x" * 100_000 + b'"}]}}\r\n')
    local.status_when(lambda now: now["calls"] == {"seen": 2, "failed": 1})
    [group] = local.json("failures")
    assert (group["server"], group["tool"]) == ("shop", "search")


def test_a_wrapped_entry_records_and_still_starts_its_server_once_forecall_is_deleted(profile):
    python = wine.windows_path(wine.BASE_PYTHON)
    servers = {"shop": {"command": python, "args": [wine.windows_path(SERVER)]}}
    file = profile.write(DESKTOP, json.dumps({"mcpServers": servers}))
    before = file.read_bytes()
    profile.run("setup", "--local", "--sensor", "--wrap", "--yes")
    entry = json.loads(file.read_bytes())["mcpServers"]["shop"]
    words = [entry["command"], *entry["args"]]
    assert b"q is not allowed" in answers(words, {"q": "a"})[0]
    profile.status_when(lambda now: now["calls"]["failed"] == 1)
    profile.run("daemon", "stop")
    gone = wine.ENVIRONMENT.rename(wine.ENVIRONMENT.with_name("gone"))
    try:
        assert b"q is not allowed" in answers(words, {"q": "a"})[0]
    finally:
        gone.rename(wine.ENVIRONMENT)
    profile.run("setup", "--remove", "--purge", "--yes")
    assert profile.files() == {DESKTOP: before}


def test_the_local_kb_is_served_over_stdio(local):
    listed = json.loads(local.run("dump", "--", wine.FORECALL, "mcp", "--local").stdout)
    assert "kb_lookup" in [tool["name"] for tool in listed["tools"]]


def test_a_large_event_arrives_whole(local):
    local.hook(events.call(error="boom " * 200_000))
    assert local.status_when(lambda now: now["calls"]["failed"] == 1)["dropped"] == {}


def test_the_hook_ends_though_stdin_stays_open(local):
    with wine.start(*local.hook_words()) as hook:
        hook.stdin.write(events.as_bytes(events.call()))
        hook.stdin.flush()
        assert hook.wait(timeout=60) == 0
    local.status_when(lambda now: now["calls"]["seen"] == 1)


def test_the_daemon_stops_when_asked_and_can_run_in_the_foreground(local):
    assert "already running" in local.run("daemon", "run").stderr
    local.run("daemon", "stop")
    assert "it was told to stop" in (local.state / "forecall.log").read_text()
    with wine.start(wine.FORECALL, "daemon", "run") as foreground:
        local.status_when(lambda now: now["daemon"]["running"])
        local.run("daemon", "stop")
        assert foreground.wait(timeout=60) == 0


def test_a_damaged_database_is_set_aside(local):
    local.hook(events.call(error="boom"))
    local.run("daemon", "stop")
    database = local.state / "forecall.db"
    content = database.read_bytes()
    database.write_bytes(content[:-8192] + b"\xff" * 8192)
    local.run("daemon", "restart")
    assert list(local.state.glob("forecall.db.corrupt-*"))
    assert local.json("status")["daemon"]["running"]


def test_the_hook_is_silent_and_makes_nothing_once_the_state_is_deleted(local):
    words = local.hook_words()
    local.run("daemon", "stop")
    # A hook that has already read its launcher.
    launcher = shutil.copy(local.state / "forecall-hook", local.path / ".launcher")
    shutil.rmtree(local.state)
    done = wine.run(*words[:2], launcher, *words[3:], stdin=events.as_bytes(events.call()))
    assert (done.stdout, done.stderr, local.state.exists()) == ("", "", False)
