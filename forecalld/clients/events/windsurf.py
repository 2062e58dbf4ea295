"""Windsurf Cascade's one event, from its documentation. It takes no answer."""

from forecalld.clients.events import payloads
from forecalld.clients.events.model import Call, Event
from forecalld.failure.result_text import result_text
from forecalld.json_values import Json, text_of


def matches(payload: Json) -> bool:
    return "agent_action_name" in payload


def read(payload: Json) -> Event:
    name = text_of(payload, "agent_action_name")
    call = _call(payloads.object_of(payload, "tool_info")) if name == "post_mcp_tool_use" else None
    return Event("windsurf", name, text_of(payload, "trajectory_id"), "", call)


def _call(about: Json) -> Call | None:
    server, tool = text_of(about, "mcp_server_name"), text_of(about, "mcp_tool_name")
    if not server or not tool:
        return None
    result = payloads.decoded(about.get("mcp_result"))
    arguments = payloads.object_of(about, "mcp_tool_arguments")
    return Call(server, tool, arguments, result_text(result), payloads.is_error(result))
