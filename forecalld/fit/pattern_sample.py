"""A short text that matches a regular expression."""

import re
import string
from importlib import import_module
from typing import Any

# `re` has no public parser. This one has kept its form since Python 3.11.
_parser = import_module("re._parser")

MAX_CHARACTERS = 1000
_PREFERRED = "a1A" + string.ascii_letters + string.digits + string.punctuation + " "
_CATEGORIES = {
    "DIGIT": string.digits,
    "SPACE": " ",
    "WORD": string.ascii_letters + string.digits + "_",
}


def matching(pattern: str, shortest: int = 0) -> str | None:
    """None if Python cannot read the pattern. Lookarounds are passed over, so check the result."""
    try:
        tree = _parser.parse(pattern)
        text = _text(tree, 1)
        return text if len(text) >= shortest else _text(tree, shortest - len(text) + 1)
    except (re.error, OverflowError, RecursionError):
        return None


def _text(nodes: Any, repeats: int) -> str:
    return "".join(_part(str(kind), content, repeats) for kind, content in nodes)[:MAX_CHARACTERS]


def _part(kind: str, content: Any, repeats: int) -> str:
    match kind:
        case "LITERAL":
            return chr(content)
        case "ANY" | "NOT_LITERAL":
            return "b" if content == ord("a") else "a"
        case "IN":
            is_negated = str(content[0][0]) == "NEGATE"
            return next((c for c in _PREFERRED if _is_in(c, content) != is_negated), "")
        case "BRANCH":
            return _text(content[1][0], repeats)
        case "SUBPATTERN":
            return _text(content[-1], repeats)
        case "MAX_REPEAT" | "MIN_REPEAT":
            least, most, inner = content
            count: int = min(max(least, repeats), most, MAX_CHARACTERS)
            return _text(inner, 1) * count
    return ""


def _is_in(character: str, members: Any) -> bool:
    return any(_is_member(character, str(kind), content) for kind, content in members)


def _is_member(character: str, kind: str, content: Any) -> bool:
    if kind == "RANGE":
        return bool(content[0] <= ord(character) <= content[1])
    if kind == "CATEGORY":
        name = str(content)
        return (character in _CATEGORIES[name.rpartition("_")[2]]) != ("NOT" in name)
    return kind == "LITERAL" and ord(character) == content
