"""Three real servers under `wrap`, with the official SDK's client and with real AI clients."""

import json
import os
import tomllib
from pathlib import Path

import anyio
import mcp
import pytest
import tomlkit

from tests.support import claude_code, codex, gemini
from tests.support.outside import program
from tests.wrap.client import entry

pytestmark = [pytest.mark.slow, pytest.mark.real]


def servers(home):
    """By name: the command, a tool, arguments that it refuses, and the same put right."""
    note = str(home.write("project/note.txt", "remember the milk"))
    return {
        "files": (
            [program("mcp-server-filesystem"), str(home.path / "project")],
            "read_text_file",
            {"path": note, "head": 1, "tail": 1},
            {"path": note, "head": 1},
        ),
        "time": (
            [program("mcp-server-time")],
            "get_current_time",
            {"timezone": "PST"},
            {"timezone": "America/Los_Angeles"},
        ),
        "everything": (
            [program("mcp-server-everything")],
            "get-sum",
            {"a": 1, "y": 2},
            {"a": 1, "b": 2},
        ),
    }


def by_hand(home, name, command):
    return [str(home.bin / "forecall"), "wrap", "--name", name, "--", *command]


def as_entry(words):
    return {"command": words[0], "args": words[1:]}


def converse(home, words, tool, *calls):
    """Through the SDK: the tools by name, and each call's texts."""

    async def talk():
        path = os.pathsep.join([str(Path(program("node")).parent), home.env["PATH"]])
        server = mcp.StdioServerParameters(**as_entry(words), env=home.env | {"PATH": path})
        async with mcp.Client(server) as client:
            tools = {one.name: one for one in (await client.list_tools()).tools}
            results = [await client.call_tool(tool, arguments) for arguments in calls]
        return tools, [[block.text for block in result.content] for result in results]

    return anyio.run(talk)


@pytest.mark.parametrize("name", ["files", "time", "everything"])
def test_the_sdks_client_is_warned_of_what_earlier_conversations_met(local_sensor, home, name):
    local_sensor.configure({"advice.values": True})
    command, tool, wrong, right = servers(home)[name]
    bare_tools, [bare_error] = converse(home, command, tool, wrong)
    wrapped = by_hand(home, name, command)

    tools, [error, _] = converse(home, wrapped, tool, wrong, right)
    assert (tools, error) == (bare_tools, bare_error)
    converse(home, wrapped, tool, wrong, right)
    tools, errors = converse(home, wrapped, tool, wrong, wrong, wrong)

    warned, bare = tools.pop(tool), bare_tools.pop(tool)
    assert warned.description.startswith(f"{bare.description}\n\nForecall: ")
    assert "(2 of 2 conversations)" in warned.description
    assert (tools, warned.input_schema) == (bare_tools, bare.input_schema)
    assert errors[2][:-1] == bare_error
    assert "3 times in a row" in errors[2][-1]
    assert local_sensor.status()["calls"] == {"seen": 7, "failed": 5}


def test_a_server_of_the_newest_revision_is_advised_on_too(local_sensor, home):
    source = """
from mcp.server import MCPServer
server = MCPServer("shop")
@server.tool()
def search(query: str) -> str:
    "Finds orders."
    return "none"
server.run("stdio")
"""
    logged = f'tee -a requests | "{home.bin}/python" "{home.write("shop.py", source)}"'
    wrapped = by_hand(home, "shop", ["sh", "-c", f'cd "{home.path}"; {logged}'])
    converse(home, wrapped, "search", {"q": "late"}, {"query": "late"})
    tools, errors = converse(home, wrapped, "search", *[{"q": "late"}] * 3)
    assert '"initialize"' not in (home.path / "requests").read_text()
    assert "Forecall: " in tools["search"].description
    assert "renaming `q` to `query`" in errors[2][-1]


def test_claude_code_without_hooks_reads_the_advice_on_three_servers(local_sensor, home):
    local_sensor.configure({"advice.values": True})
    cases = servers(home)
    entries = {name: as_entry(by_hand(home, name, case[0])) for name, case in cases.items()}
    calls = [
        (f"mcp__{name}__{tool}", arguments)
        for name, (_, tool, *tries) in cases.items()
        for arguments in tries
    ]
    for _ in range(2):
        claude_code.run(home.path, calls, entries)
    before = local_sensor.status()["calls"]
    last = claude_code.run(home.path, calls, entries)[-1]

    assert not (home.path / ".claude" / "settings.json").exists()
    warned = {one["name"] for one in last["tools"] if "Forecall: " in one.get("description", "")}
    assert warned == {name for name, _ in calls}
    assert "America/Los_Angeles" in claude_code.tool_results(last)[2]
    assert before == {"seen": 12, "failed": 6}
    assert home.json("history", "import")["calls"] == 0


def set_up(home):
    home.run("setup", "--local", "--sensor", "--hook", "--yes")
    # Setup wraps no client that has hooks, so it has taken the launcher for unused.
    entry(home)


def run_claude_code(home, calls):
    (home.path / ".claude").mkdir()
    set_up(home)
    faulty = [claude_code.FAULTY["command"], *claude_code.FAULTY["args"]]
    entries = {"faulty": as_entry(entry(home, faulty, "faulty", "claude-code"))}
    named = [(f"mcp__faulty__{tool}", arguments) for tool, arguments in calls]
    return claude_code.run(home.path, named, entries)[-1]["messages"]


def wrap_faulty(home, entries, client):
    bare = [entries["faulty"]["command"], *entries["faulty"]["args"]]
    entries["faulty"] |= as_entry(entry(home, bare, "faulty", client))


def run_codex(home, calls):
    codex.prepare(home.path)
    file = home.path / ".codex" / "config.toml"
    settings = tomllib.loads(file.read_text())
    wrap_faulty(home, settings["mcp_servers"], "codex")
    file.write_text(tomlkit.dumps(settings))
    set_up(home)
    codex.trust_hooks(home.path)
    return codex.run(home.path, calls)[-1]["input"]


def run_gemini(home, calls):
    gemini.prepare(home.path)
    file = home.path / ".gemini" / "settings.json"
    settings = json.loads(file.read_text())
    wrap_faulty(home, settings["mcpServers"], "gemini")
    file.write_text(json.dumps(settings))
    set_up(home)
    return gemini.run(home.path, calls)[-1]["contents"]


@pytest.mark.parametrize("run", [run_claude_code, run_codex, run_gemini])
def test_with_hooks_as_well_each_call_counts_once_and_is_advised_on_once(home, run):
    calls = [("ok", {"say": "a"})] * 2 + [("is_error", {"say": "no"})] * 4 + [("ok", {"say": "a"})]
    shown = json.dumps(run(home, calls))
    assert (home.state / "wrapped-tools" / "faulty.json").exists()
    assert "<hook_context>" not in shown
    assert shown.count("times in a row") == shown.count("3 times in a row") == 1
    assert home.json("status")["calls"] == {"seen": 7, "failed": 4}
    assert home.json("history", "import")["calls"] == 0
    assert [failure["count"] for failure in home.json("failures")] == [4]
