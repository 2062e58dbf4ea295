"""What a tool call came back with."""

import json
from dataclasses import dataclass
from typing import Any, Literal


@dataclass(frozen=True)
class Reply:
    # `error` is what the server flagged, by `isError` or in JSON-RPC.
    kind: Literal["result", "error", "no_answer"]
    text: str
    structured: object = None


def read_reply(result: dict[str, Any]) -> Reply:
    if result.get("resultType") == "input_required":
        return Reply("no_answer", "the tool asked for a person's input")
    content = result.get("content")
    text = "\n".join(map(_block_text, content)) if isinstance(content, list) else ""
    structured = result.get("structuredContent")
    if not text and structured is not None:
        text = json.dumps(structured, ensure_ascii=False)
    return Reply("error" if result.get("isError") else "result", text, structured)


def _block_text(block: object) -> str:
    if not isinstance(block, dict):
        return str(block)
    resource = block.get("resource")
    text = (resource if isinstance(resource, dict) else block).get("text")
    return text if isinstance(text, str) else f"[{block.get('type')}]"
