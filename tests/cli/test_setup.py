import json
import tomllib
from unittest import mock

import pytest

from forecalld.cli.main import main
from forecalld.clients.servers import kb_access
from forecalld.setup import instructions
from tests.support import events
from tests.support.clients import (
    AS_IF_ELSEWHERE,
    CLAUDE_SERVERS,
    CLAUDE_SETTINGS,
    ORIGIN,
    OTHER_KEY,
    REMOTE,
    URL,
    USERS_HOOK,
    furnish,
    hook_commands,
    read,
    snapshot,
)
from tests.support.fake_kb import KEY
from tests.support.home import BIN

slow = pytest.mark.slow
DESKTOP = ".config/Claude/claude_desktop_config.json"
RELAY_ENV = {"FORECALL_API_KEY": OTHER_KEY, "FORECALL_MCP_URL": URL}


def settings(home):
    return tomllib.loads((home.state / "config.toml").read_text())


def flags(home, name=CLAUDE_SETTINGS):
    commands = set(hook_commands(home, name).values())
    return {word for command in commands for word in command.split() if word.startswith("--")}


def test_setup_configures_every_client_and_remove_gives_every_byte_back(home, kb):
    furnish(home)
    before = snapshot(home)
    said = home.run("setup", "--url", kb.url, "--key", KEY, "--sensor", "--yes").stdout
    entry = {"type": "http", "url": kb.url, "headers": {"Authorization": f"Bearer {KEY}"}}
    assert read(home, CLAUDE_SERVERS)["mcpServers"]["forecall"] == entry
    starts = ["SessionStart", "SubagentStart"]
    assert list(hook_commands(home)) == ["PostToolUse", "PostToolUseFailure", *starts]
    assert flags(home) == {"--sensor", "--hint"}
    assert flags(home, ".codeium/windsurf/hooks.json") == {"--sensor"}
    files = settings(home)["clients"]
    assert len(files) == 10
    assert {kb_access(client, file).key for client, file in files.items()} == {KEY}
    for expected in (kb.url.replace("/mcp", "/sensor"), "/hooks", instructions.START, "<EMAIL>"):
        assert expected in said
    assert KEY not in said
    assert not [f for f in home.state.rglob("*") if f.is_file() and KEY.encode() in f.read_bytes()]

    events.run_hook(home, events.call(error="it broke"))
    assert [body["error_text"] for body in kb.wait_for(1)] == ["it broke"]
    installed = snapshot(home)
    assert home.run("setup").stdout.count("nothing to change") == 10
    assert snapshot(home) == installed

    home.run("setup", "--remove")
    assert snapshot(home) == before
    assert events.run_hook(home, events.call(error="a client that still runs")) == ""
    assert home.daemon_pid() is None
    assert not (home.state / "backups").exists()


def test_with_no_key_and_no_terminal_it_says_what_to_do_and_touches_nothing(home):
    (home.path / ".claude").mkdir()
    said = home.run("setup", "--sensor", "--yes").stdout
    assert "--local" in said
    assert "https://app.forecall.dev/api-keys" in said
    assert list(home.path.rglob("*")) == [home.path / ".claude"]


def test_a_dry_run_shows_the_diff_without_any_secret_and_changes_nothing(home):
    old = {"url": URL, "headers": {"Authorization": "Bearer the-old-key"}}
    servers = {"mine": {"env": {"TOKEN": "their-secret"}}, "forecall": old}
    home.write(CLAUDE_SERVERS, json.dumps({"mcpServers": servers}, indent=2))
    before = snapshot(home)
    said = home.run("setup", "--key", "the-new-key", "--hook", "--dry-run").stdout
    assert '+        "Authorization": "Bearer ********"' in said
    assert '+    "PostToolUseFailure": [' in said
    assert not any(secret in said for secret in ("the-old-key", "the-new-key", "their-secret"))
    assert snapshot(home) == before
    assert not home.state.exists()


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["--key", KEY, "--url", AS_IF_ELSEWHERE], "unencrypted"),
        (["--key", "two words"], "spaces"),
        (["--key", ""], "empty"),
        (["--key", "${KEY}"], "variable"),
        (["--local", "--key", KEY], "cannot go with"),
        (["--purge"], "needs --remove"),
        (["--remove", "--purge", "--client", "codex"], "cannot go with"),
    ],
)
def test_bad_options_are_refused_before_anything_is_touched(home, capsys, words, cause):
    assert main(["setup", *words]) == 2
    assert cause in capsys.readouterr().err
    assert list(home.path.iterdir()) == []


@slow
def test_with_no_client_there_is_a_daemon_and_a_later_run_remembers_the_choices(home):
    said = home.run("setup", "--local", "--sensor", "--hook").stdout
    for expected in ("No AI client was found", "after:", "forecall failures", "forecall watch"):
        assert expected in said
    status = home.json("status")
    assert (status["daemon"]["running"], status["calls"]["seen"]) == (True, 0)
    (home.path / ".claude").mkdir()
    home.run("setup")
    assert flags(home) == {"--sensor", "--hint"}
    entry = {"type": "stdio", "command": str(BIN / "forecall"), "args": ["mcp", "--local"]}
    assert read(home, CLAUDE_SERVERS)["mcpServers"]["forecall"] == entry


def test_one_clients_broken_or_read_only_file_stops_no_other(home):
    furnish(home)
    home.write(".gemini/settings.json", '{\n"a": oops}')
    (home.path / ".cursor/mcp.json").chmod(0o444)
    before = snapshot(home)
    assert "+++ ~/.cursor/mcp.json" in home.run("setup", *REMOTE, "--dry-run", status=2).stdout
    complaints = home.run("setup", *REMOTE, "--hook", status=2).stderr
    assert "~/.gemini/settings.json (line 2, column 6: Expecting value)" in complaints
    assert "~/.cursor/mcp.json: it is read-only" in complaints
    changed = {name for name, now in snapshot(home).items() if before.get(name) != now}
    assert {CLAUDE_SERVERS, ".codex/config.toml"} <= changed
    assert not any(name.startswith((".gemini", ".cursor")) for name in changed)
    home.run("setup", "--remove")
    assert snapshot(home) == before


@slow
def test_an_omitted_option_keeps_its_installed_value(home):
    home.write(CLAUDE_SETTINGS, "{}")
    home.run("setup", *REMOTE)
    assert (flags(home), settings(home)["sensor"]["enabled"]) == (set(), False)
    home.run("setup", "--sensor", "--send", "shapes")
    home.run("setup", "--yes")
    assert flags(home) == {"--sensor"}
    home.run("setup", "--hook")
    home.run("setup", "--key", "-", stdin=f"{OTHER_KEY}\n")
    assert flags(home) == {"--sensor", "--hint"}
    access = kb_access("claude-code", home.path / CLAUDE_SERVERS)
    assert (access.url, access.key) == (URL, OTHER_KEY)
    home.run("setup", "--no-hook")
    assert (flags(home), settings(home)["sensor"]["send"]) == ({"--sensor"}, "shapes")


@slow
def test_a_new_mode_updates_the_entries_and_what_may_be_sent(home):
    furnish(home)
    before = snapshot(home)
    home.run("setup", *REMOTE, "--sensor")
    assert settings(home)["kb"] == {"local": False, "key_client": "claude-code"}
    home.run("setup", "--local")
    assert settings(home)["kb"] == {"local": True}
    assert not any(KEY.encode() in (content or b"") for content, *_ in snapshot(home).values())
    assert (home.path / CLAUDE_SERVERS).stat().st_mode & 0o777 == 0o644
    assert f"will send to {ORIGIN}/sensor" in home.run("setup", *REMOTE).stdout
    home.run("setup", "--remove")
    assert snapshot(home) == before


@slow
def test_consent_withdrawn_in_the_config_is_not_given_back_by_a_later_run(home):
    home.run("setup", "--local", "--sensor", "--client", "claude-code")
    file = home.state / "config.toml"
    file.write_text(file.read_text().replace("enabled = true", "enabled = false"))
    home.run("setup")
    assert settings(home)["sensor"]["enabled"] is False


@slow
def test_removing_the_sensor_discards_the_queue_and_an_old_hook_records_nothing(home, kb):
    kb.respond = lambda request: 503
    home.run(
        "setup", "--url", kb.url, "--key", KEY, "--sensor", "--hook", "--client", "claude-code"
    )
    events.run_hook(home, events.call(error="it broke"))
    assert home.json("status")["queue"]["waiting"] == 1
    home.run("daemon", "stop")
    home.run("setup", "--remove", "--sensor")
    assert flags(home) == {"--hint"}
    assert "forecall" in read(home, CLAUDE_SERVERS)["mcpServers"]
    events.run_hook(home, events.call(error="from a client that still runs"))
    home.run("setup")
    status = home.json("status")
    assert (status["queue"]["waiting"], status["calls"]["seen"], flags(home)) == (0, 1, {"--hint"})


@slow
def test_removing_one_client_leaves_the_others_sending_and_instructed(home, kb):
    shared = home.write("dotfiles/AGENTS.md", "Mine.\n")
    for name in (".claude/CLAUDE.md", ".codex/AGENTS.md"):
        (home.path / name).parent.mkdir()
        (home.path / name).symlink_to(shared)
    before = snapshot(home)
    home.run("setup", "--url", kb.url, "--key", KEY, "--sensor")
    home.run("setup", "--remove", "--client", "claude-code")
    assert not (home.path / CLAUDE_SERVERS).exists()
    assert shared.read_text().count(instructions.START) == 1
    events.run_hook(home, events.captured("codex-soft-error"))
    assert kb.wait_for(1)[0]["env"] == {"client": "codex"}
    home.run("setup", "--remove", "--client", "codex")
    assert (snapshot(home), home.daemon_pid()) == (before, None)


@slow
@pytest.mark.parametrize(
    "relay",
    [
        {"args": ["-y", "forecall-mcp"], "env": RELAY_ENV},
        {
            "args": [
                "-y",
                "mcp-remote",
                URL,
                "--header",
                "Authorization:${FORECALL_AUTH}",
            ],
            "env": {"FORECALL_AUTH": f"Bearer {OTHER_KEY}"},
        },
    ],
)
def test_what_the_npm_package_wrote_is_taken_over_and_does_not_come_back(home, relay):
    hint = {"type": "command", "command": "npx -y forecall hook", "timeout": 10}
    sensor = {"type": "command", "command": "npx -y forecall hook --sensor", "async": True}
    groups = [{"matcher": "mcp__.*", "hooks": hooks} for hooks in ([hint, USERS_HOOK], [sensor])]
    entry = {"type": "http", "url": URL, "headers": {"Authorization": f"Bearer {KEY}"}}
    home.write(CLAUDE_SERVERS, json.dumps({"mcpServers": {"forecall": entry}}))
    home.write(CLAUDE_SETTINGS, json.dumps({"hooks": {"PostToolUse": groups}}, indent=2))
    home.write(DESKTOP, json.dumps({"mcpServers": {"forecall": {"command": "npx", **relay}}}))
    notes = home.write(
        ".claude/CLAUDE.md", f"Mine.\n\n{instructions.START}\nOld.\n{instructions.END}\n"
    )
    home.run("setup")
    assert not any(b"npx" in (content or b"") for content, *_ in snapshot(home).values())
    assert read(home, DESKTOP)["mcpServers"]["forecall"]["env"] == RELAY_ENV
    assert (flags(home), settings(home)["sensor"]["enabled"]) == ({"--sensor", "--hint"}, True)
    assert "Old." not in notes.read_text()
    home.run("setup", "--remove")
    left = {"PostToolUse": [{"matcher": "mcp__.*", "hooks": [USERS_HOOK]}]}
    assert read(home, CLAUDE_SETTINGS) == {"hooks": left}
    assert (read(home, DESKTOP), notes.read_text()) == ({"mcpServers": {}}, "Mine.\n")


@slow
def test_the_sensor_alone_comes_out_of_an_npm_installation(home):
    old = [{"type": "command", "command": f"npx -y forecall hook{f}"} for f in ("", " --sensor")]
    home.write(CLAUDE_SETTINGS, json.dumps({"hooks": {"PostToolUse": [{"hooks": old}]}}))
    home.run("setup", "--remove", "--sensor")
    assert flags(home) == {"--hint"}
    assert "reaches the daemon" in home.run("doctor").stdout


@slow
def test_a_variable_in_place_of_the_key_stays_until_a_key_is_given(home):
    entry = {"url": URL, "headers": {"Authorization": "Bearer ${env:KB_KEY}"}}
    file = home.write(".cursor/mcp.json", json.dumps({"mcpServers": {"forecall": entry}}))
    home.env["KB_KEY"] = KEY
    home.run("setup", "--sensor")
    assert KEY not in file.read_text()
    assert "holds the key itself" in home.run("doctor", status=1).stdout
    home.run("setup", "--key", KEY)
    assert settings(home)["kb"] == {"local": False, "key_client": "cursor", "since": mock.ANY}


@slow
def test_moved_folders_are_followed_and_undone_without_their_variables(home):
    moved = {name: str(home.path / name) for name in ("CLAUDE_CONFIG_DIR", "CODEX_HOME")}
    home.run(
        "setup", "--local", "--hook", "--client", "claude-code", "--client", "codex", env=moved
    )
    assert {"CLAUDE_CONFIG_DIR/.claude.json", "CODEX_HOME/hooks.json"} <= set(snapshot(home))
    home.run("setup", "--remove")
    assert snapshot(home) == {}


@slow
def test_forecall_home_reaches_the_entry_and_a_purge_spares_what_is_not_ours(home):
    home.state = home.write("shared/theirs.txt", "mine").parent
    home.env["FORECALL_HOME"] = str(home.state)
    home.run("setup", "--local", "--sensor", "--client", "cursor")
    entry = read(home, ".cursor/mcp.json")["mcpServers"]["forecall"]
    assert entry["env"] == {"FORECALL_HOME": str(home.state)}
    tools = home.write("shared/tools.json", '[{"name": "send_mail"}]')
    home.run("search", "send mail", "--in", tools)
    ours = ("wrapped-tools/a", "sign-ins/a", "forecall-wrap", "failed-servers.json", "report.html")
    for name in ours:
        home.write(f"shared/{name}", "")
    home.run("setup", "--remove", "--purge")
    assert set(snapshot(home)) == {"shared", "shared/theirs.txt", "shared/tools.json"}


def test_a_client_that_was_taken_out_comes_back_only_by_name(home):
    for folder in (".codex", ".cursor"):
        (home.path / folder).mkdir()
    home.run("setup", "--local", "--sensor")
    home.run("setup", "--remove", "--client", "codex")
    assert "--client codex" in home.run("setup").stdout
    assert list((home.path / ".codex").iterdir()) == []
    home.run("setup", "--client", "codex")
    assert "forecall-hook" in (home.path / ".codex" / "hooks.json").read_text()
    assert "left alone" not in home.run("setup").stdout


@pytest.mark.parametrize(("session", "stays"), [({"server": "x"}, False), ({"token": "t"}, True)])
def test_a_purge_signs_out_unless_the_session_is_another_programs(home, session, stays):
    file = home.write(".config/tool-search/session.json", json.dumps(session))
    home.run("setup", "--remove", "--purge")
    assert file.exists() is stays


def test_a_purge_spares_the_teams_database(home):
    home.run("kb", "keys", "create", "ann")
    assert "team.db" in home.run("setup", "--remove", "--purge").stdout
    assert [key["name"] for key in home.json("kb", "keys", "list")] == ["ann"]


@slow
def test_a_broken_config_does_not_keep_us_installed(home):
    home.run("setup", "--local", "--sensor", "--client", "gemini")
    (home.state / "config.toml").write_text("broken")
    assert "config.toml" in home.run("setup", status=2).stderr
    home.run("setup", "--remove", "--purge")
    assert (snapshot(home), home.state.exists()) == ({}, False)


def test_removing_what_was_never_there_makes_nothing(home):
    assert "nothing to remove" in home.run("setup", "--remove").stdout
    assert list(home.path.iterdir()) == []


@slow
def test_windsurfs_rules_stay_within_their_limit(home):
    rules = home.write(".codeium/windsurf/memories/global_rules.md", "x" * 5800)
    assert "6,000 characters" in home.run("setup", "--local").stdout
    assert rules.read_text() == "x" * 5800
    home.run("doctor")


@slow
def test_the_shells_proxy_and_ca_are_saved_for_the_daemon(home):
    shell = {"HTTPS_PROXY": ORIGIN, "SSL_CERT_FILE": "ca.pem"}
    said = home.run(
        "setup", *REMOTE, "--client", "cursor", "--client", "openclaw", env=shell
    ).stdout
    assert f"openclaw mcp add forecall --url {URL}" in said
    saved = {"proxy": ORIGIN, "ca_file": str(home.path / "ca.pem")}
    assert settings(home)["network"] == saved


@slow
@pytest.mark.parametrize("mode", [(), ("--local",), REMOTE])
def test_the_search_server_is_an_entry_of_its_own_in_every_mode(home, mode):
    home.write(CLAUDE_SERVERS, "{}")
    home.run("setup", "--search", *mode)
    servers = read(home, CLAUDE_SERVERS)["mcpServers"]
    assert servers.pop("forecall-search")["args"] == ["mcp", "--search"]
    assert list(servers) == ["forecall"] * bool(mode)
    home.run("setup", "--remove", "--search")
    assert read(home, CLAUDE_SERVERS).get("mcpServers", {}) == servers


@slow
def test_a_search_service_named_in_the_shell_goes_into_every_later_entry(home):
    home.write(CLAUDE_SERVERS, "{}")
    service = {"TOOL_SEARCH_SERVER_URL": ORIGIN}
    home.run("setup", "--search", env=service)
    home.write(".cursor/mcp.json", "{}")
    home.run("setup", "--local")
    for name in (CLAUDE_SERVERS, ".cursor/mcp.json"):
        entry = read(home, name)["mcpServers"]["forecall-search"]
        assert (entry["args"], entry["env"]) == (["mcp", "--search", "--remote"], service)


@slow
def test_init_with_search_demonstrates_it_and_verifies_it(home):
    home.write(CLAUDE_SERVERS, "{}")
    said = home.run("init", "--search", "--yes", "--pack", "outbound-prep", "--no-analytics").stdout
    assert 'forecall search "find recent news' in said
    assert "search_tools" in home.run("init", "--search", "--verify-only").stdout


@slow
def test_watch_registers_a_watch(home):
    file = home.write("tools.json", '[{"name": "a", "description": "Reads a file."}]')
    home.run("setup", "--local", "--watch", "tools.json")
    assert [row["path"] for row in home.json("watch", "list")] == [str(file)]
