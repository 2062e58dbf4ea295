"""What a tool call came back with."""

from dataclasses import dataclass, field
from typing import Any, Literal

from forecalld.failure.result_text import result_text
from forecalld.json_values import Json, text_of


@dataclass(frozen=True)
class Reply:
    # `error` is what the server flagged, by `isError` or in JSON-RPC. `refused` is a call
    # that HTTP turned away before the tool saw it.
    kind: Literal["result", "error", "no_answer", "refused"]
    text: str
    structured: object = None
    # The result as it was on the wire, or a JSON-RPC error under `error`.
    raw: Json = field(default_factory=dict, compare=False, repr=False)
    # The HTTP status of a refusal.
    status: int = 0
    # What the user can do about a refusal or a silence.
    hint: str = ""


def read_reply(result: dict[str, Any]) -> Reply:
    if result.get("resultType") == "input_required":
        return Reply("no_answer", "the tool asked for a person's input", raw=result)
    content = result.get("content")
    blocks = content if isinstance(content, list) else []
    structured = result.get("structuredContent")
    text = result_text({"content": blocks, "structuredContent": structured}) or _kinds_of(blocks)
    return Reply("error" if result.get("isError") else "result", text, structured, result)


def _kinds_of(blocks: list[Any]) -> str:
    """Such as `[image]`, so that a result with no words does not pass for an empty one."""
    kinds = (text_of(block, "type") for block in blocks)
    return "\n".join(f"[{kind}]" for kind in kinds if kind not in ("", "text"))
