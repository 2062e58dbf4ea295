"""Lists the arguments of a schema in the order, and with the blind spots, that the rules fix."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from forecalld.json_values import Json
from forecalld.lint.reading import Pointer
from forecalld.lint.refusals import InputError

LAST_LEVEL = 64
BRANCH_KEYS = ("anyOf", "oneOf", "allOf")
# Every child repeats its parent's name, so a small file could ask for gigabytes of paths.
MAX_PATH_CHARACTERS = 30_000_000
_ARRAY_INDEX_LIMIT = 2**32 - 1


class Argument(NamedTuple):
    path: str
    schema: Json
    description: str
    # From the root of the input schema.
    pointer: Pointer


def list_arguments(schemas: list[Json]) -> list[list[Argument]]:
    """The arguments of each input schema."""
    characters = 0
    lists: list[list[Argument]] = [[] for _ in schemas]
    for schema, found in zip(schemas, lists, strict=True):
        for argument in _visit(schema, "", (), 0):
            found.append(argument)
            characters += len(argument.path)
            if characters > MAX_PATH_CHARACTERS:
                raise InputError("paths_too_long", limit=MAX_PATH_CHARACTERS)
    return lists


def description_of(schema: Json) -> str:
    description = schema.get("description")
    return description if isinstance(description, str) else ""


def properties_of(schema: Json) -> Json:
    properties = schema.get("properties")
    return properties if isinstance(properties, dict) else {}


def required_of(schema: Json) -> set[str]:
    names = schema.get("required")
    return {name for name in names if isinstance(name, str)} if isinstance(names, list) else set()


def branches_of(schema: Json) -> Iterator[tuple[str, int, Any]]:
    for key in BRANCH_KEYS:
        if isinstance(branches := schema.get(key), list):
            yield from ((key, index, branch) for index, branch in enumerate(branches))


def _visit(schema: object, prefix: str, pointer: Pointer, level: int) -> Iterator[Argument]:
    if not isinstance(schema, dict) or level > LAST_LEVEL:
        return
    properties = properties_of(schema)
    for name in sorted(properties, key=_javascript_order):
        member = properties[name] if isinstance(properties[name], dict) else {}
        path, place = prefix + name, (*pointer, "properties", name)
        yield Argument(path, member, description_of(member), place)
        if member.get("type") == "object" or "properties" in member:
            yield from _visit(member, f"{path}.", place, level + 1)
        if member.get("type") == "array":
            yield from _visit(member.get("items"), f"{path}[].", (*place, "items"), level + 1)
    for key, index, branch in branches_of(schema):
        yield from _visit(branch, prefix, (*pointer, key, index), level + 1)


def _javascript_order(name: str) -> int:
    """Names that are array indexes come first, ascending; the others keep their order."""
    if name.isdigit() and name.isascii() and len(name) <= 10 and name == str(int(name)):
        return min(int(name), _ARRAY_INDEX_LIMIT)
    return _ARRAY_INDEX_LIMIT
