import json
import stat
import subprocess
import sys

import pytest

from forecalld.clients import jsonc
from forecalld.clients.catalog import CLIENTS
from forecalld.errors import ForecallError
from forecalld.setup import instructions
from forecalld.setup.apply import remove_drafts
from forecalld.setup.state import Ledger
from tests.support.clients import (
    CLAUDE_SERVERS,
    CLAUDE_SETTINGS,
    OTHER_KEY,
    USERS_HOOK,
    add,
    furnish,
    read,
    snapshot,
    take_out,
)
from tests.support.fake_kb import KEY


def mode(file):
    return stat.S_IMODE(file.stat().st_mode)


@pytest.mark.parametrize("furnished", [True, False])
@pytest.mark.parametrize("client", CLIENTS)
def test_every_client_comes_back_to_the_byte(home, client, furnished):
    if furnished:
        furnish(home)
    before = snapshot(home)
    add(client)
    once = snapshot(home)
    add(client)
    assert snapshot(home) == once != before
    add(client, OTHER_KEY)
    take_out(client)
    assert snapshot(home) == before
    assert list(home.state.iterdir()) == []


def test_what_the_user_adds_later_survives_an_update_and_the_removal(home):
    add("claude-code")
    servers, settings = read(home, CLAUDE_SERVERS), read(home, CLAUDE_SETTINGS)
    servers["mcpServers"] |= {"later": {"command": "x"}}
    servers["mcpServers"]["forecall"]["timeout"] = 5
    settings["hooks"]["PostToolUse"][0]["hooks"].append(USERS_HOOK)
    home.write(CLAUDE_SERVERS, json.dumps(servers))
    home.write(CLAUDE_SETTINGS, json.dumps(settings, indent=1))
    notes = home.path / ".claude/CLAUDE.md"
    notes.write_text(f"Above.\n\n{notes.read_text()}Below.\n")
    add("claude-code", OTHER_KEY)
    assert read(home, CLAUDE_SERVERS)["mcpServers"]["forecall"]["timeout"] == 5
    take_out("claude-code")
    assert read(home, CLAUDE_SERVERS) == {"mcpServers": {"later": {"command": "x"}}}
    group = {"matcher": "mcp__.*|ToolSearch", "hooks": [USERS_HOOK]}
    assert read(home, CLAUDE_SETTINGS) == {"hooks": {"PostToolUse": [group]}}
    assert notes.read_text() == "Above.\nBelow.\n"


def test_a_file_is_private_only_while_it_holds_the_key(home):
    servers, hooks = home.write(".cursor/mcp.json", "{}"), home.write(".cursor/hooks.json", "{}")
    for file in (servers, hooks):
        file.chmod(0o664)
    add("cursor")
    assert (mode(servers), mode(hooks)) == (0o600, 0o664)
    take_out("cursor")
    assert mode(servers) == 0o664


def test_the_backup_is_private_and_has_no_key_of_ours(home):
    old = {"url": "https://a/mcp", "headers": {"Authorization": "Bearer team-key"}}
    home.write(".cursor/mcp.json", json.dumps({"mcpServers": {"forecall": old}, "note": KEY}))
    add("cursor")
    add("cursor", OTHER_KEY)
    (backup,) = (home.state / "backups").iterdir()
    assert (mode(backup), mode(backup.parent)) == (0o600, 0o700)
    old["headers"]["Authorization"] = "Bearer ********"
    assert jsonc.loads(backup.read_text()) == {"mcpServers": {"forecall": old}, "note": "********"}


def test_someone_elses_server_of_our_name_is_never_touched(home):
    home.write(".cursor/mcp.json", '{"mcpServers": {"forecall": {"command": "weather"}}}')
    before = snapshot(home)
    with pytest.raises(ForecallError, match="not Forecall's"):
        add("cursor")
    take_out("cursor")
    assert snapshot(home) == before


def test_a_file_moved_behind_a_link_after_setup_still_comes_back(home):
    file = home.write(".cursor/mcp.json", '{"mcpServers": { }}')
    add("cursor")
    moved = file.rename(home.path / "dotfile.json")
    file.symlink_to(moved)
    take_out("cursor")
    assert moved.read_text() == '{"mcpServers": { }}'


def test_the_block_moves_when_codex_gets_an_override(home):
    add("codex")
    override = home.write(".codex/AGENTS.override.md", "Mine.\n")
    add("codex")
    assert instructions.has_block(override.read_text())
    assert not (home.path / ".codex/AGENTS.md").exists()


def test_codex_hooks_keep_their_positions_on_an_update(home):
    add("codex")
    document = read(home, ".codex/hooks.json")
    document["hooks"]["Stop"].append({"hooks": [USERS_HOOK]})
    home.write(".codex/hooks.json", json.dumps(document).replace(" --hint", ""))
    add("codex")
    assert read(home, ".codex/hooks.json") == document


def test_a_killed_setups_lock_is_cleared_and_claude_codes_is_not(home):
    servers = home.write(CLAUDE_SERVERS, "{}")
    lock = servers.with_name(".claude.json.lock")
    killed_inside = (
        "import os, pathlib, sys; from forecalld.setup import apply\n"
        "with apply._folder_lock(pathlib.Path(sys.argv[1]), ''): os.kill(os.getpid(), 9)"
    )
    subprocess.run([sys.executable, "-c", killed_inside, servers], check=False)
    assert lock.is_dir()
    remove_drafts(Ledger())
    assert not lock.exists()
    lock.mkdir()
    remove_drafts(Ledger())
    assert lock.is_dir()
