"""Writes twelve made-up Claude Code conversations into the tutorial's practice home."""

import json
import sys
import uuid
from datetime import UTC, datetime, timedelta
from pathlib import Path

FOLDER = Path.home() / ".claude" / "projects"


def calls_on(day):
    """Each has a tool, its arguments, and its error if it fails."""
    date = f"2026-03-{day + 1:02}"
    if day % 3 == 0:
        yield "shop__list_orders", {"from": date}, "400 Bad Request: the range needs a start"
    yield "shop__list_orders", {"since": date}, None
    if day % 4 == 1:
        yield "tracker__find_issues", {"state": "OPEN"}, "422 Validation failed"
        yield "tracker__find_issues", {"state": "open"}, None
    for number in range(day % 5):
        yield "wiki__read_page", {"id": number}, "503 Service Unavailable" if day == 7 else None


def exchange(name, arguments, content, failed=False):
    call_id = f"toolu_{uuid.uuid4().hex}"
    yield "assistant", {"type": "tool_use", "id": call_id, "name": name, "input": arguments}
    result = {"type": "tool_result", "tool_use_id": call_id, "content": content}
    yield "user", {**result, "is_error": failed}


def blocks_on(day):
    loaded = set()
    for tool, arguments, error in calls_on(day):
        if tool not in loaded:
            loaded.add(tool)
            found = [{"type": "tool_reference", "tool_name": f"mcp__{tool}"}]
            yield from exchange("ToolSearch", {"query": tool}, found)
        yield from exchange(f"mcp__{tool}", arguments, error or "done", bool(error))


def write_conversation(day):
    began, name = datetime.now(UTC) - timedelta(days=12 - day), str(uuid.uuid4())
    with (FOLDER / "-practice" / f"{name}.jsonl").open("w") as file:
        for second, (role, block) in enumerate(blocks_on(day)):
            at = (began + timedelta(seconds=second)).isoformat()
            line = {"type": role, "timestamp": at, "sessionId": name, "cwd": "/practice"}
            print(json.dumps({**line, "message": {"content": [block]}}), file=file)


if FOLDER.exists():
    sys.exit(f"{FOLDER} already exists. Run this in an empty practice home, as the tutorial shows.")
(FOLDER / "-practice").mkdir(parents=True)
for number in range(12):
    write_conversation(number)
