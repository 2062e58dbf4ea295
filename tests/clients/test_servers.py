import json

import pytest

from forecalld.clients.servers import KbAccess, all_servers, kb_access, read_servers, server_files
from forecalld.errors import ForecallError
from forecalld.net.addresses import HOSTED_MCP_URL


def servers(**entries):
    return json.dumps({"mcpServers": entries})


def test_a_projects_own_servers_win_from_any_of_its_folders(home):
    project = home.write("repo/.git", "").parent
    home.write("repo/.mcp.json", servers(a={"command": "shared"}, b={"command": "shared"}))
    private = {str(project): {"mcpServers": {"b": {"command": "private"}}}}
    users = {name: {"command": "user"} for name in "abc"}
    file = home.write(".claude.json", json.dumps({"mcpServers": users, "projects": private}))
    found = read_servers("claude-code", file, str(project / "src"))
    assert {one.alias: one.command[0] for one in found} == {
        "a": "shared",
        "b": "private",
        "c": "user",
    }
    assert project / ".mcp.json" in server_files("claude-code", file, str(project / "src"))


def test_every_clients_shape_is_read(home, monkeypatch):
    monkeypatch.setenv("TOKEN", "t")
    for name in ("CLAUDE_CONFIG_DIR", "CODEX_HOME", "GEMINI_CLI_HOME", "XDG_CONFIG_HOME"):
        monkeypatch.delenv(name, raising=False)
    home.write(
        ".codex/config.toml", '[mcp_servers.a]\nurl="http://a"\nbearer_token_env_var="TOKEN"'
    )
    home.write(
        ".gemini/settings.json", servers(b={"httpUrl": "http://b", "headers": {"K": "$TOKEN"}})
    )
    home.write(".cursor/mcp.json", servers(c={"command": "c", "args": ["${env:TOKEN}", "${NO}"]}))
    odd = {"off": {"command": "x", "disabled": True}, "junk": 3, "empty": {}}
    home.write(".codeium/windsurf/mcp_config.json", servers(d={"serverUrl": "http://d"}, **odd))
    assert [(one.alias, one.url or one.command, one.headers) for one in all_servers()] == [
        ("a", "http://a", {"Authorization": "Bearer t"}),
        ("b", "http://b", {"K": "t"}),
        ("c", ("c", "t", "${NO}"), {}),
        ("d", "http://d", {}),
    ]


@pytest.mark.parametrize(
    ("entry", "expected"),
    [
        (
            {"url": "https://a/mcp", "headers": {"authorization": "bearer k"}},
            ("https://a/mcp", "k"),
        ),
        ({"command": "forecall", "env": {"FORECALL_API_KEY": "k"}}, (HOSTED_MCP_URL, "k")),
        ({"command": "forecall", "args": ["mcp", "--local"]}, None),
        ({"url": "https://a/mcp", "headers": {"Authorization": "Bearer ${NOT_SET}"}}, None),
    ],
)
def test_the_kb_is_what_our_entry_names(home, entry, expected):
    file = home.write("mcp.json", servers(forecall=entry))
    assert kb_access("cursor", file) == (expected and KbAccess(*expected))


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.json", '{\n"a":', "line 2"),
        ("a.json", "[]", "object"),
        ("a.json", "[" * 100_000, "nested too deeply"),
        ("a.json", '{"a": ' + "9" * 5000 + "}", "4300 digits"),
        ("a.json", "{}".encode("utf-16"), "UTF-16"),
        ("a.toml", "a = 1\nb =", "at line 2"),
        ("a.toml", "a = 1 b", "newline or end of document"),
        ("a.toml", "a = " + "[" * 100_000, "nested"),
    ],
    ids=range(8),
)
def test_a_broken_file_is_named_with_its_cause(home, name, content, cause):
    with pytest.raises(ForecallError, match=f"~/{name}.*{cause}"):
        read_servers("codex", home.write(name, content))


def test_a_home_kept_in_git_is_not_a_project(home, monkeypatch):
    monkeypatch.setenv("HOME", str(home.path))
    home.write(".git", "")
    home.write(".mcp.json", servers(outer={"command": "outer"}))
    project = home.write("notes/.mcp.json", servers(inner={"command": "inner"})).parent
    found = read_servers("claude-code", home.path / ".claude.json", str(project))
    assert [one.alias for one in found] == ["inner"]


@pytest.mark.parametrize(
    ("client", "expected"),
    [
        ("gemini", ("t", "t")),
        ("cursor", ("t", "$TOKEN")),
        ("unknown", ("t", "$TOKEN")),
        ("claude-desktop", ("${TOKEN}", "$TOKEN")),
    ],
)
def test_variables_are_filled_in_as_each_client_does(home, monkeypatch, client, expected):
    monkeypatch.setenv("TOKEN", "t")
    file = home.write("mcp.json", servers(a={"command": "${TOKEN}", "args": ["$TOKEN"]}))
    assert [one.command for one in read_servers(client, file)] == [expected]
