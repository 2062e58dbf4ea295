import pytest

from forecalld.clients.locations import Machine, locate, locate_all


@pytest.mark.parametrize(
    ("client", "platform", "variable", "expected"),
    [
        ("claude-code", "linux", "CLAUDE_CONFIG_DIR", "moved/.claude.json"),
        ("codex", "darwin", "CODEX_HOME", "moved/config.toml"),
        ("codex", "linux", "XDG_CONFIG_HOME", ".codex/config.toml"),
        ("gemini", "linux", "GEMINI_CLI_HOME", "moved/.gemini/settings.json"),
        ("copilot", "linux", "COPILOT_HOME", "moved/mcp-config.json"),
        ("vscode", "linux", "XDG_CONFIG_HOME", "moved/Code/User/mcp.json"),
        ("vscode", "darwin", "", "Library/Application Support/Code/User/mcp.json"),
        ("vscode", "win32", "APPDATA", "moved/Code/User/mcp.json"),
        ("devin", "win32", "APPDATA", "moved/devin/mcp_config.json"),
        ("devin", "darwin", "", ".config/devin/mcp_config.json"),
        ("claude-desktop", "win32", "", "AppData/Roaming/Claude/claude_desktop_config.json"),
    ],
)
def test_paths_follow_the_os_and_the_clients_variable(home, client, platform, variable, expected):
    machine = Machine(home.path, platform, {variable: str(home.path / "moved")})
    assert locate(client, machine).servers == home.path / expected


def test_a_client_is_found_by_its_folder_or_its_program(home):
    home.write(".cursor/anything", "")
    home.write("bin/codex", "").chmod(0o755)
    machine = Machine(home.path, "linux", {"PATH": str(home.path / "bin")})
    assert [one.client.name for one in locate_all(machine) if one.found] == ["codex", "cursor"]


def test_instructions_go_where_the_client_reads_them(home):
    machine = Machine(home.path, "linux", {})
    home.write(".codex/AGENTS.override.md", "mine")
    home.write(".gemini/settings.json", '{"context": {"fileName": ["../x.md", "AGENTS.md"]}}')
    assert locate("codex", machine).instructions.name == "AGENTS.override.md"
    assert locate("gemini", machine).instructions == home.path / ".gemini" / "AGENTS.md"
