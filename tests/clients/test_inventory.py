import json

import pytest

from forecalld.clients.inventory import take_inventory
from forecalld.clients.wrapped import wrap
from forecalld.connect.dump_all import plan_jobs
from tests.connect.wire_server import command, serving

VSCODE, CLAUDE, GEMINI = ".config/Code/User/mcp.json", ".claude.json", ".gemini/settings.json"


def write(home, name, document):
    return home.write(name, json.dumps(document))


def configure(home, file, **entries):
    write(home, file, {"servers" if file == VSCODE else "mcpServers": entries})


def targets(home, project=""):
    jobs = plan_jobs(take_inventory(project).servers, home.path, project)
    return {job.alias: job.target for job in jobs if not job.obstacle}


def notes(project=""):
    return "\n".join(take_inventory(project).notes)


def test_an_env_file_is_read_as_people_write_it_and_env_wins(home):
    lines = '\ufeffA=1 # one\r\nexport B="two words"\r\n\r\n# no\r\nC=file\r\nD=a=${A}\r\n'
    home.write("p/.env", lines.encode())
    entry = {"command": "${workspaceFolder}${/}s", "envFile": ".env", "env": {"C": "entry"}}
    configure(home, VSCODE, s=entry)
    (target,) = targets(home, str(home.path / "p")).values()
    assert target.env == {"A": "1", "B": "two words", "C": "entry", "D": "a=${A}"}
    assert target.command == (str(home.path / "p" / "s"),)


@pytest.mark.parametrize(
    ("file", "entry", "named"),
    [
        (VSCODE, {"command": "s", "env": {"K": "${input:shop-key}"}}, "${input:shop-key}"),
        (VSCODE, {"command": "sh", "args": ["-c", "s ${command:pick}"]}, "${command:pick}"),
        (VSCODE, {"command": "s", "args": ["${workspaceFolder}"]}, "--project"),
        (VSCODE, {"command": "s", "envFile": "${userHome}/none"}, "~/none does not exist"),
        (VSCODE, {"url": "http://a", "headers": {"K": "${env:UNSET}"}}, "UNSET"),
        (CLAUDE, {"url": "http://a/${UNSET}"}, "UNSET"),
        (CLAUDE, {"command": "s", "env": {"K": "${UNSET}"}}, "UNSET"),
        (CLAUDE, {"url": "http://a", "headersHelper": "key.sh"}, "headersHelper"),
        (CLAUDE, {"command": "s", "disabled": True}, "switched off"),
        (CLAUDE, {"comand": "s"}, "neither a command nor a URL"),
        (GEMINI, {"httpUrl": "http://a", "headers": {"K": "$UNSET"}}, "UNSET"),
    ],
)
def test_what_cannot_be_started_is_named_with_its_cause(home, file, entry, named):
    configure(home, file, shop=entry)
    assert targets(home) == {}
    assert "left out shop" in notes()
    assert named in notes()


@pytest.mark.parametrize(
    ("file", "written", "given"),
    [(VSCODE, "${env:UNSET}", ""), (GEMINI, "$UNSET", ""), (CLAUDE, "${UNSET:-x}", "x")],
)
def test_an_unset_variable_gets_the_value_that_its_client_gives(home, file, written, given):
    configure(home, file, s={"command": "s", "args": ["${K}"], "env": {"K": written}})
    assert targets(home)["s"].env == {"K": given}
    assert ("UNSET" in notes()) == (not given)


def test_variables_also_come_from_the_clients_own_settings(home):
    write(home, ".claude/settings.json", {"env": {"A": "1"}})
    home.write(".gemini/.env", "B=2")
    configure(home, CLAUDE, a={"command": "${A}"})
    configure(home, GEMINI, b={"command": "$B"})
    found = [(target.command, target.env) for target in targets(home).values()]
    assert found == [(("1",), {"A": "1"}), (("2",), {"B": "2"})]


def test_a_wrapped_server_is_started_without_its_wrapper(home):
    program, *words = wrap(["s", "-v"], "shop", "gemini", home.state)
    configure(home, GEMINI, shop={"command": program, "args": words})
    assert targets(home)["shop"].command == ("s", "-v")


def test_claude_codes_plugins(home):
    root = home.path / "plugin"
    manifest = {"mcpServers": ["./more.json", "b.mcpb"], "userConfig": {"size": {"default": 3}}}
    write(home, "plugin/.claude-plugin/plugin.json", manifest)
    write(home, "plugin/.mcp.json", {"a": {"command": "${CLAUDE_PLUGIN_ROOT}/${user_config.size}"}})
    configure(home, "plugin/more.json", b={"command": "b"}, c={"command": "${user_config.key}"})
    copies = [{"installPath": str(root)}, {"installPath": "/none", "projectPath": "/other"}]
    write(
        home,
        ".claude/plugins/installed_plugins.json",
        {"plugins": {"on@m": copies, "off@m": copies}},
    )
    write(home, ".claude/settings.json", {"enabledPlugins": {"on@m": True, "gone@m": True}})
    commands = {alias: target.command for alias, target in targets(home).items()}
    assert commands == {"plugin:on:a": (f"{root}/3",), "plugin:on:b": ("b",)}
    assert all(part in notes() for part in ("b.mcpb", "gone@m", "plugin:off:a", "user_config.key"))


def test_codexs_plugins(home):
    cache = ".codex/plugins/cache/m/shop"
    configure(home, f"{cache}/1.9.0/.mcp.json", old={"command": "s"})
    configure(
        home, f"{cache}/1.10.0/.mcp.json", a={"command": "s", "cwd": "bin"}, b={"command": "s"}
    )
    home.write(
        ".codex/config.toml", '[plugins."shop@m"]\nenabled=true\nmcp_servers.b.enabled=false'
    )
    folders = {alias: target.cwd for alias, target in targets(home).items()}
    assert folders == {"a": str(home.path / cache / "1.10.0/bin")}
    assert "left out b (Codex)" in notes()


def test_gemini_clis_extensions(home):
    for name in ("on", "off"):
        entry = {"command": "${extensionPath}${/}s"}
        configure(home, f".gemini/extensions/{name}/gemini-extension.json", **{name: entry})
    rules = {"off": {"overrides": [f"{home.path}/*", f"!{home.path}/*"]}}
    write(home, ".gemini/extensions/extension-enablement.json", rules)
    commands = {alias: target.command for alias, target in targets(home).items()}
    assert commands == {"on": (f"{home.path}/.gemini/extensions/on/s",)}
    assert "left out off (Gemini CLI)" in notes()


def test_servers_in_places_that_are_not_read_are_named(home):
    write(home, CLAUDE, {"projects": {"/shop": {"mcpServers": {"till": {"command": "s"}}}}})
    write(home, ".config/Code/User/profiles/work/mcp.json", {})
    assert all(part in notes() for part in ("till", "--project /shop", "profiles/work/mcp.json"))
    assert "till" not in notes("/shop")


@pytest.mark.slow
def test_a_placeholder_is_never_sent_and_the_other_servers_are_saved(home, tmp_path):
    program, *words = command(tmp_path)
    with serving("json") as (url, seen):
        docs = {"url": url, "headers": {"Key": "${input:docs-key}"}}
        configure(home, VSCODE, docs=docs, notes={"command": program, "args": words})
        done = home.run("dump", "--all", "out", "--yes", status=2)
    assert not seen
    assert "docs-key" in done.stderr
    assert "Saved 1 of 2" in done.stdout


def test_what_copilot_cli_or_qwen_code_has_switched_off_is_not_started(home):
    entries = {"shop-eu": {"command": "s"}, "till": {"command": "s"}}
    configure(home, ".copilot/mcp-config.json", **entries)
    write(home, ".copilot/settings.json", {"disabledMcpServers": ["shop-eu"]})
    write(home, ".qwen/settings.json", {"mcpServers": entries, "mcp": {"excluded": ["shop-*"]}})
    assert list(targets(home)) == ["till"]


def test_a_server_refused_in_claude_code_is_not_started_for_another_reader_of_that_file(home):
    configure(home, "p/.mcp.json", off={"command": "s"}, on={"command": "s"})
    write(home, "p/.claude/settings.local.json", {"disabledMcpjsonServers": ["off"]})
    assert list(targets(home, str(home.path / "p"))) == ["on"]
