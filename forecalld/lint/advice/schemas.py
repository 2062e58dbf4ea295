"""The parts of a schema where the score does not look."""

from collections import deque
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from typing import Any

from forecalld.json_values import Json
from forecalld.lint.advice.refused import MAX_REFUSALS_A_TOOL, Found
from forecalld.lint.arguments import BRANCH_KEYS
from forecalld.lint.scoring import Card, undescribed
from forecalld.lint.shapes import Shapes, TooIntricate
from forecalld.lint.subschemas import all_schemas

_DEFINITION_KEYS = ("$defs", "definitions")
_SHAPING = frozenset(
    ("properties", "additionalProperties", "patternProperties", "$ref", *BRANCH_KEYS)
)


def check_references(card: Card, as_json: str) -> Found:
    # Looking at the text first spares most tools the walk through their schema.
    nests = as_json.count('"properties"') > 1
    has_branches = 'Of":[' in as_json
    if '"$ref"' in as_json or nests or (has_branches and undescribed(card.arguments)):
        with suppress(TooIntricate):
            yield from _unseen_arguments(card)
    for key in _DEFINITION_KEYS:
        if isinstance(card.schema.get(key), dict) and (names := _unused(card.schema, key)):
            yield ("inputSchema", key), {"code": "unused_definitions", "names": names}


def check_objects(root: Json) -> Found:
    shapeless = (
        ("inputSchema", *pointer)
        for pointer, schema in all_schemas(root)
        if pointer and schema.get("type") == "object" and _SHAPING.isdisjoint(schema)
    )
    for pointer in islice(shapeless, MAX_REFUSALS_A_TOOL):
        yield pointer, {"code": "shapeless_object", "at": ".".join(map(str, pointer))}


def _unseen_arguments(card: Card) -> Found:
    shapes = Shapes(card.schema)
    seen = {argument.path for argument in card.arguments}
    hidden = [
        path for path, described in _all_arguments(shapes) if path not in seen and not described
    ]
    if hidden:
        yield ("inputSchema",), {"code": "hidden_arguments", "params": hidden}
    elsewhere = [each for each in undescribed(card.arguments) if shapes.of(each.schema).described]
    if elsewhere:
        values = {"code": "described_elsewhere", "params": [each.path for each in elsewhere]}
        yield ("inputSchema", *elsewhere[0].pointer), values


def _all_arguments(shapes: Shapes) -> Iterator[tuple[str, bool]]:
    """Each path and whether it is described. A shared definition is opened at its first use."""
    waiting = deque([("", shapes.of(shapes.root))])
    opened: set[int] = set()
    while waiting:
        path, shape = waiting.popleft()
        shapes.spend(1 + len(path) // 8)
        if shape.items is not None and id(shape.items) not in opened:
            opened.add(id(shape.items))
            waiting.append((f"{path}[]", shapes.of(shape.items)))
        if shape.properties and id(shape.properties) not in opened:
            opened.add(id(shape.properties))
            for name, node in shape.properties.items():
                shapes.spend(len(path) // 8)
                member_path = f"{path}.{name}" if path else name
                member = shapes.of(node)
                waiting.append((member_path, member))
                # A constant explains itself.
                yield member_path, member.described or len(member.values or ()) == 1


def _unused(schema: Json, key: str) -> list[str]:
    definitions = {f"#/{key}/{_escaped(name)}": name for name in schema[key]}
    waiting: list[Any] = [value for name, value in schema.items() if name != key]
    while waiting and definitions:
        node = waiting.pop()
        if isinstance(node, dict) and isinstance(reference := node.get("$ref"), str):
            if "%" in reference or not reference.startswith("#/"):
                return []
            if (name := definitions.pop("/".join(reference.split("/")[:3]), None)) is not None:
                waiting.append(schema[key][name])
        if isinstance(node, (dict, list)):
            waiting += node.values() if isinstance(node, dict) else node
    return list(definitions.values())


def _escaped(name: str) -> str:
    return name.replace("~", "~0").replace("/", "~1")
