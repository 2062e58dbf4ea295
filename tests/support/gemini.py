"""Drives a real Gemini CLI through a fixed list of MCP tool calls, with no account or network."""

import json
from pathlib import Path

from tests.support.claude_code import FAULTY
from tests.support.scripted_model import run_client, scripted_model

SETTINGS = {
    "privacy": {"usageStatisticsEnabled": False},
    "telemetry": {"enabled": False},
    "general": {"enableAutoUpdate": False, "enableAutoUpdateNotification": False},
    "security": {"auth": {"selectedType": "gemini-api-key"}},
}


def prepare(home):
    """A user's config from before Forecall, with one server and everything online switched off."""
    folder = home / ".gemini"
    folder.mkdir()
    # Gemini turns a result that is a JSON array into an error of its own.
    source = Path(FAULTY["args"][0]).read_text().replace('[{"order": 1}]', "1 order")
    (home / "faulty.py").write_text(source)
    servers = {"faulty": {**FAULTY, "args": [str(home / "faulty.py")]}}
    (folder / "settings.json").write_text(json.dumps({**SETTINGS, "mcpServers": servers}, indent=2))
    (folder / "trustedFolders.json").write_text(json.dumps({str(home / "project"): "TRUST_FOLDER"}))


def command(home, *words):
    return run_client("gemini", words, home, {"GEMINI_API_KEY": "not-a-key"})


def run(home, calls, *options, approval="yolo"):
    """Makes `calls`, each a tool's bare name and its arguments; gives the model's requests."""
    with scripted_model(lambda request: _events(request, calls)) as (url, requests):
        env = {"GEMINI_API_KEY": "not-a-key", "GOOGLE_GEMINI_BASE_URL": url}
        words = ["-m", "gemini-2.5-flash", "--approval-mode", approval, *options, "-p", "go"]
        run_client("gemini", words, home, env)
    return requests


def tool_results(request):
    parts = (part for content in request["contents"] for part in content.get("parts", []))
    return [json.dumps(p["functionResponse"]["response"]) for p in parts if "functionResponse" in p]


def _events(request, calls):
    turn, part = len(tool_results(request)), {"text": "done"}
    if turn < len(calls):
        tool, arguments = calls[turn]
        offered = (
            one["name"] for group in request["tools"] for one in group["functionDeclarations"]
        )
        if name := next((name for name in offered if name.endswith(f"_{tool}")), None):
            part = {"functionCall": {"name": name, "args": arguments}}
    return [
        {"candidates": [{"content": {"role": "model", "parts": [part]}, "finishReason": "STOP"}]}
    ]
