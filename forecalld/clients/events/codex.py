"""Codex's events. A failed call raises none, so failures are read from its transcript."""

import os

from forecalld.clients.events import claude_code
from forecalld.clients.events.model import Event, additional_context
from forecalld.json_values import Json, text_of

# `Stop` could carry a hint only by forcing one more turn on the user.
ANSWERABLE = ("PostToolUse", "PreToolUse", *claude_code.OPENING_EVENTS)


def matches(payload: Json) -> bool:
    return "turn_id" in payload or _has_rollout(payload)


def read(payload: Json) -> Event:
    name = text_of(payload, "hook_event_name")
    event = Event(
        "codex",
        name,
        text_of(payload, "session_id"),
        text_of(payload, "cwd"),
        claude_code.read_call(payload) if name == "PostToolUse" else None,
        opens_conversation=name in claude_code.OPENING_EVENTS,
        opened_by=text_of(payload, "source"),
        transcript=text_of(payload, "transcript_path"),
        answer=additional_context(name) if name in ANSWERABLE else None,
        turn=text_of(payload, "turn_id"),
        hides_failures=not text_of(payload, "transcript_path"),
        agent=text_of(payload, "agent_id"),
        planned=claude_code.read_planned(payload),
    )
    if event.planned and _is_certain(payload):
        return event._replace(refuse=claude_code.refusal, rewrite=_rewrite)
    return event


def end_of_turn(event: Event) -> Json:
    """The `Stop` of that event's turn, which tells of no call and takes no answer."""
    return {
        "hook_event_name": "Stop",
        "session_id": event.conversation,
        "turn_id": event.turn,
        "agent_id": event.agent,
        "cwd": event.folder,
        "transcript_path": event.transcript,
    }


def _has_rollout(payload: Json) -> bool:
    return os.path.basename(text_of(payload, "transcript_path")).startswith("rollout-")


def _is_certain(payload: Json) -> bool:
    """Any client might add a `turn_id`, and to most of them our rewrite would be an approval."""
    if "turn_id" not in payload or payload.keys() & {"mcp_server", "prompt_id", "timestamp"}:
        return False
    # `codex exec --ephemeral` keeps no transcript, but only Codex's code mode makes such ids.
    in_code_mode = text_of(payload, "tool_use_id").startswith("exec-")
    return _has_rollout(payload) or (payload.get("transcript_path", "") is None and in_code_mode)


def _rewrite(arguments: Json, sentence: str) -> Json:
    # Codex rejects a rewrite without `allow`, and still asks the user for permission with it.
    return claude_code.before_call(
        permissionDecision="allow", updatedInput=arguments, additionalContext=sentence
    )
