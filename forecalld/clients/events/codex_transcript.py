"""Codex's transcript, which alone tells of failed calls. Both of its line formats are read."""

import json
import math
import os
import stat
from datetime import datetime
from typing import BinaryIO, NamedTuple

from forecalld.clients.events import payloads
from forecalld.clients.events.model import Call
from forecalld.failure.result_text import result_text
from forecalld.json_values import Json, table, text_of

MAX_READ_BYTES = 16 * 1024 * 1024
MAX_LINE_BYTES = 16 * 1024 * 1024
BUFFER_BYTES = 64 * 1024
# A line's type comes before anything large.
HEAD_BYTES = 4096
CALL_MARKS = (b'"McpToolCall"', b'"mcp_tool_call_end"')


class Names(NamedTuple):
    """As the config and the server spell them. A hook's event has them rewritten."""

    call_id: str
    server: str
    tool: str


class Reading(NamedTuple):
    # The calls that failed.
    calls: list[Call]
    position: int
    # Lines, or whole stretches, in a format that we do not know.
    unknown: int
    # Of every call, failed or not.
    names: tuple[Names, ...] = ()
    # It stopped at a limit, and not at the file's end.
    has_more: bool = False


class Limits(NamedTuple):
    size: int = MAX_READ_BYTES
    failures: float = math.inf
    # Whether a line that is longer than `size` is read all the same, so that each reading advances.
    long_lines: bool = True


def read_transcript(path: str, position: int, limits: Limits | None = None) -> Reading:
    """The whole lines after `position`."""
    try:
        # Opening a pipe would block the daemon.
        with open(path, "rb", BUFFER_BYTES, opener=_open_without_waiting) as file:
            found = os.fstat(file.fileno())
            if stat.S_ISREG(found.st_mode):
                file.seek(position if position <= found.st_size else 0)
                return _read_lines(file, limits or Limits())
    except (OSError, ValueError):
        pass
    return Reading([], position, 0)


def end_of(path: str) -> int:
    try:
        return os.path.getsize(path)
    except (OSError, ValueError):
        return 0


def _open_without_waiting(path: str, flags: int) -> int:
    return os.open(path, flags | getattr(os, "O_NONBLOCK", 0))


def _read_lines(file: BinaryIO, limits: Limits) -> Reading:
    start = position = file.tell()
    longest = MAX_LINE_BYTES if limits.long_lines else limits.size
    calls: list[Call] = []
    names: list[Names] = []
    unknown, has_more, has_text, is_codex = 0, True, False, False
    while position - start < limits.size and len(calls) < limits.failures:
        line = file.readline(longest)
        is_cut = not line.endswith(b"\n")
        if is_cut and not (limits.long_lines and _skip_line(file)):
            # Either Codex is still writing this line, or it is too long for this reading.
            has_more = len(line) == longest and not limits.long_lines
            break
        position, head = file.tell(), line[:HEAD_BYTES]
        has_text, is_codex = has_text or bool(head.strip()), is_codex or b'"payload"' in head
        if not any(mark in head for mark in CALL_MARKS):
            continue
        try:
            call = _call_in(json.loads(line))
        except (ValueError, KeyError, TypeError, RecursionError):
            unknown += 1
            continue
        if call:
            names.append(Names(call.call_id, call.server, call.tool))
        if call and call.failed:
            calls.append(call)
    if has_text and not is_codex:
        unknown = 1
    return Reading(calls, position, unknown, tuple(names), has_more)


def _skip_line(file: BinaryIO) -> bool:
    """False if the file ends before the line does."""
    while part := file.readline(BUFFER_BYTES):
        if part.endswith(b"\n"):
            return True
    return False


def _call_in(line: Json) -> Call | None:
    item = item_in(line)
    return call_of(item, line) if item and not is_refused(item) else None


def item_in(line: Json) -> Json | None:
    """The MCP call that a line tells of, in the newer format."""
    payload = line["payload"]
    item = _as_item(payload) if "invocation" in payload else payload["item"]
    return item if item["type"] == "McpToolCall" else None


def is_refused(item: Json) -> bool:
    if item["status"] != "failed":
        return False
    text = _text_of(item)
    # With no result, the words are Codex's own and not the server's.
    by_user = not item.get("result") and text.startswith(("user cancelled", "user rejected"))
    return by_user or payloads.is_client_refusal(text)


def call_of(item: Json, line: Json) -> Call:
    server, tool = text_of(item, "server"), text_of(item, "tool")
    if not server or not tool:
        raise ValueError("a call without its names")
    failed = item["status"] == "failed"
    return Call(
        server,
        tool,
        payloads.object_of(item, "arguments"),
        _cause(_text_of(item)) if failed else _text_of(item),
        failed,
        call_id=text_of(item, "id"),
        duration_ms=_duration_ms(payloads.object_of(item, "duration")),
        made_at=_time(text_of(line, "timestamp")),
        turn=text_of(line["payload"], "turn_id"),
    )


def _text_of(item: Json) -> str:
    return result_text(item.get("result")) or payloads.error_text(item.get("error"))


def _as_item(payload: Json) -> Json:
    """A line of the older format, `mcp_tool_call_end`, as the newer one would have it."""
    result = payload["result"]
    failed = "Err" in result or payloads.is_error(result["Ok"])
    return {
        **table(payload, "invocation"),
        "type": "McpToolCall",
        "id": payload.get("call_id"),
        "status": "failed" if failed else "completed",
        "result": table(result).get("Ok"),
        "error": table(result).get("Err"),
        "duration": payload.get("duration"),
    }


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
