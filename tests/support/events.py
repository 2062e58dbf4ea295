"""Hook events as the clients send them, and running the installed hook on them."""

import json
import subprocess
import uuid
from pathlib import Path

CAPTURED = Path(__file__).with_name("captured")


def captured(name, **changes):
    """An event that the real client sent."""
    return {**json.loads((CAPTURED / f"{name}.json").read_text()), **changes}


def call(server="shop", tool="search", arguments=None, *, result="fine", error=None, **changes):
    """Claude Code's event for a call that gave `result`, or failed with `error`."""
    event = {
        "session_id": "conversation-1",
        "cwd": "/projects/shop",
        "tool_name": f"mcp__{server}__{tool}",
        "tool_input": arguments or {},
        "tool_use_id": f"toolu_{uuid.uuid4().hex}",
        "duration_ms": 5,
        "mcp_server": {"name": server},
    }
    if error is None:
        event |= {"hook_event_name": "PostToolUse"}
        event |= {"tool_response": [{"type": "text", "text": result}]}
    else:
        event |= {"hook_event_name": "PostToolUseFailure", "error": error, "is_interrupt": False}
    return event | changes


def load(*tools, **changes):
    """Claude Code's event for tools that ToolSearch has loaded."""
    query = {"query": f"select:{','.join(tools)}"}
    event = call(tool_name="ToolSearch", tool_input=query, session_id=uuid.uuid4().hex)
    del event["mcp_server"]
    return event | {"tool_response": {**query, "matches": list(tools)}, **changes}


def plan(server="shop", tool="search", arguments=None, **changes):
    """Claude Code's event before a call."""
    event = call(server, tool, arguments, hook_event_name="PreToolUse", **changes)
    del event["tool_response"]
    return event


def as_bytes(event):
    return event if isinstance(event, bytes) else json.dumps(event).encode()


def hook_command(home, options="--sensor --hint"):
    return ["/bin/sh", "-c", f'"$0" {options} 2>/dev/null || true', home.state / "forecall-hook"]


def run_hook(home, event, options="--sensor --hint", env=None):
    """What the installed hook printed."""
    done = subprocess.run(
        hook_command(home, options),
        input=as_bytes(event),
        env={**home.env, **(env or {})},
        capture_output=True,
        timeout=30,
    )
    assert (done.returncode, done.stderr) == (0, b"")
    return done.stdout.decode()


def hint_in(answer):
    return json.loads(answer)["hookSpecificOutput"]["additionalContext"] if answer else ""
