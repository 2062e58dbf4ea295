"""Taking values from a payload that may hold anything."""

import json
import re
from typing import Any

from forecalld.json_values import Json, text_of

MAX_DURATION_MS = 7 * 86_400_000
_MEDIA_KINDS = ("image", "audio")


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


def result_text(result: Any) -> str:
    """The text of an MCP result, of its content blocks, or of a string. Media is left out."""
    if isinstance(result, dict) and isinstance(result.get("content"), list):
        return result_text(result["content"]) or result_text(result.get("structuredContent"))
    if isinstance(result, list) and all(_is_block(block) for block in result):
        return "\n".join(filter(None, map(_block_text, result)))
    if isinstance(result, dict) and result.get("type") in _MEDIA_KINDS:
        return ""
    if result is None or isinstance(result, str):
        return result or ""
    return json.dumps(result, ensure_ascii=False)


def is_error(result: Any) -> bool:
    return isinstance(result, dict) and result.get("isError") is True


def error_text(error: Any) -> str:
    return (isinstance(error, dict) and text_of(error, "message")) or result_text(error)


def without_prefix(tool_name: str, alias: str) -> str | None:
    """The tool's part of `server__tool`, in which the client rewrote the alias's punctuation."""
    start, rest = tool_name[: len(alias)], tool_name[len(alias) :]
    same = re.sub(r"[\W_]", "_", start, flags=re.ASCII) == re.sub(
        r"[\W_]", "_", alias, flags=re.ASCII
    )
    return rest[2:] if same and rest.startswith("__") else None


def _is_block(block: object) -> bool:
    return isinstance(block, dict) and (
        "text" in block
        or block.get("type") in (*_MEDIA_KINDS, "resource", "resource_link", "document")
    )


def _block_text(block: Json) -> str:
    return text_of(block, "text") or text_of(object_of(block, "resource"), "text")
