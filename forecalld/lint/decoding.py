"""Bytes to a JSON value, as JavaScript would read it, within limits of size and depth."""

import json
import re
from typing import Any, NoReturn

from forecalld.json_values import is_nested_beyond
from forecalld.lint.refusals import InputError

MAX_DEPTH = 800
# More digits than any double holds. Python refuses to convert very long integers.
_MAX_INTEGER_DIGITS = 400


def most_bytes_needed(max_bytes: int) -> int:
    """Enough of a file to tell that it is over the limit, even in UTF-32 with a BOM."""
    return 4 * max_bytes + 5


def decode(data: bytes, max_bytes: int) -> str:
    """The limit counts UTF-8 bytes, so that a file passes or fails in every encoding alike."""
    encoding = json.detect_encoding(data)
    text = data[: most_bytes_needed(max_bytes)].decode(encoding, "replace")
    size = len(data) if encoding == "utf-8" else len(text.encode())
    if size > max_bytes or len(data) >= most_bytes_needed(max_bytes):
        raise InputError("input_too_large", limit=max_bytes)
    return text.lstrip("\ufeff")


def parse(text: str) -> Any:
    if not text or text.isspace():
        raise InputError("empty")
    try:
        value = json.loads(text, parse_int=_integer, parse_constant=lambda _: _refuse_nan(text))
    except json.JSONDecodeError as error:
        raise _invalid(text, error.pos, error.msg.removesuffix(" at")) from None
    except RecursionError:
        raise InputError("too_deep", limit=MAX_DEPTH) from None
    if is_nested_beyond(value, MAX_DEPTH):
        raise InputError("too_deep", limit=MAX_DEPTH)
    return value


def _integer(digits: str) -> float:
    return int(digits) if len(digits) <= _MAX_INTEGER_DIGITS else float(digits)


def _refuse_nan(text: str) -> NoReturn:
    tokens = re.finditer(r'"(?>(?:[^"\\]++|\\.)*)"|(NaN|-?Infinity)', text)
    found = next(token for token in tokens if token[1])
    raise _invalid(text, found.start(), f"JSON has no {found[1]}")


def _invalid(text: str, offset: int, cause: str) -> InputError:
    # Python 3.13 points at a trailing comma, and earlier versions at the bracket after it.
    if cause.startswith("Illegal trailing comma"):
        offset = len(text) - len(text[offset + 1 :].lstrip())
    before = text[:offset].replace("\r\n", "\n").replace("\r", "\n")
    rest = text[offset:].lstrip()
    if not rest:
        cause = "the text ends too early"
    elif rest.startswith(("//", "/*")):
        cause = "JSON has no comments"
    elif rest.startswith("```"):
        cause = "a Markdown fence is not JSON"
    elif rest[0] in "]}" and before.rstrip().endswith(","):
        cause = "JSON allows no comma before a closing bracket"
    line, column = before.count("\n") + 1, len(before) - before.rfind("\n")
    return InputError("invalid_json", {"line": line, "column": column, "cause": cause})
