"""Drives a real Codex CLI through a fixed list of MCP tool calls, with no account or network."""

import json
import re
import subprocess

from tests.support.claude_code import FAULTY
from tests.support.clients import ORIGIN
from tests.support.outside import program
from tests.support.scripted_model import bare_environment, run_client, scripted_model

_OFFERED = re.compile(r"offered\((\w+)\)")
CONFIG = f"""\
# As with nearly all of its models, Codex then calls tools from a script: "code mode".
model = "gpt-6.2-sol"
# Or the scripted model, which answers at once, is done before a Python server has started.
mcp_optional_startup_grace_ms = 30000
check_for_update_on_startup = false
analytics.enabled = false
feedback.enabled = false

[features]
plugins = false
apps = false
daemon_auto_start = false
daemon_updates = false

[mcp_servers.faulty]
command = {json.dumps(FAULTY["command"])}
args = {json.dumps(FAULTY["args"])}
default_tools_approval_mode = "approve"
"""


def prepare(home):
    """A user's config from before Forecall, with one server and everything online switched off."""
    (home / ".codex").mkdir()
    (home / ".codex" / "config.toml").write_text(CONFIG)


def command(home, *words):
    return run_client("codex", words, home)


def trust_hooks(home):
    """Does what the user does under /hooks, and gives the hooks that Codex found."""
    hooks = list_hooks(home)
    with (home / ".codex" / "config.toml").open("a") as config:
        for hook in hooks:
            config.write(f"\n[hooks.state.{json.dumps(hook['key'])}]\n")
            config.write(f"trusted_hash = {json.dumps(hook['currentHash'])}\n")
    return hooks


def list_hooks(home):
    messages = [
        {"id": 1, "method": "initialize", "params": {"clientInfo": {"name": "t", "version": "1"}}},
        {"method": "initialized"},
        {"id": 2, "method": "hooks/list", "params": {"cwds": [str(home)]}},
    ]
    with subprocess.Popen(
        [program("codex"), *_provider(ORIGIN), "app-server"],
        cwd=home,
        env=bare_environment(home),
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        text=True,
    ) as server:
        for message in messages:
            print(json.dumps(message), file=server.stdin, flush=True)
        reply = next(reply for reply in map(json.loads, server.stdout) if reply.get("id") == 2)
    return reply["result"]["data"][0]["hooks"]


def run(home, calls, *options):
    """Makes `calls`, each a tool's bare name and its arguments; gives the model's requests."""
    with scripted_model(lambda request: _events(request, calls)) as (url, requests):
        words = [*_provider(url), "exec", "--skip-git-repo-check", *options, "go"]
        run_client("codex", words, home, {"MOCK_KEY": "not-a-key"})
    # In code mode a request lists no tools. Those on offer are the ones that a script can find.
    return [{"tools": _OFFERED.findall(json.dumps(request)), **request} for request in requests]


def tool_results(request):
    outputs = (json.dumps(item["output"]) for item in request["input"] if "output" in item)
    return [_OFFERED.sub("", output) for output in outputs]


def _provider(url):
    table = (
        f'{{name = "mock", base_url = "{url}/v1", env_key = "MOCK_KEY", wire_api = "responses"}}'
    )
    return ["-c", 'model_provider="mock"', "-c", f"model_providers.mock={table}"]


def _events(request, calls):
    turn = len(tool_results(request))
    item = {"type": "message", "role": "assistant"}
    item["content"] = [{"type": "output_text", "text": "done"}]
    if turn < len(calls):
        tool, arguments = calls[turn]
        item = {"type": "custom_tool_call", "call_id": f"call_{turn}", "name": "exec"}
        item["input"] = _script(tool, arguments)
    response = {"id": f"response_{turn}"}
    return [
        {"type": "response.created", "response": response},
        {"type": "response.output_item.done", "item": item},
        {"type": "response.completed", "response": response},
    ]


def _script(tool, arguments):
    """Looks the tool up as the model does, under the name that Codex has rewritten."""
    ending = json.dumps("__" + re.sub(r"\W", "_", tool))
    return (
        f"const found = ALL_TOOLS.find(tool => tool.name.endsWith({ending}));"
        "ALL_TOOLS.forEach(tool => text(`offered(${tool.name})`));"
        f"text(await tools[found.name]({json.dumps(arguments)}));"
    )
