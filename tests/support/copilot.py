"""Drives a real Copilot CLI through a fixed list of MCP tool calls, with no account or network."""

import json

from tests.support.chat_completions import events
from tests.support.scripted_model import run_client, scripted_model


def prepare(home, servers):
    (home / ".copilot").mkdir()
    entries = {alias: {**entry, "tools": ["*"]} for alias, entry in servers.items()}
    (home / ".copilot/mcp-config.json").write_text(json.dumps({"mcpServers": entries}))


def tool_name(server, tool):
    return f"{server}-{tool}"


def run(home, calls, *, approved=True):
    """Gives the model's requests."""
    with scripted_model(lambda request: events(request, calls)) as (url, requests):
        env = {"COPILOT_OFFLINE": "true", "COPILOT_PROVIDER_BASE_URL": url, "COPILOT_MODEL": "mock"}
        run_client("copilot", ["-p", "go", *(["--allow-all-tools"] if approved else [])], home, env)
    return requests
