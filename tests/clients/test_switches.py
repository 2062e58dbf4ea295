"""A server that the user refused or switched off is not among a client's servers."""

import json

import pytest

from forecalld.clients.servers import read_servers
from forecalld.errors import ForecallError

BOTH = {"mcpServers": {"on": {"command": "a"}, "Off": {"command": "b"}}}


def aliases(home, client, name):
    return [one.alias for one in read_servers(client, home.path / name, str(home.path / "p"))]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("p/.claude/settings.local.json", {"disabledMcpjsonServers": ["Off"]}),
        ("p/.claude/settings.json", {"disabledMcpjsonServers": ["Off"]}),
        (".claude/settings.json", {"disabledMcpjsonServers": ["Off"]}),
        (".claude/settings.json", {"deniedMcpServers": [{"serverName": "Off"}]}),
        (".claude.json", {"projects": {"PROJECT": {"disabledMcpjsonServers": ["Off"]}}}),
        (".claude.json", {"projects": {"PROJECT": {"disabledMcpServers": ["Off"]}}}),
    ],
)
def test_claude_codes_refusals_hold(home, name, content):
    home.write("p/.mcp.json", json.dumps(BOTH))
    home.write(name, json.dumps(content).replace("PROJECT", str(home.path / "p")))
    assert aliases(home, "claude-code", ".claude.json") == ["on"]


def test_nothing_is_listed_where_a_refusal_cannot_be_read(home):
    home.write("p/.mcp.json", json.dumps(BOTH))
    home.write("p/.claude/settings.local.json", '{"disabledMcpjsonServers": ["Off"')
    with pytest.raises(ForecallError, match=r"settings\.local\.json"):
        aliases(home, "claude-code", ".claude.json")


@pytest.mark.parametrize(
    ("name", "content"),
    [
        (".gemini/settings.json", {**BOTH, "mcp": {"excluded": ["Off"]}}),
        (".gemini/settings.json", {**BOTH, "mcp": {"allowed": ["on"]}}),
        ("p/.gemini/settings.json", {"mcp": {"excluded": ["Off"]}}),
        (".gemini/mcp-server-enablement.json", {"off": {"enabled": False}}),
    ],
)
def test_geminis_switches_hold(home, name, content):
    home.write(".gemini/settings.json", json.dumps(BOTH))
    home.write(name, json.dumps(content))
    assert aliases(home, "gemini", ".gemini/settings.json") == ["on"]


def test_only_enabled_plugins_bring_servers(home):
    entry = {"db": {"command": "${CLAUDE_PLUGIN_ROOT}/run"}}
    roots = {name: home.write(f"{name}/.mcp.json", json.dumps(entry)).parent for name in ("a", "b")}
    installed = {f"{name}@market": [{"installPath": str(root)}] for name, root in roots.items()}
    home.write(".claude/plugins/installed_plugins.json", json.dumps({"plugins": installed}))
    enabled = {"enabledPlugins": {"a@market": True, "b@market": False}}
    home.write(".claude/settings.json", json.dumps(enabled))
    (server,) = read_servers("claude-code", home.path / ".claude.json")
    assert (server.alias, server.command) == ("plugin:a:db", (f"{roots['a']}/run",))
