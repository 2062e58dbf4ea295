"""Keeps the SDK's transports from losing a whole message to one odd value in it.

They parse with pydantic, which refuses half an emoji, as JavaScript's `slice` leaves it, and
deep nesting. They have no setting for that, so the one adapter that they share is given a fallback.
"""

import json
from typing import Any

from mcp.types import JSONRPCError, JSONRPCMessage, JSONRPCResponse, jsonrpc_message_adapter

_strict = jsonrpc_message_adapter.validate_json


class Noise(ValueError):
    """Output that is no message. Its text is that output's beginning."""


class Unreadable(ValueError):
    """A message past what Python can parse."""


def install() -> None:
    jsonrpc_message_adapter.validate_json = _parse  # type: ignore[method-assign, assignment]


def _parse(data: str | bytes, **options: Any) -> JSONRPCMessage:
    try:
        return _strict(data, **options)
    except ValueError as refusal:
        if isinstance(data, str):
            return _answer_in(data)
        try:
            return _answer_in(data.decode(errors="replace"))
        except Noise:
            # An HTTP body, such as an error page. The transport expects pydantic's own error.
            raise refusal from None


def _answer_in(text: str) -> JSONRPCMessage:
    """Also finds an answer that follows a banner printed without its newline."""
    noise = Noise(text[:2000])
    if '"jsonrpc"' not in text:
        raise noise
    try:
        value = json.loads(text[max(0, text.find('{"')) if text[0] != "{" else 0 :])
    except json.JSONDecodeError:
        raise noise from None
    except RecursionError:
        raise Unreadable("is nested too deeply to read") from None
    except ValueError:
        raise Unreadable("holds a number too long to read") from None
    if isinstance(value, dict) and "result" in value and not isinstance(value["result"], dict):
        raise Unreadable("has a result that is not an object")
    try:
        message = jsonrpc_message_adapter.validate_python(value, by_name=False)
    except ValueError:
        raise noise from None
    if not isinstance(message, JSONRPCResponse | JSONRPCError):
        raise noise
    return message
