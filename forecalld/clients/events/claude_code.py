"""Claude Code's events. Devin Local raises the same ones, with a result of its own shape."""

import os
import re

from forecalld.clients.events import payloads
from forecalld.clients.events.model import Call, Event, additional_context
from forecalld.failure.result_text import result_text
from forecalld.json_values import Json, items_of, text_of

MCP_PREFIX = "mcp__"
CALL_EVENTS = ("PostToolUse", "PostToolUseFailure")
OPENING_EVENTS = ("SessionStart", "SubagentStart")
# The client swaps a result that is too large for this text, and calls that a success.
TOO_MUCH = "Error: result ("
# A slow call is answered with this, and no event tells how it ends.
_BACKGROUNDED = re.compile(r'MCP tool "[^\n]{1,600}" is still running after ')
# Devin runs Claude Code's hooks as well as its own, at once.
DEVIN_TWIN_SECONDS = 1.0
MAX_LOADED_TOOLS = 200


def read(payload: Json) -> Event:
    name = text_of(payload, "hook_event_name")
    answerable = name in (*CALL_EVENTS, *OPENING_EVENTS)
    event = Event(
        "claude-code",
        name,
        text_of(payload, "session_id"),
        text_of(payload, "cwd"),
        read_call(payload) if name in CALL_EVENTS else None,
        opens_conversation=name in OPENING_EVENTS,
        opened_by=text_of(payload, "source"),
        answer=additional_context(name) if answerable else None,
        agent=text_of(payload, "agent_id"),
        loaded=_loaded(payload) if name == "PostToolUse" else (),
        planned=read_planned(payload),
    )
    if event.planned and _is_certain(payload):
        return event._replace(refuse=refusal, rewrite=_rewrite)
    if _is_devin_result(payload.get("tool_response")):
        # Whether an answer reaches Devin's model is unknown.
        return event._replace(client="windsurf", answer=None, twin_seconds=DEVIN_TWIN_SECONDS)
    return event


def read_call(payload: Json) -> Call | None:
    """None for a built-in tool, and for a call that was stopped or has not ended."""
    name = text_of(payload, "tool_name")
    if not name.startswith(MCP_PREFIX) or payload.get("is_interrupt") is True:
        return None
    text, failed = _outcome(payload)
    if is_unfinished(text) or (failed and payloads.is_client_refusal(text)):
        return None
    duration_ms = payloads.milliseconds(payload.get("duration_ms"))
    return _call(payload)._replace(text=text, failed=failed, duration_ms=duration_ms)


def read_planned(payload: Json) -> Call | None:
    """None for a built-in tool, and for arguments that are no object, which the client refuses."""
    name, arguments = text_of(payload, "tool_name"), payload.get("tool_input")
    if payload.get("hook_event_name") != "PreToolUse" or not name.startswith(MCP_PREFIX):
        return None
    return _call(payload) if isinstance(arguments, dict) else None


def _named(name: str) -> Call:
    """A call of which only the tool's name, `mcp__server__tool`, is known."""
    return Call("", "", {}, "", failed=False, joined_name=name.removeprefix(MCP_PREFIX))


def _call(payload: Json) -> Call:
    return _named(text_of(payload, "tool_name"))._replace(
        server=text_of(payloads.object_of(payload, "mcp_server"), "name"),
        arguments=payloads.object_of(payload, "tool_input"),
        call_id=text_of(payload, "tool_use_id"),
    )


def refusal(reason: str) -> Json:
    return before_call(permissionDecision="deny", permissionDecisionReason=reason)


def before_call(**fields: object) -> Json:
    return {"hookSpecificOutput": {"hookEventName": "PreToolUse", **fields}}


def _rewrite(arguments: Json, sentence: str) -> Json:
    # With the decision `allow`, which Codex needs, the user would not be asked for permission.
    return before_call(updatedInput=arguments, additionalContext=sentence)


def _is_certain(payload: Json) -> bool:
    """Other clients copy these events, and some pass on Claude's ids. None has `mcp_server`."""
    transcript = os.path.basename(text_of(payload, "transcript_path"))
    return bool(text_of(payload.get("mcp_server"), "name")) and (
        text_of(payload, "tool_use_id").startswith("toolu_")
        or transcript == text_of(payload, "session_id") + ".jsonl"
    )


def _loaded(payload: Json) -> tuple[Call, ...]:
    if payload.get("tool_name") != "ToolSearch":
        return ()
    return loaded_calls(items_of(payloads.object_of(payload, "tool_response"), "matches"))


def loaded_calls(found: list[object]) -> tuple[Call, ...]:
    """The MCP tools among the names that a search for tools has found."""
    return tuple(
        _named(name)
        for name in found[:MAX_LOADED_TOOLS]
        if isinstance(name, str) and name.startswith(MCP_PREFIX)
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
    return text, (isinstance(result, str) and is_too_much(text)) or payloads.is_error(result)


def is_too_much(text: str) -> bool:
    return text.startswith(TOO_MUCH) and "exceeds" in text[:200]


def is_unfinished(text: str) -> bool:
    return bool(_BACKGROUNDED.match(text))


def _is_devin_result(result: object) -> bool:
    return (
        isinstance(result, dict)
        and isinstance(result.get("success"), bool)
        and result.keys() <= {"success", "output", "error"}
    )
