"""Adds text to a JSON-RPC response. Every byte that the server wrote stays as it was.

Parsing and printing it again would change its numbers, its escapes and its spaces.
Each function takes a line that is known to be valid JSON.
"""

import json
import re
from collections.abc import Iterator, Mapping

_DECODER = json.JSONDecoder()
_BETWEEN_VALUES = re.compile(r"[ \t\r\n,:]*")

# Where a value starts in the text, and where it ends.
Span = tuple[int, int]


def with_text_block(line: bytes, addition: str) -> bytes:
    """For a result whose `content` is an array."""
    text = _decoded(line)
    start, end = _in_result(text, "content")
    comma = "," if text[start + 1 : end - 1].strip() else ""
    block = json.dumps({"type": "text", "text": addition}, separators=(",", ":"))
    return _inserted(text, [(end - 1, comma + block)])


def with_descriptions(line: bytes, additions: Mapping[str, str]) -> bytes:
    """For a result whose `tools` is an array. The additions are by tool name."""
    text, insertions = _decoded(line), []
    for start, end in _values(text, _in_result(text, "tools")[0]):
        members = _members(text, start) if text[start] == "{" else {}
        name = json.loads(text[slice(*members["name"])]) if "name" in members else None
        if not (isinstance(name, str) and (addition := additions.get(name))):
            continue
        if "description" not in members:
            insertions.append((end - 1, f',"description":{json.dumps(addition)}'))
        elif text[members["description"][0]] == '"':
            escaped = json.dumps(f"\n\n{addition}")[1:-1]
            insertions.append((members["description"][1] - 1, escaped))
    return _inserted(text, insertions)


def _decoded(line: bytes) -> str:
    return line.decode(errors="surrogateescape")


def _inserted(text: str, insertions: list[tuple[int, str]]) -> bytes:
    parts, done = [], 0
    for place, addition in insertions:
        parts += [text[done:place], addition]
        done = place
    return "".join([*parts, text[done:]]).encode(errors="surrogateescape")


def _in_result(text: str, key: str) -> Span:
    result = _members(text, text.index("{"))["result"]
    return _members(text, result[0])[key]


def _members(text: str, opening: int) -> dict[str, Span]:
    """Of two members with one name the last counts, as it does for a parser."""
    spans = list(_values(text, opening))
    names = (json.loads(text[start:end]) for start, end in spans[::2])
    return dict(zip(names, spans[1::2], strict=True))


def _values(text: str, opening: int) -> Iterator[Span]:
    """An array's items, or an object's names and values by turns."""
    end = opening + 1
    while (gap := _BETWEEN_VALUES.match(text, end)) and text[gap.end()] not in "]}":
        end = _DECODER.raw_decode(text, gap.end())[1]
        yield gap.end(), end
