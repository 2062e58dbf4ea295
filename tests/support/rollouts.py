"""Codex's transcript lines, in both formats, and the hook events that point to them."""

import json
import time
import uuid
from datetime import UTC, datetime

FILLER = json.dumps({"type": "response_item", "payload": {"output": "x" * 100_000}}) + "\n"


def line(text="no such order", tool="get", *, failed=True, ago=0, turn="now", **changes):
    result = {"content": [{"type": "text", "text": text}], "isError": failed}
    item = {"type": "McpToolCall", "id": uuid.uuid4().hex, "server": "shop", "tool": tool}
    item |= {"arguments": {}, "status": "failed" if failed else "completed", "result": result}
    return _line({"type": "item_completed", "turn_id": turn, "item": item | changes}, ago)


def legacy_line(result):
    invocation = {"server": "shop", "tool": "get", "arguments": {"id": 1}}
    payload = {"type": "mcp_tool_call_end", "call_id": uuid.uuid4().hex, "turn_id": "now"}
    return _line(payload | {"invocation": invocation, "result": result}, 0)


def _line(payload, ago):
    at = datetime.fromtimestamp(time.time() - ago, UTC).isoformat()
    return json.dumps({"timestamp": at, "type": "event_msg", "payload": payload}) + "\n"


def event(name, transcript, **fields):
    common = {"session_id": "talk", "turn_id": "now", "cwd": "/projects/shop"}
    path = transcript and str(transcript)
    return {"hook_event_name": name, **common, "transcript_path": path, **fields}


def success(transcript, name="shop__get", **fields):
    result = {"content": [{"type": "text", "text": "fine"}]}
    call = {"tool_name": f"mcp__{name}", "tool_input": {}, "tool_use_id": uuid.uuid4().hex}
    return event("PostToolUse", transcript, **call | fields, tool_response=result)
