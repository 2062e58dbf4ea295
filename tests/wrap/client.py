"""A client of a wrapped server, which writes its JSON-RPC by hand."""

import json
import os
import subprocess
import sys
from pathlib import Path
from unittest import mock

from forecalld.clients import wrap_launcher, wrapped

SERVER = [sys.executable, "-I", "-S", str(Path(__file__).with_name("server.py"))]
REFUSAL = "Invalid arguments: q is not allowed"
WRONG, RIGHT = {"q": "late orders"}, {"query": "late orders"}


def entry(home, command=SERVER, name="shop", client="claude-desktop", fallback=()):
    """The command that `setup --wrap` would write."""
    with mock.patch.dict(os.environ, FORECALL_HOME=str(home.state)):
        wrap_launcher.write(name, client, fallback)
    return wrapped.wrap(command, name, client, home.state)


def run(home, command, stdin=b"", env=None):
    return subprocess.run(
        command, input=stdin, env=home.env | (env or {}), capture_output=True, timeout=30
    )


class Client:
    def __init__(self, home, command=None, cwd=None, name="test"):
        self.process = subprocess.Popen(
            command or entry(home),
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=home.env,
            cwd=cwd or home.path,
        )
        self._last_id = 0
        self.ask("initialize", {"clientInfo": {"name": name}})

    def __enter__(self):
        return self

    def __exit__(self, *_):
        with self.process:
            self.process.stdin.close()
            self.process.wait(30)

    def send(self, message):
        self.process.stdin.write(json.dumps({"jsonrpc": "2.0", **message}).encode() + b"\n")
        self.process.stdin.flush()

    def begin(self, method, params=None):
        self._last_id += 1
        self.send({"id": self._last_id, "method": method, "params": params or {}})
        return self._last_id

    def ask(self, method, params=None):
        self.begin(method, params)
        return self.process.stdout.readline()

    def call(self, tool, arguments=None, **meta):
        """The texts of the result."""
        line = self.ask("tools/call", {"name": tool, "arguments": arguments or {}, "_meta": meta})
        return [block["text"] for block in json.loads(line)["result"]["content"]]

    def descriptions(self):
        tools = json.loads(self.ask("tools/list"))["result"]["tools"]
        return {tool["name"]: tool.get("description") for tool in tools}


def teach(home, conversations=2, **options):
    """Each conversation names an argument wrongly, and then puts it right."""
    for _ in range(conversations):
        with Client(home, **options) as client:
            client.call("search", WRONG)
            client.call("search", RIGHT)
