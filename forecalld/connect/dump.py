"""A server's tool list as a document, and as the bytes of its file."""

import json
import re
import time
from typing import TYPE_CHECKING, Any

from forecalld import __version__
from forecalld.json_values import json_for_terminal

if TYPE_CHECKING:
    from forecalld.connect.session import Session

# A string, so that what is in one is passed over, or a number that JSON does not have.
_STRING_OR_NON_NUMBER = re.compile(r'"[^"\\]*+(?>(?:\\.[^"\\]*+)*)"|NaN|Infinity')


def capture(session: "Session") -> dict[str, Any]:
    captured_at = time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime())
    document: dict[str, Any] = {
        "source": {**session.target.source(), "capturedAt": captured_at, "forecall": __version__},
        "server": session.greeting.server,
    }
    if session.greeting.instructions is not None:
        document["instructions"] = session.greeting.instructions
    return document | {"tools": session.list_tools()}


def encode(document: object) -> bytes:
    """Always valid JSON: infinity becomes 1e999, which reads back the same, and NaN null."""
    text = json.dumps(document, indent=2, ensure_ascii=False)
    if "NaN" in text or "Infinity" in text:
        spelled = {"NaN": "null", "Infinity": "1e999"}
        text = _STRING_OR_NON_NUMBER.sub(lambda found: spelled.get(found[0], found[0]), text)
    return json_for_terminal(text).encode() + b"\n"
