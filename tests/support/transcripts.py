"""Transcripts as the clients write them: captured ones, and ones made to order."""

import json
import shutil
import time
import uuid
from datetime import UTC, datetime
from pathlib import Path

CAPTURED = Path(__file__).with_name("captured") / "transcripts"
SAMPLES = sorted(folder.name for folder in CAPTURED.iterdir())
SINCE = "400 Bad Request: `since` is required, as an ISO 8601 date"
DAY = 86_400


def install(home, sample):
    shutil.copytree(CAPTURED / sample / "home", home.path, dirs_exist_ok=True)


def lines_of(sample, name):
    return [json.loads(line) for line in (CAPTURED / sample / name).read_text().splitlines()]


def stamp(at):
    return datetime.fromtimestamp(at, UTC).isoformat(timespec="milliseconds").replace("+00:00", "Z")


class Conversation:
    """Claude Code's. Each step takes a second."""

    def __init__(self, days_ago=10, folder="/projects/shop"):
        self.id, self.folder = str(uuid.uuid4()), folder
        self.at = time.time() - days_ago * DAY
        self.lines = []
        self.say("user", "a private prompt")

    def say(self, role, content, message_id=None, **more):
        self.at += 1
        message = {"id": message_id or uuid.uuid4().hex, "role": role, "content": content}
        line = {"type": role, "message": message, "timestamp": stamp(self.at), "cwd": self.folder}
        self.lines.append(json.dumps({**line, "sessionId": self.id, **more}) + "\n")

    def use(self, name, arguments, message_id=None):
        call_id = f"toolu_{uuid.uuid4().hex}"
        block = {"type": "tool_use", "id": call_id, "name": name, "input": arguments}
        self.say("assistant", [block], message_id)
        return call_id

    def answer(self, call_id, content, failed=False, **more):
        block = {"type": "tool_result", "content": content, "is_error": failed}
        self.say("user", [{**block, "tool_use_id": call_id}], **more)

    def call(self, tool, arguments=None, *, error=None, result="fine", server="shop", **more):
        call_id = self.use(f"mcp__{server}__{tool}", arguments or {})
        self.answer(call_id, error or [{"type": "text", "text": result}], bool(error), **more)
        return call_id

    def load(self, tool):
        found = [{"type": "tool_reference", "tool_name": f"mcp__shop__{tool}"}]
        self.answer(self.use("ToolSearch", {"query": tool}), found)
        return self

    def recover(self):
        self.call("list_orders", {"status": "open"}, error=SINCE)
        self.call("list_orders", {"status": "open", "since": "2026-01-01"})
        return self

    def save(self, home, name=None):
        return home.write(f".claude/projects/-shop/{name or self.id}.jsonl", "".join(self.lines))
