"""Drives any version of Forecall from outside: by its command, its hook, stdio and HTTP."""

import json
import re
import subprocess
import uuid
from contextlib import contextmanager

import httpx

from tests.support import events

HELLO = {
    "protocolVersion": "2025-06-18",
    "capabilities": {},
    "clientInfo": {"name": "test", "version": "1"},
}


def use_installation(home, bin_folder):
    home.bin = bin_folder
    home.env["PATH"] = f"{bin_folder}:/usr/bin:/bin"
    return home


def recover(home, tool, error, before=None, after=None, first=None):
    """A conversation in which a call of the server `shop` fails, and then works."""
    conversation = {"session_id": uuid.uuid4().hex}
    events.run_hook(home, events.call("shop", tool, before, error=error, **conversation))
    if first:
        events.run_hook(home, events.call("shop", first, **conversation))
    events.run_hook(home, events.call("shop", tool, after, **conversation))


def hint_for(home, tool, error):
    """What a new conversation is told of this failure. The call is not recorded."""
    event = events.call("shop", tool, error=error, session_id=uuid.uuid4().hex)
    return events.hint_in(events.run_hook(home, event, "--hint"))


def told_fix(home, tool):
    """How today's version words the tool's best fix."""
    return home.json("failures", "--tool", tool)[0]["workarounds"][0]["told_as"]


def export(home, *where):
    return json.loads(home.run("kb", "export", *where).stdout)


def steps_by_tool(home, *where):
    """For each tool that has learned records, their steps as `(kind, name)`."""
    found = {}
    for group in export(home, *where)["groups"]:
        for record in group["records"]:
            for step in record["steps"]:
                found.setdefault(group["tool"], []).append((step["kind"], step.get("name", "")))
    return found


def rpc(method, **params):
    return {"jsonrpc": "2.0", "id": 1, "method": method, "params": params}


def stdio_tool(home, option, name, **arguments):
    """The result of one tool of `forecall mcp OPTION`."""
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen([home.bin / "forecall", "mcp", option], env=home.env, **pipes) as server:
        for message in (
            rpc("initialize", **HELLO),
            {"jsonrpc": "2.0", "method": "notifications/initialized"},
            rpc("tools/call", name=name, arguments=arguments),
        ):
            print(json.dumps(message), file=server.stdin, flush=True)
            if "id" in message:
                result = json.loads(server.stdout.readline())["result"]
    assert not result.get("isError"), result
    return result.get("structuredContent") or json.loads(result["content"][0]["text"])


class Server:
    """The address of a running `forecall kb serve`."""

    def __init__(self, origin):
        self.origin, self.url = origin, f"{origin}/mcp"

    def post(self, path, key, body):
        headers = {"Authorization": f"Bearer {key}", "Accept": "application/json"}
        url = self.origin + path
        return httpx.post(url, json=body, headers=headers, trust_env=False, timeout=60)

    def tool(self, key, name, **arguments):
        answer = self.post("/mcp", key, rpc("tools/call", name=name, arguments=arguments))
        return answer.raise_for_status().json()["result"]["structuredContent"]


@contextmanager
def serving(home, database, *options):
    command = [home.bin / "forecall", "kb", "serve", "--port", "0", "--db", database, *options]
    with subprocess.Popen(command, env=home.env, stdout=subprocess.PIPE, text=True) as process:
        try:
            announced = re.search(r"(http://\S+)/mcp", process.stdout.readline())
            assert announced, "the server did not start"
            yield Server(announced[1])
        finally:
            process.terminate()
