"""Arguments to their shape: names, types and lengths, never a value."""

from collections.abc import Sequence
from itertools import islice
from typing import Any, TypeGuard

from redaction.cut import head
from redaction.engine import redact
from redaction.rule import Rule

MAX_KEYS = 100
MAX_LEVELS = 5
MAX_NAME_CHARS = 200
MAX_LENGTH = 2**31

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


def args_shape(
    arguments: object, *, rules: Sequence[Rule] = (), may_be_shape: bool = True
) -> Shape:
    """Maps each redacted name to `{type, length?, properties?}`. A shape stays the same shape.

    A real argument can look just like a shape, and its `length` would then be kept. So pass
    `may_be_shape=False` for the arguments of a real call.
    """
    return _properties(arguments, rules, 1, may_be_shape) if isinstance(arguments, dict) else {}


def _properties(
    values: dict[Any, Any], rules: Sequence[Rule], level: int, may_be_shape: bool
) -> Shape:
    shape: Shape = {}
    for key, value in islice(values.items(), MAX_KEYS):
        name = _unused(_safe_name(str(key), rules), shape)
        shape[name] = _describe(value, rules, level, may_be_shape)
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


def _describe(value: object, rules: Sequence[Rule], level: int, may_be_shape: bool) -> Shape:
    if may_be_shape and _is_shape(value, level):
        described, members = dict(value), value.get("properties")
        described.pop("properties", None)
    else:
        described = {"type": next((n for kind, n in _TYPES if isinstance(value, kind)), "null")}
        members = value
        if isinstance(value, str | list | tuple):
            described["length"] = len(value)
    if isinstance(members, dict) and level < MAX_LEVELS:
        described["properties"] = _properties(members, rules, level + 1, may_be_shape)
    return described


def _is_shape(value: object, level: int) -> TypeGuard[Shape]:
    if not isinstance(value, dict) or value.get("type") not in _TYPE_NAMES:
        return False
    length, members = value.get("length", 0), value.get("properties", {})
    return (
        value.keys() <= {"type", _DETAIL_OF_TYPE.get(value["type"])}
        and type(length) is int
        and 0 <= length < MAX_LENGTH
        and isinstance(members, dict)
        and (level >= MAX_LEVELS or all(_is_shape(m, level + 1) for m in members.values()))
    )
