"""Arguments to their shape: names, types and lengths, never a value."""

import json
from collections import deque
from collections.abc import Sequence
from itertools import islice
from typing import Any, NamedTuple

from redaction.cut import head
from redaction.engine import redact
from redaction.rule import Rule

MAX_KEYS = 100
MAX_LEVELS = 5
MAX_NAME_CHARS = 200
MAX_LENGTH = 2**31
# As JSON with spaces and ASCII escapes, the longest way that it is written.
MAX_SHAPE_BYTES = 16_000
_PROPERTIES_BYTES = len(', "properties": {}')

Shape = dict[str, Any]

# A bool is an int too, so it comes first.
_TYPES: tuple[tuple[type | tuple[type, ...], str], ...] = (
    (str, "string"),
    (bool, "boolean"),
    ((int, float), "number"),
    (dict, "object"),
    ((list, tuple), "array"),
)
_TYPE_NAMES = ("null", *(name for _, name in _TYPES))
# What a shape may hold beside `type`. Other types have nothing more.
_DETAIL_OF_TYPE = {"string": "length", "array": "length", "object": "properties"}


class _Object(NamedTuple):
    """One whose members are still to be described."""

    members: object
    described: Shape
    level: int
    is_shape: bool


def args_shape(
    arguments: object, *, rules: Sequence[Rule] = (), may_be_shape: bool = True
) -> Shape:
    """Maps each redacted name to `{type, length?, properties?}`. A shape stays the same shape.

    A real argument can look just like a shape, and its `length` would then be kept. So pass
    `may_be_shape=False` for the arguments of a real call.
    """
    shape: Shape = {}
    room = MAX_SHAPE_BYTES - len("{}")
    # Level by level, so that the outer names are the ones that stay when the room runs out.
    pending = deque([_Object(arguments, {"properties": shape}, 1, is_shape=False)])
    while pending:
        members, parent, level, in_shape = pending.popleft()
        for key, value in islice(members.items(), MAX_KEYS) if isinstance(members, dict) else ():
            is_shape = in_shape or (may_be_shape and _is_shape(value, level))
            name = _unused(_safe_name(str(key), rules), parent.get("properties", {}))
            described = _describe(value, is_shape=is_shape)
            # A long name that is redacted to a short one has still cost its time.
            room -= max(len(json.dumps({name: described})), len(str(key)[:MAX_NAME_CHARS]))
            inner = value.get("properties") if is_shape else value
            is_empty = inner == {} and level < MAX_LEVELS
            room -= _PROPERTIES_BYTES * (is_empty + ("properties" not in parent))
            if room < 0:
                return shape
            parent.setdefault("properties", {})[name] = described
            # An object that the room does not reach has no `properties`, unlike an empty one.
            if is_empty:
                described["properties"] = {}
            elif isinstance(inner, dict) and level < MAX_LEVELS:
                pending.append(_Object(inner, described, level + 1, is_shape))
    return shape


def _safe_name(name: str, rules: Sequence[Rule]) -> str:
    # A lone surrogate would break whatever stores or sends the shape.
    name = head(name, MAX_NAME_CHARS).encode(errors="replace").decode()
    return redact(name, rules=rules)


def _unused(name: str, taken: Shape) -> str:
    """Two addresses both become `<EMAIL>`, and the second is then `<EMAIL> 2`."""
    unused, number = name, 1
    while unused in taken:
        number += 1
        unused = f"{name} {number}"
    return unused


def _describe(value: Any, *, is_shape: bool) -> Shape:
    """Without its properties."""
    if is_shape:
        return {part: value[part] for part in value if part != "properties"}
    described: Shape = {"type": next((n for kind, n in _TYPES if isinstance(value, kind)), "null")}
    if isinstance(value, str | list | tuple):
        described["length"] = len(value)
    return described


def _is_shape(value: object, level: int) -> bool:
    if not isinstance(value, dict) or value.get("type") not in _TYPE_NAMES:
        return False
    length, members = value.get("length", 0), value.get("properties", {})
    listed = islice(members.values(), MAX_KEYS) if isinstance(members, dict) else ()
    return (
        value.keys() <= {"type", _DETAIL_OF_TYPE.get(value["type"])}
        and type(length) is int
        and 0 <= length < MAX_LENGTH
        and isinstance(members, dict)
        and (level >= MAX_LEVELS or all(_is_shape(m, level + 1) for m in listed))
    )
