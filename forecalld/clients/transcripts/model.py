"""What a transcript tells of one moment, whichever client wrote it. Its text is still raw."""

from collections import Counter
from datetime import datetime
from typing import Literal, NamedTuple

from forecalld.clients.events.model import Call, Event

# `refused` and `invented` never reached a server. `loaded` is a search for tools, and no call.
Kind = Literal["called", "refused", "invented", "loaded"]
Loss = Literal["cut_lines", "unknown_lines", "long_lines", "unreadable_files"]
Losses = Counter[Loss]
# A shorter id, such as `call_1`, is a counter that each conversation starts again.
UNIQUE_ID_CHARS = 16


class Past(NamedTuple):
    kind: Kind
    # When the model chose the call, and when its result came.
    began_at: float
    at: float
    # Who made it and where, as a hook's event would have said.
    event: Event
    call: Call
    # The forks of its conversation that have a copy of it.
    copied_to: tuple[str, ...] = ()


def scope_of(event: Event, call: Call) -> str:
    """The conversation within which the call's id is unique; "" if it is so everywhere."""
    is_unique = len(call.call_id) >= UNIQUE_ID_CHARS and event.client != "gemini"
    return "" if is_unique else event.conversation


def time_of(written: object) -> float:
    """Raises ValueError for anything but an ISO 8601 time."""
    try:
        return datetime.fromisoformat(str(written)).timestamp()
    except (OverflowError, OSError):
        raise ValueError("a time out of range") from None
