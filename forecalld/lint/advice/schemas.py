"""What lies behind references, and the names and schemas that clients or model APIs refuse."""

import re
from collections import deque
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from typing import Any

from forecalld.json_values import Json
from forecalld.lint.arguments import BRANCH_KEYS, LAST_LEVEL, branches_of, properties_of
from forecalld.lint.reading import Pointer
from forecalld.lint.scoring import Card, undescribed
from forecalld.lint.shapes import JSON_TYPES, Shapes, TooIntricate, resolve

MAX_REFUSALS_A_TOOL = 10
_PORTABLE_NAME = re.compile(r"[A-Za-z0-9_-]{1,64}")
_PORTABLE_ARGUMENT = re.compile(r"[A-Za-z0-9_.-]{1,64}")
_DEFINITION_KEYS = ("$defs", "definitions")
_NESTING = frozenset(
    ("properties", "items", "additionalProperties", *_DEFINITION_KEYS, *BRANCH_KEYS)
)
Found = Iterator[tuple[Pointer, Json]]


def check_references(card: Card, as_json: str) -> Found:
    nests = as_json.count('"properties"') > 1
    if '"$ref"' in as_json or nests or ('Of":[' in as_json and undescribed(card.arguments)):
        with suppress(TooIntricate):
            yield from _unseen_arguments(card)
    for key in _DEFINITION_KEYS:
        if isinstance(card.schema.get(key), dict) and (names := _unused(card.schema, key)):
            yield ("inputSchema", key), {"code": "unused_definitions", "names": names}


def check_accepted(tool: Json) -> Found:
    if not _PORTABLE_NAME.fullmatch(tool["name"]):
        yield ("name",), {"code": "refused_name"}
    for pointer, cause in islice(_refusals(tool), MAX_REFUSALS_A_TOOL):
        yield pointer, {"code": "refused_schema", "cause": cause, "at": ".".join(map(str, pointer))}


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
                member = f"{path}.{name}" if path else name, shapes.of(node)
                waiting.append(member)
                # A constant explains itself.
                yield member[0], member[1].described or len(member[1].values or ()) == 1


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


def _refusals(tool: Json) -> Iterator[tuple[Pointer, str]]:
    if "inputSchema" not in tool:
        yield ("inputSchema",), "missing"
        return
    for key in ("inputSchema", "outputSchema"):
        if key in tool and tool[key].get("type") != "object":
            yield (key,), "root_type"
    schema = tool["inputSchema"]
    yield from ((("inputSchema", key), "root_union") for key in BRANCH_KEYS if key in schema)
    for name in properties_of(schema):
        if not _PORTABLE_ARGUMENT.fullmatch(name):
            yield ("inputSchema", "properties", name), "argument_name"
    waiting: deque[tuple[Pointer, Any]] = deque([(("inputSchema",), schema)])
    while waiting:
        pointer, node = waiting.popleft()
        if cause := _fault(node, schema):
            yield pointer, cause
        if isinstance(node, dict) and len(pointer) < LAST_LEVEL and not _NESTING.isdisjoint(node):
            waiting += ((pointer + step, child) for step, child in _subschemas(node))


def _subschemas(node: Json) -> Iterator[tuple[Pointer, Any]]:
    for key in ("properties", *_DEFINITION_KEYS):
        if isinstance(node.get(key), dict):
            yield from (((key, name), child) for name, child in node[key].items())
    for key in ("items", "additionalProperties"):
        if isinstance(node.get(key), dict):
            yield (key,), node[key]
    yield from (((key, index), branch) for key, index, branch in branches_of(node))


def _fault(node: object, root: Json) -> str | None:
    if not isinstance(node, dict):
        return "not_a_schema"
    declared = node.get("type", [])
    types = declared if isinstance(declared, list) else [declared]
    if not all(isinstance(name, str) and name in JSON_TYPES for name in types):
        return "unknown_type"
    if "array" in types and "items" not in node and "prefixItems" not in node:
        return "no_items"
    if not isinstance(node.get("required", []), list):
        return "required_type"
    if not isinstance(node.get("properties", {}), dict):
        return "properties_type"
    return _reference_fault(node["$ref"], root) if "$ref" in node else None


def _reference_fault(reference: object, root: Json) -> str | None:
    if not isinstance(reference, str) or not reference.startswith("#"):
        return "remote_ref"
    is_pointer = reference.startswith("#/")
    return "dangling_ref" if is_pointer and resolve(root, reference) is None else None
