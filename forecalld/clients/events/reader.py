"""Tells the client by its payload, since several clients run the hooks in Claude Code's file."""

import json
from collections.abc import Callable

from forecalld.clients.events import claude_code, codex, copilot, cursor, gemini, qwen, windsurf
from forecalld.clients.events.model import Event
from forecalld.json_values import Json

# The first that matches reads the event. Claude Code's reader takes what is left.
READERS: tuple[tuple[Callable[[Json], bool], Callable[[Json], Event]], ...] = (
    (windsurf.matches, windsurf.read),
    (cursor.matches, cursor.read),
    (codex.matches, codex.read),
    (qwen.matches, qwen.read),
    (copilot.matches, copilot.read),
    (gemini.matches, gemini.read),
)
_PATIENT = json.JSONDecoder(strict=False, parse_int=float)


def parse(raw: bytes) -> Json | None:
    """None for anything but a JSON object that is nested no deeper than Python can read."""
    # Cursor has sent one byte order mark, and two.
    text = raw.decode(errors="replace").lstrip("\ufeff")
    try:
        try:
            payload = json.loads(text)
        except ValueError:
            # An integer of thousands of digits, or a bare newline in a string, loses no event.
            payload = _PATIENT.decode(text)
    except (ValueError, RecursionError):
        return None
    return payload if isinstance(payload, dict) else None


def read_event(payload: Json) -> Event:
    return next((read for matches, read in READERS if matches(payload)), claude_code.read)(payload)
