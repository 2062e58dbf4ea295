"""Claude Code's events. Devin Local raises the same ones, with a result of its own shape."""

from forecalld.clients.events import payloads
from forecalld.clients.events.model import Call, Event, additional_context
from forecalld.failure.result_text import result_text
from forecalld.json_values import Json, text_of

MCP_PREFIX = "mcp__"
CALL_EVENTS = ("PostToolUse", "PostToolUseFailure")
# The client swaps a result that is too large for this text, and calls that a success.
TOO_MUCH = "Error: result ("
# Devin runs Claude Code's hooks as well as its own, at once.
DEVIN_TWIN_SECONDS = 1.0


def read(payload: Json) -> Event:
    name = text_of(payload, "hook_event_name")
    answerable = name in (*CALL_EVENTS, "SessionStart")
    event = Event(
        "claude-code",
        name,
        text_of(payload, "session_id"),
        text_of(payload, "cwd"),
        read_call(payload) if name in CALL_EVENTS else None,
        opens_conversation=name == "SessionStart",
        opened_by=text_of(payload, "source"),
        answer=additional_context(name) if answerable else None,
    )
    if _is_devin_result(payload.get("tool_response")):
        # Whether an answer reaches Devin's model is unknown.
        return event._replace(client="windsurf", answer=None, twin_seconds=DEVIN_TWIN_SECONDS)
    return event


def read_call(payload: Json) -> Call | None:
    """None for a built-in tool, and for a call that the user cancelled."""
    name = text_of(payload, "tool_name")
    if not name.startswith(MCP_PREFIX) or payload.get("is_interrupt") is True:
        return None
    text, failed = _outcome(payload)
    return Call(
        text_of(payloads.object_of(payload, "mcp_server"), "name"),
        "",
        payloads.object_of(payload, "tool_input"),
        text,
        failed,
        joined_name=name.removeprefix(MCP_PREFIX),
        call_id=text_of(payload, "tool_use_id"),
        duration_ms=payloads.milliseconds(payload.get("duration_ms")),
    )


def _outcome(payload: Json) -> tuple[str, bool]:
    if payload["hook_event_name"] == "PostToolUseFailure":
        return payloads.error_text(payload.get("error")), True
    result = payload.get("tool_response")
    if isinstance(result, dict) and _is_devin_result(result):
        failed = result["success"] is False
        text = payloads.error_text(result.get("error")) if failed else ""
        return text or result_text(result.get("output")), failed
    text = result_text(result)
    too_much = isinstance(result, str) and text.startswith(TOO_MUCH) and "exceeds" in text[:200]
    return text, too_much or payloads.is_error(result)


def _is_devin_result(result: object) -> bool:
    return (
        isinstance(result, dict)
        and isinstance(result.get("success"), bool)
        and result.keys() <= {"success", "output", "error"}
    )
