"""`forecall mcp`, as a client starts it."""

import json
import subprocess
from contextlib import contextmanager

import pytest

from forecalld.lint.reading import read_tool_list
from forecalld.lint.report import lint
from forecalld.serve.kb_definitions import TOOLS
from tests.support import events
from tests.support.home import BIN
from tests.support.kb_machine import DATE, SINCE

ORDERS = {"server": "shop", "tool": "list_orders", "error_text": SINCE}


class Client:
    def __init__(self, process):
        self._process = process
        me = {"name": "test", "version": "1"}
        self.ask("initialize", protocolVersion="2025-06-18", capabilities={}, clientInfo=me)
        self._send({"method": "notifications/initialized"})

    def _send(self, message):
        print(json.dumps({"jsonrpc": "2.0", **message}), file=self._process.stdin, flush=True)

    def ask(self, method, **params):
        self._send({"id": 1, "method": method, "params": params})
        return json.loads(self._process.stdout.readline())

    def call(self, name, **arguments):
        result = self.ask("tools/call", name=name, arguments=arguments)["result"]
        text = result["content"][0]["text"]
        return text if result.get("isError") else json.loads(text)


@contextmanager
def conversation(home, *, under=(), **env):
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    command = [*under, BIN / "forecall", "mcp", "--local"]
    with subprocess.Popen(command, env=home.env | env, text=True, **pipes) as process:
        yield Client(process)
        assert process.communicate(timeout=30) == ("", "")
        assert process.returncode == 0


def test_its_tool_list_is_compact_and_scores_well():
    listed = json.dumps({"tools": TOOLS}, separators=(",", ":")).encode()
    assert lint(read_tool_list(listed))["scoreAvg"] >= 85
    assert len(listed) < 4200


def test_serves_the_local_kb_even_with_a_key_in_the_environment(home, local_sensor):
    local_sensor.hook(events.call(tool="list_orders", error=SINCE))
    local_sensor.hook(events.call(tool="list_orders", arguments=DATE))
    remote = {"FORECALL_API_KEY": "unused", "FORECALL_MCP_URL": "not a URL"}
    with conversation(home, **remote) as client:
        assert client.ask("tools/list")["result"]["tools"] == TOOLS
        (found,) = client.call("kb_lookup", **ORDERS)["records"]
        assert found["workaround"] == "adding `since` (string)"
        secret = "ghp_" + "Zq8" * 12
        assert client.call("kb_report", **ORDERS, workaround=f"use {secret}")["state"] == "reported"
        assert local_sensor.files_holding(secret) == []
        assert client.call("kb_dispute", record_id=found["record_id"])["state"] == "disputed"
        assert "`outcome` must be" in client.call("kb_confirm", record_id=found["record_id"])
        assert client.ask("tools/call", name="kb_guess")["error"]["code"] == -32602


@pytest.mark.slow
def test_each_run_of_the_server_is_one_conversation(home):
    states = []
    for _ in range(3):
        with conversation(home) as client:
            record_id = client.call("kb_report", **ORDERS, workaround="give a date")["record_id"]
            for _ in range(2):
                answer = client.call("kb_confirm", record_id=record_id, outcome="worked")
            states.append(answer["state"])
    assert states == ["reported", "reproduced", "verified"]


def test_half_a_remote_setting_is_refused(home):
    done = home.run("mcp", env={"FORECALL_MCP_URL": "http://127.0.0.1/mcp"}, status=2)
    assert "FORECALL_API_KEY is not" in done.stderr
    assert "--search" in home.run("mcp", "--remote", status=2).stderr


@pytest.mark.slow
def test_a_server_that_outlives_the_removal_starts_no_daemon(home):
    home.run("setup", "--local", "--client", "claude-code")
    with conversation(home) as client:
        home.run("setup", "--remove", "--purge")
        assert "was removed" in client.call("kb_lookup", **ORDERS)
    assert home.daemon_pid() is None


@pytest.mark.slow
def test_serves_from_a_folder_that_was_deleted(home, local_sensor):
    script = 'mkdir "$HOME/gone" && cd "$HOME/gone" && rmdir "$PWD" && exec "$@"'
    with conversation(home, under=("sh", "-c", script, "sh")) as client:
        assert client.call("kb_lookup", **ORDERS)["records"] == []
