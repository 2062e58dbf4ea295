"""Drives a real Claude Code through a fixed list of MCP tool calls, with no account or network.

A scripted Messages endpoint on loopback stands in for the model. Everything else is the real
client: it reads the config in `home`, starts the MCP servers and runs the hooks.
"""

import json
import subprocess
import sys
from pathlib import Path
from typing import Any
from uuid import uuid4

from tests.support import loopback
from tests.support.outside import program

Json = dict[str, Any]
Call = tuple[str, Json]
FAULTY = {"command": sys.executable, "args": [str(Path(__file__).with_name("faulty_server.py"))]}
SUBAGENT_TASK = "You are the subagent."
START_SUBAGENT = (
    "Agent",
    {
        "description": "A part of the job",
        "prompt": SUBAGENT_TASK,
        "subagent_type": "general-purpose",
        "run_in_background": False,
    },
)


def next_block(request: Json, calls: list[Call]) -> Json:
    blocks = [
        b for m in request["messages"] if isinstance(m["content"], list) for b in m["content"]
    ]
    done = sum(block["type"] == "tool_result" for block in blocks)
    if not request.get("tools") or done >= len(calls):
        return {"type": "text", "text": "done"}
    name, arguments = calls[done]
    return {"type": "tool_use", "id": f"toolu_{uuid4().hex[:24]}", "name": name, "input": arguments}


def is_subagent(request: Json) -> bool:
    return SUBAGENT_TASK in json.dumps(request["messages"][0])


def tool_results(request: Json) -> list[str]:
    contents = (m["content"] for m in request["messages"] if isinstance(m["content"], list))
    blocks = (block for content in contents for block in content)
    return [json.dumps(block["content"]) for block in blocks if block["type"] == "tool_result"]


def as_stream(block: Json, model: str) -> bytes:
    if block["type"] == "tool_use":
        start, stop = {**block, "input": {}}, "tool_use"
        delta = {"type": "input_json_delta", "partial_json": json.dumps(block["input"])}
    else:
        start, stop = {**block, "text": ""}, "end_turn"
        delta = {"type": "text_delta", "text": block["text"]}
    usage = {"input_tokens": 1, "output_tokens": 1}
    message = {"id": f"msg_{block.get('id', 'end')}", "type": "message", "role": "assistant"}
    events = [
        {
            "type": "message_start",
            "message": {**message, "model": model, "content": [], "usage": usage},
        },
        {"type": "content_block_start", "index": 0, "content_block": start},
        {"type": "content_block_delta", "index": 0, "delta": delta},
        {"type": "content_block_stop", "index": 0},
        {"type": "message_delta", "delta": {"stop_reason": stop}, "usage": usage},
        {"type": "message_stop"},
    ]
    return "".join(f"event: {e['type']}\ndata: {json.dumps(e)}\n\n" for e in events).encode()


def run(
    home: Path,
    calls: list[Call],
    servers: Json | None = None,
    env: dict[str, str] | None = None,
    subagent_calls: list[Call] | None = None,
    approved: bool = True,
) -> list[Json]:
    """Makes `calls` in one conversation; returns the requests that the model was sent."""
    requests: list[Json] = []

    class Model(loopback.Handler):
        def do_POST(self) -> None:
            request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            if "count_tokens" in self.path:
                kind, body = "application/json", b'{"input_tokens": 100000}'
            else:
                requests.append(request)
                kind = "text/event-stream"
                script = (subagent_calls or []) if is_subagent(request) else calls
                body = as_stream(next_block(request, script), request["model"])
            self.reply(body, kind)

    config = json.dumps({"mcpServers": servers or {"faulty": FAULTY}})
    names = sorted({name for name, _ in [*calls, *(subagent_calls or [])]})
    allowed = ["--allowedTools", ",".join(names)] if approved else ["--permission-mode", "default"]
    with loopback.serving(Model) as origin:
        subprocess.run(
            [program("claude"), "-p", "go", "--mcp-config", config, *allowed],
            cwd=home,
            env={
                "HOME": str(home),
                "PATH": f"{Path(program('node')).parent}:/usr/bin:/bin",
                "ANTHROPIC_BASE_URL": origin,
                "ANTHROPIC_API_KEY": "not-a-key",
                "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
                "DISABLE_AUTOUPDATER": "1",
                "ENABLE_TOOL_SEARCH": "false",
                **(env or {}),
            },
            stdin=subprocess.DEVNULL,
            capture_output=True,
            timeout=120,
            check=True,
        )
    return requests
