"""Codex's events. A failed call raises none, so failures are read from its transcript."""

import json
import os
import stat
from datetime import datetime
from typing import NamedTuple

from forecalld.clients.events import claude_code, payloads
from forecalld.clients.events.model import Call, Event, additional_context
from forecalld.failure.result_text import result_text
from forecalld.json_values import Json, text_of

# `Stop` could carry a hint only by forcing one more turn on the user.
ANSWERABLE = ("PostToolUse", "PreToolUse", *claude_code.OPENING_EVENTS)
MAX_READ_BYTES = 16 * 1024 * 1024
_CALL_MARK = b'"McpToolCall"'


class Reading(NamedTuple):
    calls: list[Call]
    position: int
    # Lines, or whole stretches, in a format that we do not know.
    unknown: int


def matches(payload: Json) -> bool:
    return "turn_id" in payload or _has_rollout(payload)


def read(payload: Json) -> Event:
    name = text_of(payload, "hook_event_name")
    event = Event(
        "codex",
        name,
        text_of(payload, "session_id"),
        text_of(payload, "cwd"),
        claude_code.read_call(payload) if name == "PostToolUse" else None,
        opens_conversation=name in claude_code.OPENING_EVENTS,
        opened_by=text_of(payload, "source"),
        transcript=text_of(payload, "transcript_path"),
        answer=additional_context(name) if name in ANSWERABLE else None,
        agent=text_of(payload, "agent_id"),
        planned=claude_code.read_planned(payload),
    )
    if event.planned and _is_certain(payload):
        return event._replace(refuse=claude_code.refusal, rewrite=_rewrite)
    return event


def _has_rollout(payload: Json) -> bool:
    return os.path.basename(text_of(payload, "transcript_path")).startswith("rollout-")


def _is_certain(payload: Json) -> bool:
    """Any client might add a `turn_id`, and to most of them our rewrite would be an approval."""
    if "turn_id" not in payload or payload.keys() & {"mcp_server", "prompt_id", "timestamp"}:
        return False
    # `codex exec --ephemeral` keeps no transcript, but only Codex's code mode makes such ids.
    in_code_mode = text_of(payload, "tool_use_id").startswith("exec-")
    return _has_rollout(payload) or (payload.get("transcript_path", "") is None and in_code_mode)


def _rewrite(arguments: Json, sentence: str) -> Json:
    # Codex rejects a rewrite without `allow`, and still asks the user for permission with it.
    return claude_code.before_call(
        permissionDecision="allow", updatedInput=arguments, additionalContext=sentence
    )


def read_transcript(path: str, position: int) -> Reading:
    """The failed calls in the whole lines after `position`."""
    try:
        start, chunk = _read_from(path, position)
    except (OSError, ValueError):
        return Reading([], position, 0)
    whole, newline, _ = chunk.rpartition(b"\n")
    if not newline:
        too_long = len(chunk) == MAX_READ_BYTES
        return Reading([], start + len(chunk) * too_long, int(too_long))
    calls, unknown = [], int(bool(whole.strip()) and b'"payload"' not in whole)
    for line in whole.split(b"\n") if not unknown and _CALL_MARK in whole else ():
        try:
            if _CALL_MARK in line and (call := _failed_call(json.loads(line))):
                calls.append(call)
        except (ValueError, KeyError, TypeError, RecursionError):
            unknown += 1
    return Reading(calls, start + len(whole) + 1, unknown)


def end_of(path: str) -> int:
    try:
        return os.path.getsize(path)
    except (OSError, ValueError):
        return 0


def _read_from(path: str, position: int) -> tuple[int, bytes]:
    # Opening a pipe would block the daemon.
    with open(os.open(path, os.O_RDONLY | os.O_NONBLOCK), "rb") as file:
        found = os.fstat(file.fileno())
        if not stat.S_ISREG(found.st_mode):
            return position, b""
        start = position if position <= found.st_size else 0
        file.seek(start)
        return start, file.read(min(found.st_size - start, MAX_READ_BYTES))


def _failed_call(line: Json) -> Call | None:
    item = line["payload"]["item"]
    if item["type"] != "McpToolCall" or item["status"] != "failed":
        return None
    server, tool = text_of(item, "server"), text_of(item, "tool")
    if not server or not tool:
        raise ValueError("a call without its names")
    text = result_text(item.get("result")) or payloads.error_text(item.get("error"))
    if text.startswith(("user cancelled", "user rejected")):
        return None
    return Call(
        server,
        tool,
        payloads.object_of(item, "arguments"),
        _cause(text),
        failed=True,
        call_id=text_of(item, "id"),
        duration_ms=_duration_ms(payloads.object_of(item, "duration")),
        made_at=_time(text_of(line, "timestamp")),
    )


def _time(written: str) -> float | None:
    try:
        return datetime.fromisoformat(written).timestamp()
    except (ValueError, OverflowError):
        return None


def _cause(text: str) -> str:
    """Without Codex's own preamble, so that one fault is one group in every client."""
    if text.startswith("tool call error: "):
        return text.partition("Caused by:")[2].strip() or text
    return text


def _duration_ms(duration: Json) -> int | None:
    try:
        return payloads.milliseconds(duration["secs"] * 1000.0 + duration["nanos"] / 1e6)
    except (KeyError, TypeError, OverflowError):
        return None
