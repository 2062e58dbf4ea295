"""Parsed JSON that may hold anything: taking values from it, its depth, and printing it."""

import re
from typing import Any

Json = dict[str, Any]
# JSON escapes only the ASCII controls, but terminals also obey these. UTF-8 has no surrogates.
_UNESCAPED_CONTROLS = re.compile("[\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


def table(document: object, *keys: str) -> Json:
    """The object under those keys; empty where there is none, or something else."""
    for key in keys:
        document = document.get(key) if isinstance(document, dict) else None
    return document if isinstance(document, dict) else {}


def text_of(document: object, *keys: str) -> str:
    """The first of these members that holds text, or ""."""
    if isinstance(document, dict):
        for key in keys:
            if (value := document.get(key)) and isinstance(value, str):
                return value
    return ""


def items_of(document: object, key: str) -> list[Any]:
    value = table(document).get(key)
    return value if isinstance(value, list) else []


def is_nested_beyond(value: object, levels: int) -> bool:
    """Whether any object or array lies within that many others."""
    level = [value] if isinstance(value, (dict, list)) else []
    for _ in range(levels):
        level = [
            child
            for parent in level
            for child in (parent.values() if isinstance(parent, dict) else parent)
            if isinstance(child, (dict, list))
        ]
        if not level:
            break
    return bool(level)


def json_for_terminal(text: str) -> str:
    """The same JSON value, safe to print and to encode."""
    return _UNESCAPED_CONTROLS.sub(lambda found: f"\\u{ord(found[0]):04x}", text)
