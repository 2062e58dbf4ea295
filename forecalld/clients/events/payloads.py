"""Taking values from a payload that may hold anything."""

import json
import re
from typing import Any

from forecalld.failure.result_text import result_text
from forecalld.json_values import Json, text_of

MAX_DURATION_MS = 7 * 86_400_000
_PUNCTUATION = re.compile(r"\W", re.ASCII)
# What the clients themselves say of a call that they stopped. No server saw it, or was heard.
_CLIENT_REFUSAL = re.compile(
    r"user (?:cancelled|rejected) MCP tool call"
    r"|MCP tool call (?:cancelled|blocked|requires approval)"
    r"|Tool call blocked by \w+ hook|Tool execution (?:blocked|denied|cancelled)"
    r"|\[(?:Operation Cancelled|Request interrupted by user)|PreToolUse:\S+ hook error"
    r"|Claude requested permissions to use |The user doesn't want to proceed with this tool use"
    r"|Permission to use mcp__\S+ has been denied"
    r"|<tool_use_error>(?:InputValidation|Error: No such)"
)


def object_of(payload: Json, name: str) -> Json:
    """The field as an object, also where the client sent it as a JSON string."""
    value = decoded(payload.get(name))
    return value if isinstance(value, dict) else {}


def decoded(value: Any) -> Any:
    if isinstance(value, str) and value.lstrip()[:1] in ("{", "["):
        try:
            return json.loads(value)
        except (ValueError, RecursionError):
            pass
    return value


def milliseconds(value: object) -> int | None:
    # The comparison is false for NaN too.
    if isinstance(value, int | float) and 0 <= value <= MAX_DURATION_MS:
        return round(value)
    return None


def is_error(result: Any) -> bool:
    return isinstance(result, dict) and result.get("isError") is True


def is_client_refusal(text: str) -> bool:
    return bool(_CLIENT_REFUSAL.match(text))


def error_text(error: Any) -> str:
    return (isinstance(error, dict) and text_of(error, "message")) or result_text(error)


def without_prefix(tool_name: str, alias: str) -> str | None:
    """The tool's part of `server__tool`, in which the client rewrote the alias's punctuation."""
    start, rest = tool_name[: len(alias)], tool_name[len(alias) :]
    same = start == alias or _PUNCTUATION.sub("_", start) == _PUNCTUATION.sub("_", alias)
    return rest[2:] if same and rest.startswith("__") else None
