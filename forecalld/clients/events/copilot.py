"""GitHub Copilot CLI's events. They name a tool `server-tool`, and a call has no id.

Its answers stand at the top level. `permissionDecision: "allow"` would skip the user's prompt.
"""

import re
from collections.abc import Sequence

from forecalld.clients.events import claude_code, payloads
from forecalld.clients.events.model import Call, Event
from forecalld.json_values import Json, text_of

NAME = "copilot"
_SERVERS_ERROR = re.compile(
    r"MCP server '(?P<server>[^\n]{1,256}?)': (?:McpError: MCP error -?\d+: )?"
)
_NEVER_SENT = re.compile(
    r"Tool '[^\n]{1,256}' does not exist|Denied by \w+ hook|The user rejected this tool call"
)
_CLAUDES_SPELLING = re.compile(r"mcp__(?P<server>.{1,256}?)__(?P<tool>.+)")
# Every user has these, and no file names them.
_BUILT_IN_SERVERS = ("github-mcp-server", "githubiq")


def matches(payload: Json) -> bool:
    """Gemini CLI and VS Code send a `timestamp` too, but with a transcript or a call's id."""
    if "timestamp" not in payload or "tool_use_id" in payload:
        return False
    name = _event_name(payload)
    is_opening = name in claude_code.OPENING_EVENTS and "transcript_path" not in payload
    return is_opening or name in ("PreToolUse", *claude_code.CALL_EVENTS)


def read(payload: Json) -> Event:
    name, agent = _event_name(payload), text_of(payload, "agent_id")
    event = Event(
        NAME,
        name,
        # A subagent's calls carry its id as their session's, and its start carries the parent's.
        agent or text_of(payload, "session_id", "sessionId"),
        text_of(payload, "cwd"),
        _finished(name, payload) if name in claude_code.CALL_EVENTS else None,
        opens_conversation=name in claude_code.OPENING_EVENTS,
        opened_by=text_of(payload, "source"),
        answer=None if name == "PreToolUse" else lambda hint: {"additionalContext": hint},
        agent=agent,
    )
    has_arguments = isinstance(payloads.decoded(payload.get("tool_input")), dict)
    if name == "PreToolUse" and has_arguments and (planned := _call(payload)):
        return event._replace(planned=planned, refuse=_refusal, rewrite=_rewrite)
    return event


def split_name(joined: str, aliases: Sequence[str]) -> tuple[str, str]:
    """The server and the tool. Either may hold hyphens, so an unknown server can stay unknown."""
    for alias in sorted([*aliases, *_BUILT_IN_SERVERS], key=len, reverse=True):
        prefix = re.sub(r"[^\w-]", "-", alias, flags=re.ASCII) + "-"
        if joined.startswith(prefix):
            return alias, joined.removeprefix(prefix)
    server, _, tool = joined.partition("-")
    return (server, tool) if tool and "-" not in tool else ("", joined)


def _event_name(payload: Json) -> str:
    """The start of a subagent comes without its name."""
    is_subagent_start = "agentName" in payload and "sessionId" in payload
    return text_of(payload, "hook_event_name") or ("SubagentStart" if is_subagent_start else "")


def _call(payload: Json) -> Call | None:
    """None for a built-in tool, whose name has no hyphen."""
    name, arguments = text_of(payload, "tool_name"), payloads.object_of(payload, "tool_input")
    if spelled := _CLAUDES_SPELLING.fullmatch(name):
        return Call(spelled["server"], spelled["tool"], arguments, "", failed=False)
    return Call("", "", arguments, "", failed=False, joined_name=name) if "-" in name else None


def _finished(name: str, payload: Json) -> Call | None:
    if (call := _call(payload)) is None:
        return None
    if name == "PostToolUse":
        text = text_of(payloads.object_of(payload, "tool_result"), "text_result_for_llm")
        return call._replace(text=_said_once(text))
    error = payloads.error_text(payload.get("error"))
    if found := _SERVERS_ERROR.match(error):
        return call._replace(server=found["server"], text=error[found.end() :], failed=True)
    return None if _NEVER_SENT.match(error) else call._replace(text=error, failed=True)


def _said_once(text: str) -> str:
    """Copilot appends a result's structured content, which most often repeats its text."""
    said, _, appended = text.rpartition("\n\n")
    return said if payloads.decoded(said) == payloads.decoded(appended) else text


def _refusal(reason: str) -> Json:
    return {"permissionDecision": "deny", "permissionDecisionReason": reason}


def _rewrite(arguments: Json, sentence: str) -> Json:
    return {"modifiedArgs": arguments, "additionalContext": sentence}
