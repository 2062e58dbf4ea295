"""Homes with clients' files in them, and setup's edits without its daemon."""

import atexit
import json
import os
import socket
from pathlib import Path

from forecalld import paths
from forecalld.clients import jsonc
from forecalld.clients.locations import locate
from forecalld.clients.servers import KbAccess
from forecalld.setup import entries, state
from forecalld.setup.apply import apply, record
from forecalld.setup.parts import NOTHING, Parts, survey
from forecalld.setup.plan import plan_client
from tests.support.fake_kb import KEY

OTHER_KEY = "fc_agent_" + "b2" * 16
# Bound and never listening: a port of our own that refuses every connection.
_CLOSED = socket.socket()
_CLOSED.bind(("127.0.0.1", 0))
atexit.register(_CLOSED.close)
ORIGIN = f"http://127.0.0.1:{_CLOSED.getsockname()[1]}"
URL = f"{ORIGIN}/mcp"
# The same port, spelled so that Forecall takes it for another machine's.
AS_IF_ELSEWHERE = URL.replace("127.0.0.1", "127.1")
REMOTE = ("--url", URL, "--key", KEY)
CLAUDE_SERVERS, CLAUDE_SETTINGS = ".claude.json", ".claude/settings.json"
USERS_HOOK = {"type": "command", "command": "echo 'not a forecall hook'"}


def furnish(home):
    """Every client, each with something of the user's own in its files."""
    mine = {"mcpServers": {"mine": {"command": "mine"}}}
    hooks = {"hooks": {"PostToolUse": [{"matcher": "Bash", "hooks": [USERS_HOOK]}]}}
    files = {
        CLAUDE_SERVERS: json.dumps({"numStartups": 3, **mine}, indent=2),
        CLAUDE_SETTINGS: json.dumps(hooks, indent=4) + "\n",
        ".claude/CLAUDE.md": "# Mine\r\n\r\nBe brief.",
        ".codex/config.toml": 'mcp_servers.mine.command = "mine"\nmodel = "x" # best\n',
        ".gemini/settings.json": '{\n\t// mine\n\t"theme": "日本"\n}\n',
        ".cursor/mcp.json": json.dumps(mine),
        ".codeium/windsurf/mcp_config.json": '{"mcpServers": { }}',
        ".config/devin/config.json": "{}",
        ".config/Code/User/mcp.json": '{\n  "servers": {\n    "a": {"url": "http://a"},\n  },\n}',
        ".copilot/mcp-config.json": "",
        ".qwen/settings.json": json.dumps({**mine, **hooks, "$version": 4}, indent=2),
        ".config/Claude/claude_desktop_config.json": json.dumps(mine, indent=2),
    }
    for name, content in files.items():
        home.write(name, content).chmod(0o644)


def snapshot(home):
    """Everything but our own state: each file's bytes and mode, each link, and each folder."""
    found = {}
    for path in home.path.rglob("*"):
        if path.relative_to(home.path).parts[0] != ".local":
            content = path.read_bytes() if path.is_file() else None
            link = os.readlink(path) if path.is_symlink() else None
            found[str(path.relative_to(home.path))] = (content, path.lstat().st_mode, link)
    return found


def read(home, name):
    return jsonc.loads((home.path / name).read_text("utf-8"))


def hook_commands(home, name=CLAUDE_SETTINGS):
    """Our commands in that file, by event."""
    commands = {}
    for event, items in read(home, name).get("hooks", {}).items():
        for hook in (hook for item in items for hook in item.get("hooks", [item])):
            if "forecall-hook" in hook["command"]:
                assert event not in commands
                commands[event] = hook["command"]
    return commands


def add(name, key=KEY):
    """Puts every part into that client's files."""
    location = locate(name)
    entry = entries.kb_entry(location.client, KbAccess(URL, key), survey(location).parts.kb)
    _reach(location, Parts(entry, instructions=True, sensor=True, hint=True))


def take_out(name):
    _reach(locate(name), NOTHING)


def _reach(location, parts):
    assert "pytest" in str(Path.home())
    paths.make_state_folder()
    with state.editing() as notes:
        for change in plan_client(location, parts, notes):
            apply(change, notes)
        record(location, parts, notes)
        notes.remove_empty_folders()
