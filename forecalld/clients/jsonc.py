"""Reads JSON with comments, trailing commas and a BOM, as editors' config files have them."""

import json
import re
from typing import Any

BOM = "\ufeff"
# Each token may run to the end unclosed, so that a failed match is never tried twice.
_STRING = r'"(?>(?:[^"\\]++|\\.)*)"?'
_COMMENT = re.compile(rf"{_STRING}|(//[^\r\n]*+|/\*.*?(?:\*/|\Z))", re.DOTALL)
_TRAILING_COMMA = re.compile(rf"{_STRING}|[\[{{][ \t\r\n]*+,|(,)(?=[ \t\r\n]*+[\]}}])", re.DOTALL)
_BLANK = re.compile(rf"{BOM}?(?>(?:[ \t\r\n]++|//[^\r\n]*+|/\*.*?\*/)*)", re.DOTALL)
_NOT_NEWLINE = re.compile(r"[^\r\n]")


def loads(text: str) -> Any:
    """Raises ValueError, which is a JSONDecodeError where a line can be named."""
    try:
        try:
            return json.loads(text.removeprefix(BOM))
        except json.JSONDecodeError:
            return json.loads(strict(text))
    except RecursionError:
        raise ValueError("it is nested too deeply") from None


def is_blank(text: str) -> bool:
    """Whether it holds no more than whitespace and comments."""
    return _BLANK.fullmatch(text) is not None


def strict(text: str) -> str:
    """Plain JSON in which every character keeps its position."""
    return _TRAILING_COMMA.sub(_blanked, without_comments(text))


def without_comments(text: str) -> str:
    """With spaces in place of the comments and the BOM."""
    if text.startswith(BOM):
        text = " " + text[1:]
    return _COMMENT.sub(_blanked, text)


def _blanked(found: re.Match[str]) -> str:
    token = found[1]
    unclosed = token and token.startswith("/*") and not token[2:].endswith("*/")
    return found[0] if not token or unclosed else _NOT_NEWLINE.sub(" ", token)
