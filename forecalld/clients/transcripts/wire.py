"""A past call as JSON, for its way from the command that reads it to the daemon."""

from forecalld.clients.events.model import Call, Event
from forecalld.clients.transcripts.model import Past
from forecalld.json_values import Json

_EVENT_FIELDS = ("client", "name", "conversation", "folder", "agent", "transcript")
_CALL_FIELDS = (
    *("server", "tool", "arguments", "text", "failed"),
    *("joined_name", "call_id", "duration_ms"),
)


def as_json(past: Past, max_chars: int) -> Json:
    call = past.call._replace(text=past.call.text[:max_chars])
    return {
        "began_at": past.began_at,
        "at": past.at,
        "event": {name: getattr(past.event, name) for name in _EVENT_FIELDS},
        "call": {name: getattr(call, name) for name in _CALL_FIELDS},
        "copied_to": past.copied_to,
        "result_chars": len(past.call.text),
    }


def from_json(given: Json) -> tuple[Past, int]:
    """The call, and the length that its result had."""
    event, call = Event(**given["event"]), Call(**given["call"])
    past = Past("called", given["began_at"], given["at"], event, call, tuple(given["copied_to"]))
    return past, given["result_chars"]
