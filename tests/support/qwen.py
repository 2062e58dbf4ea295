"""Drives a real Qwen Code through a fixed list of MCP tool calls, with no account or network."""

import json

from tests.support.chat_completions import events
from tests.support.scripted_model import run_client, scripted_model

SETTINGS = {
    "privacy": {"usageStatisticsEnabled": False},
    "general": {"enableAutoUpdate": False},
    "security": {"auth": {"selectedType": "openai"}},
}


def prepare(home, servers):
    (home / ".qwen").mkdir()
    (home / ".qwen/settings.json").write_text(json.dumps({**SETTINGS, "mcpServers": servers}))


def tool_name(server, tool):
    return f"mcp__{server}__{tool}"


def run(home, calls, *, approved=True):
    """Gives the requests of the conversation, without those in which Qwen keeps its memory."""
    with scripted_model(lambda request: events(request, calls)) as (url, requests):
        env = {"OPENAI_API_KEY": "not-a-key", "OPENAI_BASE_URL": url, "OPENAI_MODEL": "mock"}
        words = ["--approval-mode", "yolo" if approved else "default", "-p", "go"]
        run_client("qwen", words, home, env)
    return [one for one in requests if one["messages"][0] == requests[0]["messages"][0]]
