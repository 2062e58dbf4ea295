"""Cursor's events, from its documentation.

The event that names the server takes no answer, and those that take one name no server. One
call may raise both kinds.
"""

from forecalld.clients.events import claude_code, payloads
from forecalld.clients.events.model import Call, Event
from forecalld.failure.result_text import result_text
from forecalld.json_values import Json, items_of, text_of

MCP_PREFIX = "MCP:"
TWIN_SECONDS = 10.0
_OWN_EVENTS = ("afterMCPExecution", "postToolUse", "postToolUseFailure")


def matches(payload: Json) -> bool:
    return "cursor_version" in payload or payload.get("hook_event_name") in _OWN_EVENTS


def read(payload: Json) -> Event:
    # Run from Claude Code's settings, the same event may be spelled as Claude Code spells it.
    spelled = text_of(payload, "hook_event_name")
    name = spelled[:1].lower() + spelled[1:]
    named = (*items_of(payload, "workspace_roots"), payload.get("cwd"))
    folders = [folder for folder in named if folder and isinstance(folder, str)]
    answerable = name in ("postToolUse", "postToolUseFailure", "sessionStart")
    return Event(
        "cursor",
        name,
        text_of(payload, "conversation_id", "session_id"),
        folders[0] if folders else "",
        _call(name, payload),
        opens_conversation=name == "sessionStart",
        answer=(lambda hint: {"additional_context": hint}) if answerable else None,
        twin_seconds=TWIN_SECONDS,
        twin_route=name,
        may_omit_server=True,
        other_folders=tuple(folders[1:]),
    )


def _call(name: str, payload: Json) -> Call | None:
    tool = text_of(payload, "tool_name")
    if name == "afterMCPExecution":
        result = payloads.decoded(payload.get("result_json"))
        text, failed = result_text(result), payloads.is_error(result)
    elif name == "postToolUseFailure" and tool.startswith((MCP_PREFIX, claude_code.MCP_PREFIX)):
        text, failed = text_of(payload, "error_message", "error"), True
    else:
        return None
    stopped = payload.get("is_interrupt") is True or (failed and payloads.is_client_refusal(text))
    if stopped or payload.get("failure_type") == "permission_denied" or not tool:
        return None
    joined = tool.startswith(claude_code.MCP_PREFIX)
    return Call(
        text_of(payload, "mcp_server_name"),
        "" if joined else tool.removeprefix(MCP_PREFIX),
        payloads.object_of(payload, "tool_input"),
        text,
        failed,
        joined_name=tool.removeprefix(claude_code.MCP_PREFIX) if joined else "",
        call_id=text_of(payload, "tool_use_id"),
        duration_ms=payloads.milliseconds(payload.get("duration")),
        url=text_of(payload, "mcp_server_url"),
    )
