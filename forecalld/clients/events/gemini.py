"""Gemini CLI's events. After a failure it drops a hook's context, so the hint has to wait.

`BeforeModel` comes sooner, but takes a hint only as a rewrite of the whole request, which merges
each turn's text parts and drops their thought signatures. So it is not used.
"""

import json
from collections.abc import Callable, Mapping
from typing import Any

from forecalld.clients.events import payloads
from forecalld.clients.events.model import Call, Event, additional_context
from forecalld.failure.result_text import result_text
from forecalld.json_values import Json, items_of, text_of

_ARGUMENTS_MARK = " reported tool error for function call: "
_RESPONSE_MARK = " with response: "
# Gemini adds this to every tool's schema, to order the calls of one message.
_OWN_ARGUMENT = "wait_for_previous"


def matches(payload: Json) -> bool:
    name = text_of(payload, "hook_event_name")
    return name in ("BeforeTool", "AfterTool") or ("timestamp" in payload and bool(name))


def read(payload: Json) -> Event:
    name = text_of(payload, "hook_event_name")
    result = payloads.object_of(payload, "tool_response")
    answerable = name in ("SessionStart", "BeforeAgent") or (
        name == "AfterTool" and not result.get("error")
    )
    event = Event(
        "gemini",
        name,
        text_of(payload, "session_id"),
        text_of(payload, "cwd"),
        _call(payload, result) if name == "AfterTool" else None,
        opens_conversation=name == "SessionStart",
        opened_by=text_of(payload, "source"),
        answer=additional_context(name) if answerable else None,
    )
    given = payload.get("tool_input")
    if name == "BeforeTool" and isinstance(given, dict) and (planned := _call(payload, {})):
        return event._replace(planned=planned, refuse=_refusal, rewrite=_rewriter(given))
    return event


def _refusal(reason: str) -> Json:
    return {"decision": "deny", "reason": reason}


def _rewriter(given: Json) -> Callable[[Json, str], Json]:
    """Gemini drops any sentence of ours here, and itself tells the model of the change."""
    own = {name: value for name, value in given.items() if name == _OWN_ARGUMENT}
    return lambda arguments, _sentence: {
        "hookSpecificOutput": {"hookEventName": "BeforeTool", "tool_input": arguments | own}
    }


def _call(payload: Json, result: Json) -> Call | None:
    context = payloads.object_of(payload, "mcp_context")
    server, tool = text_of(context, "server_name"), text_of(context, "tool_name")
    if not server or not tool:
        return None
    error = result.get("error")
    if error and payloads.is_client_refusal(payloads.error_text(error)):
        return None
    words = items_of(context, "args")
    given = payloads.object_of(payload, "tool_input")
    program = text_of(context, "command")
    return Call(
        server,
        tool,
        servers_arguments(given),
        servers_words(payloads.error_text(error)) if error else _success_text(result),
        failed=bool(error),
        command=(program, *map(str, words)) if program else (),
        url=text_of(context, "url"),
    )


def _success_text(result: Json) -> str:
    return text_of(result, "returnDisplay") or result_text(result.get("llmContent"))


def servers_arguments(given: Mapping[str, Any]) -> Json:
    return {name: value for name, value in given.items() if name != _OWN_ARGUMENT}


def unwrapped(output: str) -> str:
    """A result without the tags that Gemini puts around it for the model."""
    return output.removeprefix("<untrusted_context>\n").removesuffix("\n</untrusted_context>")


def servers_words(message: str) -> str:
    """The server's own words. The rest of the message repeats the call's argument values."""
    preamble, mark, rest = message.partition(_ARGUMENTS_MARK)
    if not mark:
        return message
    try:
        # The arguments are parsed, not searched, since they may hold the next mark themselves.
        end = json.JSONDecoder().raw_decode(rest)[1]
        parts: Any = json.loads(rest[end:].removeprefix(_RESPONSE_MARK))
        response = parts[0]["functionResponse"]["response"]
        return payloads.error_text(response.get("error") or response)
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
        return f"{preamble} reported an error"
