"""Qwen Code's events: Claude Code's names and answers, around Gemini CLI's results.

The guard can only refuse here. Qwen ignores `updatedInput`, and its `allow` approves the call.
"""

import re

from forecalld.clients.events import claude_code, gemini, payloads
from forecalld.clients.events.model import Call, Event, additional_context
from forecalld.failure.result_text import result_text
from forecalld.json_values import Json, items_of, text_of

# A name that Qwen had to rewrite ends in a 32-bit hash, in base 36. A long one is also cut.
_HASH = re.compile(r"_[01][0-9a-z]{6}\Z")
_CUT_LENGTH = 63
_DEFINITION = re.compile(r'^<function>\{"name":"(mcp__[\w-]{1,256})"', re.MULTILINE)


def matches(payload: Json) -> bool:
    """Claude Code sends no `timestamp`, and Gemini CLI and Copilot CLI no `permission_mode`."""
    transcript = "/" + text_of(payload, "transcript_path")[-512:].replace("\\", "/")
    in_its_folder = transcript.endswith(f"/chats/{text_of(payload, 'session_id')}.jsonl")
    return in_its_folder or ("timestamp" in payload and "permission_mode" in payload)


def read(payload: Json) -> Event:
    name = text_of(payload, "hook_event_name")
    # What is said at `SubagentStart` does not reach Qwen's built-in subagents.
    answerable = name in (*claude_code.CALL_EVENTS, "SessionStart")
    event = Event(
        "qwen",
        name,
        text_of(payload, "session_id"),
        text_of(payload, "cwd"),
        _finished(name, payload) if name in claude_code.CALL_EVENTS else None,
        opens_conversation=name == "SessionStart",
        opened_by=text_of(payload, "source"),
        answer=additional_context(name) if answerable else None,
        agent=text_of(payload, "agent_id"),
        loaded=_loaded(payload) if name == "PostToolUse" else (),
    )
    has_arguments = isinstance(payload.get("tool_input"), dict)
    if name == "PreToolUse" and has_arguments and (planned := _call(payload)):
        return event._replace(planned=planned, refuse=claude_code.refusal)
    return event


def _call(payload: Json) -> Call | None:
    """None for a built-in tool."""
    name = text_of(payload, "tool_name")
    if not name.startswith(claude_code.MCP_PREFIX):
        return None
    return _named(name)._replace(
        arguments=payloads.object_of(payload, "tool_input"),
        call_id=text_of(payload, "tool_use_id"),
        duration_ms=payloads.milliseconds(payload.get("duration_ms")),
    )


def _named(name: str) -> Call:
    """Only its hash tells a name that was cut from another, so that one keeps it."""
    whole = _HASH.sub("", name) if len(name) < _CUT_LENGTH else name
    return Call(
        "", "", {}, "", failed=False, joined_name=whole.removeprefix(claude_code.MCP_PREFIX)
    )


def _finished(name: str, payload: Json) -> Call | None:
    call = _call(payload)
    if call is None or payload.get("is_interrupt") is True:
        return None
    if name == "PostToolUse":
        return call._replace(text=_success_text(payload.get("tool_response")))
    error = payloads.error_text(payload.get("error"))
    if payloads.is_client_refusal(error):
        return None
    return call._replace(text=gemini.servers_words(error), failed=True)


def _success_text(response: object) -> str:
    """Qwen puts a result's structured content first, which most often repeats its text."""
    parts = [text_of(part, "text") for part in items_of(response, "llmContent")]
    if len(parts) == 2 and payloads.decoded(parts[0]) == payloads.decoded(parts[1]):
        return parts[1]
    return "\n".join(parts) or text_of(response, "returnDisplay") or result_text(response)


def _loaded(payload: Json) -> tuple[Call, ...]:
    if payload.get("tool_name") != "tool_search":
        return ()
    names = _DEFINITION.findall(text_of(payload.get("tool_response"), "llmContent"))
    return tuple(map(_named, names[: claude_code.MAX_LOADED_TOOLS]))
