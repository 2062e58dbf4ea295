"""Where a schema holds other schemas, in any draft of JSON Schema."""

from collections import deque
from collections.abc import Iterator
from typing import Any

from forecalld.json_values import Json
from forecalld.lint.reading import Pointer

_BY_NAME = frozenset(
    ("properties", "patternProperties", "dependentSchemas", "dependencies", "$defs", "definitions")
)
_LISTED = frozenset(("allOf", "anyOf", "oneOf", "prefixItems", "items"))
_SINGLE = frozenset(
    ("items", "additionalItems", "unevaluatedItems", "contains", "not", "if", "then", "else")
) | frozenset(("additionalProperties", "unevaluatedProperties", "propertyNames", "contentSchema"))
_NESTING = _BY_NAME | _LISTED | _SINGLE


def subschemas(schema: Json) -> Iterator[tuple[Pointer, Json]]:
    """Those directly inside it that are objects, each with the keys that lead to it."""
    if _NESTING.isdisjoint(schema):
        return
    for key, value in schema.items():
        if isinstance(value, dict) and key in _SINGLE:
            yield (key,), value
        elif isinstance(value, dict) and key in _BY_NAME:
            yield from (((key, name), one) for name, one in value.items() if isinstance(one, dict))
        elif isinstance(value, list) and key in _LISTED:
            yield from (((key, at), one) for at, one in enumerate(value) if isinstance(one, dict))


def all_schemas(root: Json) -> Iterator[tuple[Pointer, Json]]:
    """The root and every schema in it at any depth, the outer ones first."""
    waiting: deque[tuple[Pointer, Json]] = deque([((), root)])
    while waiting:
        pointer, schema = waiting.popleft()
        yield pointer, schema
        for step, child in subschemas(schema):
            waiting.append((pointer + step, child))


def without_subschemas(schema: Json) -> tuple[Json, dict[Pointer, Json]]:
    """A copy in which each subschema is empty, and the subschemas by their place."""
    inside = dict(subschemas(schema))
    own: dict[Any, Any] = dict(schema)
    for key in {pointer[0] for pointer in inside}:
        own[key] = own[key].copy()
    for key, *within in inside:
        if within:
            own[key][within[0]] = {}
        else:
            own[key] = {}
    return own, inside
