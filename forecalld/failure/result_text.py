"""The one reader of an MCP result's text, for the sensor and for a scan."""

import json
from typing import Any

from forecalld.json_values import Json, table, text_of

_MEDIA_KINDS = ("image", "audio")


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


def _is_block(block: object) -> bool:
    return isinstance(block, dict) and (
        "text" in block
        or block.get("type") in (*_MEDIA_KINDS, "resource", "resource_link", "document")
    )


def _block_text(block: Json) -> str:
    return text_of(block, "text") or text_of(table(block, "resource"), "text")
