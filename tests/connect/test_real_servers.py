"""Published servers, at the versions that docs/dump.md names."""

import json
import os
import socket
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

import pytest

from tests.support import outside
from tests.support.waiting import wait_until

pytestmark = [pytest.mark.slow, pytest.mark.real]

# The server listens on every interface, and has no option for that.
LOOPBACK_ONLY = """
const { Server } = require("net"), listen = Server.prototype.listen;
Server.prototype.listen = function (port, done) {
  return listen.call(this, +port, "127.0.0.1", done);
};
"""


def search_path():
    return {"PATH": f"{Path(outside.program('node')).parent}{os.pathsep}/usr/bin:/bin"}


@contextmanager
def started(home, words, **variables):
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]

    def listens():
        with socket.socket() as client:
            return client.connect_ex(("127.0.0.1", port)) == 0

    env = home.env | search_path() | variables | {"PORT": str(port)}
    with subprocess.Popen(words, env=env, stdout=subprocess.DEVNULL) as server:
        try:
            wait_until(listens, 60)
            yield f"http://127.0.0.1:{port}"
        finally:
            server.kill()


@pytest.mark.parametrize(
    ("program", "arguments", "count", "tool"),
    [
        ("mcp-server-everything", [], 13, "get-sum"),
        ("mcp-server-filesystem", ["."], 14, "read_text_file"),
        ("mcp-server-time", [], 2, "convert_time"),
    ],
)
def test_a_stdio_server_is_dumped_and_linted(home, program, arguments, count, tool):
    server = [outside.program(program), *arguments]
    home.run("dump", "-o", "tools.json", "--", *server, env=search_path())
    names = [listed["name"] for listed in home.json("lint", "tools.json")["tools"]]
    assert len(names) == count
    assert tool in names


@pytest.mark.parametrize(("mode", "path"), [("streamableHttp", "/mcp"), ("sse", "/sse")])
def test_a_node_server_gives_the_same_tools_over_the_web(home, mode, path):
    program = outside.program("mcp-server-everything")
    expected = json.loads(home.run("dump", "--", program, env=search_path()).stdout)
    preload = f"--require={home.write('loopback.cjs', LOOPBACK_ONLY)}"
    with started(home, [program, mode], NODE_OPTIONS=preload) as origin:
        assert json.loads(home.run("dump", origin + path).stdout)["tools"] == expected["tools"]


@pytest.mark.parametrize(("mode", "path"), [("streamable-http", "/mcp"), ("sse", "/sse")])
def test_a_server_on_the_python_sdk_is_dumped_over_the_web(home, mode, path):
    source = f"""
import os
from mcp.server import MCPServer
server = MCPServer("sums", log_level="ERROR")
@server.tool()
def add(a: int, b: int) -> int:
    return a + b
server.run({mode!r}, host="127.0.0.1", port=int(os.environ["PORT"]))
"""
    with started(home, [sys.executable, "-c", source]) as origin:
        document = json.loads(home.run("dump", origin + path).stdout)
    assert (document["server"]["name"], document["tools"][0]["name"]) == ("sums", "add")


@pytest.mark.parametrize("name", ["everything", "filesystem", "time"])
def test_the_probe_reaches_every_read_only_tool_and_calls_none_broken(home, name):
    folder = home.write("project/README.md", "Hello").parent
    server = [outside.program(f"mcp-server-{name}"), *(["."] if name == "filesystem" else [])]
    words = ("scan", "--probe", "--fail-on-unreached", "--fail-under", 7, "--", *server)
    assert "reached every tool" in home.run(*words, env=search_path(), cwd=folder).stdout
