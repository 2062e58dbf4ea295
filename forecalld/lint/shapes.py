"""What a schema really accepts, seen through `$ref`, `allOf`, `anyOf` and `oneOf`.

The score never looks there. The advice does.
"""

import json
from collections.abc import Iterable, Mapping
from functools import reduce
from typing import Any, NamedTuple

from forecalld.json_values import Json
from forecalld.lint.arguments import LAST_LEVEL, description_of, properties_of, required_of

_TYPE_OF = {
    str: "string",
    bool: "boolean",
    int: "integer",
    float: "number",
    list: "array",
    dict: "object",
    type(None): "null",
}
JSON_TYPES = frozenset(_TYPE_OF.values())
_STEPS_FOR_ANY_SCHEMA = 500


class TooIntricate(Exception):
    """References can make a small schema stand for an enormous one."""


class Shape(NamedTuple):
    # None stands for any. `number` always comes with `integer`; values are JSON texts.
    types: frozenset[str] | None = None
    values: frozenset[str] | None = None
    properties: Mapping[str, Any] = {}
    required: frozenset[str] = frozenset()
    items: Any = None
    described: bool = False


class Shapes:
    """Reads the parts of one input schema, with work in proportion to its size."""

    def __init__(self, root: Json) -> None:
        self.root = root
        self._steps_left = _STEPS_FOR_ANY_SCHEMA + len(json.dumps(root))
        # Each node is kept beside its shape, so that its id is not reused.
        self._known: dict[int, tuple[Json, Shape]] = {}

    def spend(self, steps: int) -> None:
        self._steps_left -= steps
        if self._steps_left < 0:
            raise TooIntricate

    def of(self, node: object, level: int = 0) -> Shape:
        if not isinstance(node, dict):
            return Shape(types=frozenset()) if node is False else Shape()
        if id(node) not in self._known:
            if level > LAST_LEVEL:
                raise TooIntricate
            # A reference back to this node adds nothing to it.
            self._known[id(node)] = node, Shape()
            self._known[id(node)] = node, self._read(node, level + 1)
        return self._known[id(node)][1]

    def _read(self, node: Json, level: int) -> Shape:
        parts = [_own_shape(node)]
        if isinstance(node.get("$ref"), str):
            parts.append(self.of(resolve(self.root, node["$ref"]), level))
        for key in ("allOf", "anyOf", "oneOf"):
            if isinstance(node.get(key), list) and node[key]:
                branches = [self.of(branch, level) for branch in node[key]]
                parts += branches if key == "allOf" else [self._either(branches)]
        return parts[0] if len(parts) == 1 else self._both(parts)

    def _both(self, parts: list[Shape]) -> Shape:
        return self._merged(parts, "allOf")._replace(
            types=_common(part.types for part in parts),
            values=_common(part.values for part in parts),
            required=frozenset().union(*(part.required for part in parts)),
        )

    def _either(self, parts: list[Shape]) -> Shape:
        objects = [part for part in parts if part.types is None or "object" in part.types]
        return self._merged(parts, "anyOf")._replace(
            types=_union([part.types for part in parts]),
            values=_union([part.values for part in parts]),
            required=_common(part.required for part in objects) or frozenset(),
        )

    def _merged(self, parts: list[Shape], joiner: str) -> Shape:
        self.spend(sum(len(part.required) + len(part.values or ()) for part in parts) // 16)
        items = [part.items for part in parts if part.items is not None]
        return Shape(
            properties=self._merged_properties(
                [p.properties for p in parts if p.properties], joiner
            ),
            items=_joined(items, joiner) if items else None,
            described=any(part.described for part in parts),
        )

    def _merged_properties(self, tables: list[Mapping[str, Any]], joiner: str) -> Mapping[str, Any]:
        if len(tables) == 1:
            return tables[0]
        self.spend(sum(map(len, tables)))
        members: dict[str, list[Any]] = {}
        for table in tables:
            for name, member in table.items():
                members.setdefault(name, []).append(member)
        return {name: _joined(nodes, joiner) for name, nodes in members.items()}


def resolve(root: Json, reference: str) -> Any:
    """What a reference within the schema names, or None."""
    if reference != "#" and not reference.startswith("#/"):
        return None
    if "%" in reference:
        from urllib.parse import unquote

        reference = unquote(reference)
    node: Any = root
    for piece in reference.split("/")[1:]:
        key = piece.replace("~1", "/").replace("~0", "~")
        if isinstance(node, list) and key.isdecimal() and len(key) < 10 and int(key) < len(node):
            node = node[int(key)]
        else:
            node = node.get(key) if isinstance(node, dict) else None
    return node


def type_names(types: frozenset[str] | None) -> str:
    if types is None or types == JSON_TYPES:
        return "any"
    return " | ".join(sorted(types - {"integer"} if "number" in types else types)) or "nothing"


def _own_shape(node: Json) -> Shape:
    listed = [node["const"]] if "const" in node else node.get("enum")
    listed = listed if isinstance(listed, list) else None
    declared = node.get("type")
    names = [declared] if isinstance(declared, str) else declared
    if not isinstance(names, list):
        names = None if listed is None else [_TYPE_OF[type(value)] for value in listed]
    types = None if names is None else frozenset(name for name in names if isinstance(name, str))
    if types == frozenset(["null"]):
        listed = [None]
    return Shape(
        types=types | {"integer"} if types and "number" in types else types,
        values=None if listed is None else frozenset(map(as_text, listed)),
        properties=properties_of(node),
        required=frozenset(required_of(node)),
        items=node.get("items") if isinstance(node.get("items"), dict) else None,
        described=bool(description_of(node).strip()),
    )


def type_of(value: object) -> str:
    """As JSON Schema has it, for which 1.0 is an integer."""
    return "integer" if isinstance(value, float) and value.is_integer() else _TYPE_OF[type(value)]


def as_text(value: object) -> str:
    whole = isinstance(value, float) and value.is_integer()
    return f"{value:.0f}" if whole else json.dumps(value, ensure_ascii=False, sort_keys=True)


def _joined(nodes: list[Any], joiner: str) -> Any:
    distinct = list({id(node): node for node in nodes}.values())
    return distinct[0] if len(distinct) == 1 else {joiner: distinct}


def _common(sets: Iterable[frozenset[str] | None]) -> frozenset[str] | None:
    limited = [each for each in sets if each is not None]
    return reduce(frozenset.intersection, limited) if limited else None


def _union(sets: list[frozenset[str] | None]) -> frozenset[str] | None:
    return None if None in sets else frozenset[str]().union(*filter(None, sets))
