"""Sets and removes one table in TOML text, found by its parsed key.

Codex moves comment markers when it rewrites its file, and tomlkit can move the user's keys into
an added table. So this splices text, and refuses any result that does not read back as meant.
"""

import json
import math
import re
import tomllib
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from forecalld.clients.jsonc import BOM
from forecalld.setup import lines
from forecalld.setup.lines import CannotEdit

_STRING = (
    r'"""(?>(?:[^"\\]++|\\.|"(?!""))*)"{3,5}|'
    r"'''.*?'{3,5}|"
    r'"(?>(?:[^"\\]++|\\.)*)"|'
    r"'[^']*+'"
)
_TOKEN = re.compile(rf"{_STRING}|#[^\n]*+|[\[\]{{}},=\n]", re.DOTALL)
_BARE_KEY = re.compile(r"[A-Za-z0-9_-]+")


@dataclass(frozen=True)
class _Statement:
    """A table's header, or a key with its value, as whole lines."""

    keys: tuple[str, ...]
    start: int
    end: int
    is_header: bool


def put(text: str, section: str, name: str, entry: dict[str, Any] | None) -> str:
    """Makes `section.name` that table, or removes it for None."""
    expected = _parse(text)
    tables = expected.setdefault(section, {})
    if not isinstance(tables, dict):
        raise CannotEdit(f"`{section}` is not a table")
    if tables.get(name) == entry:
        return text
    tables.pop(name, None)
    if entry is not None:
        tables[name] = entry
    edited = _spliced(text, section, name, entry)
    try:
        if {section: {}, **_parse(edited)} == expected:
            return edited
    except ValueError:
        pass
    raise CannotEdit("the edited text would not read back as intended")


def _parse(text: str) -> dict[str, Any]:
    return tomllib.loads(text.removeprefix(BOM), parse_float=_float)


def _float(written: str) -> float:
    # NaN equals nothing, but containers take one and the same object for equal.
    return math.nan if "nan" in written else float(written)


def _spliced(text: str, section: str, name: str, entry: dict[str, Any] | None) -> str:
    statements = list(_statements(text))
    for statement in statements:
        if statement.keys == (section,) and not statement.is_header:
            return _in_inline_table(text, statement, name, entry)
    ours = [statement for statement in statements if statement.keys[:2] == (section, name)]
    in_place = ours.pop(0) if entry is not None and ours and ours[0].is_header else None
    for statement in reversed(ours):
        text = lines.cut(text, statement.start, statement.end, paragraph=statement.is_header)
    if entry is None:
        return text
    table = [f"[{section}.{_key(name)}]", *(_pair(*item) for item in entry.items())]
    if in_place:
        return lines.replaced(text, in_place.start, min(in_place.end, len(text)), table)
    return lines.appended(text, table)


def _statements(text: str) -> Iterator[_Statement]:
    table: tuple[str, ...] = ()
    for start, end in _pieces(text, int(text.startswith(BOM)), len(text), "\n"):
        source = text[start:end].strip()
        if source.startswith("["):
            table = _first_keys(source)
            yield _Statement(table, start, min(end + 1, len(text)), True)
        elif source and not source.startswith("#"):
            yield _Statement(table + _keys_of_pair(source), start, min(end + 1, len(text)), False)


def _pieces(text: str, start: int, end: int, separator: str) -> Iterator[tuple[int, int]]:
    """The spans between the separators that are outside every string and bracket."""
    depth = 0
    for token in _TOKEN.finditer(text, start, end):
        depth += (token[0] in ("[", "{")) - (token[0] in ("]", "}"))
        if token[0] == separator and depth == 0:
            yield start, token.start()
            start = token.end()
    yield start, end


def _keys_of_pair(source: str) -> tuple[str, ...]:
    _, equals = next(_pieces(source, 0, len(source), "="))
    return _first_keys(source[:equals] + "= 0")


def _first_keys(source: str) -> tuple[str, ...]:
    keys = []
    value: object = tomllib.loads(source)
    while isinstance(value, dict) and value:
        key, value = next(iter(value.items()))
        keys.append(key)
    return tuple(keys)


def _in_inline_table(text: str, whole: _Statement, name: str, entry: dict[str, Any] | None) -> str:
    """For `section = { … }`, which no header may add to."""
    tokens = _TOKEN.finditer(text, whole.start, whole.end)
    braces = [token.start() for token in tokens if token[0] in ("{", "}")]
    start = braces[0] + 1
    end = start + len(text[start : braces[-1]].rstrip())
    pairs = [text[left:right] for left, right in _pieces(text, start, end, ",") if right > left]
    pairs = [pair for pair in pairs if _keys_of_pair(pair.strip())[0] != name]
    if entry is not None:
        pairs.append(" " + _pair(name, entry))
    return text[:start] + ",".join(pairs) + text[end:]


def _pair(key: str, value: object) -> str:
    return f"{_key(key)} = {_value(value)}"


def _key(key: str) -> str:
    return key if _BARE_KEY.fullmatch(key) else _value(key)


def _value(value: object) -> str:
    if isinstance(value, dict):
        return "{ " + ", ".join(_pair(*item) for item in value.items()) + " }"
    if isinstance(value, list):
        return "[" + ", ".join(map(_value, value)) + "]"
    if isinstance(value, str | bool):
        return json.dumps(value, ensure_ascii=False).replace("\x7f", "\\u007f")
    return str(value)
