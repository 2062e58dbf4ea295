"""Finds the names and schemas that `targets` lists."""

import re
from collections import Counter
from collections.abc import Iterator
from graphlib import CycleError, TopologicalSorter
from itertools import islice
from typing import Any

from forecalld.json_values import Json, table, text_of
from forecalld.lint.advice.targets import FULL_NAMES, REFUSALS
from forecalld.lint.arguments import BRANCH_KEYS, branches_of, properties_of, required_of
from forecalld.lint.reading import Pointer
from forecalld.lint.shapes import JSON_TYPES, resolve
from forecalld.lint.subschemas import all_schemas, subschemas

# Of each cause, so that one cannot hide another.
MAX_REFUSALS_A_TOOL = 10
_SHORTEST_ALIAS = "a"
_PORTABLE_NAME = re.compile(r"[A-Za-z0-9_-]+")
_PORTABLE_ARGUMENT = re.compile(r"[A-Za-z0-9_.-]{1,64}")
# An escape or a character class, in which a bracket means nothing, or the opening of a group.
_PATTERN_PIECE = re.compile(r"\\.|\[(?:\\.|[^\]\\])*\]?|\(\?(?:<[=!]|.)", re.DOTALL)
_LOOKAROUNDS = frozenset(("(?=", "(?!", "(?<=", "(?<!"))
_FOREIGN_PIECES = frozenset(("(?P", "(?>", "(?#", "(?i", "(?s", r"\A", r"\Z", r"\z", r"\p"))
_COMBINING = ("$ref", *BRANCH_KEYS)
# The keywords at which the meta-schema finds the same fault as a row.
_KEYWORDS = {
    "unknown_type": ("type",),
    "required_type": ("required",),
    "properties_type": ("properties",),
    "tuple_items": ("items",),
    "exclusive_flag": ("exclusiveMinimum", "exclusiveMaximum"),
}
Found = Iterator[tuple[Pointer, Json]]
_Causes = Iterator[tuple[Pointer, str]]


def likely_alias(document: object) -> str:
    """What users call the server in their clients, which put that in front of each tool's name."""
    # Nobody types all of "Shop MCP Server" or "@acme/shop".
    words = text_of(table(document, "server"), "name").rpartition("/")[2].split()
    return text_of(document, "alias") or (words[0] if words else _SHORTEST_ALIAS)


def check_accepted(tool: Json, alias: str = _SHORTEST_ALIAS, *, thorough: bool = False) -> Found:
    yield from _name_refusals(tool["name"], alias)
    causes = [*_causes(tool), *(_recursion(table(tool, "inputSchema")) if thorough else ())]
    yield from ((pointer, _finding(pointer, cause)) for pointer, cause in _first_few(causes))
    if thorough:
        yield from _invalid(tool, causes)


def _first_few(causes: list[tuple[Pointer, str]]) -> _Causes:
    counts: Counter[str] = Counter()
    for pointer, cause in causes:
        counts[cause] += 1
        if counts[cause] <= MAX_REFUSALS_A_TOOL:
            yield pointer, cause


def _finding(pointer: Pointer, cause: str) -> Json:
    at = ".".join(map(str, pointer))
    return {"code": "refused_schema", "cause": cause, "at": at, **REFUSALS[cause].as_keys()}


def _invalid(tool: Json, known: list[tuple[Pointer, str]]) -> Found:
    """What the meta-schema refuses, unless a row of the table has said it better."""
    from forecalld.lint.advice.meta_schema import faults

    said = {(*pointer, keyword) for pointer, cause in known for keyword in _KEYWORDS.get(cause, ())}
    for key, cause in (("inputSchema", "invalid_schema"), ("outputSchema", "invalid_output")):
        found = faults(table(tool, key), also_as_2020=key == "inputSchema")
        fresh = (fault for fault in found if (key, *fault.pointer) not in said)
        for fault in islice(fresh, MAX_REFUSALS_A_TOOL):
            pointer = (key, *fault.pointer)
            yield pointer, {**_finding(pointer, cause), "detail": fault.message}


def _name_refusals(name: str, alias: str) -> Found:
    if not _PORTABLE_NAME.fullmatch(name):
        keys = REFUSALS["name_characters"].as_keys()
        yield ("name",), {"code": "refused_name", "cause": "name_characters", **keys}
    room = {
        target: max(0, limit - len(form.format(alias=alias, name="")))
        for target, (form, limit) in FULL_NAMES.items()
    }
    if refusing := [target for target in room if len(name) > room[target]]:
        keys = REFUSALS["name_length"].as_keys(refusing) | {
            "alias": alias,
            "room": min(room.values()),
        }
        yield ("name",), {"code": "refused_name", "cause": "name_length", **keys}


def _causes(tool: Json) -> _Causes:
    if "outputSchema" in tool and tool["outputSchema"].get("type") != "object":
        yield ("outputSchema",), "output_type"
    if "inputSchema" not in tool:
        yield ("inputSchema",), "missing"
        return
    root = tool["inputSchema"]
    found = list(_root_causes(root))
    for pointer, schema in all_schemas(root):
        found += ((pointer, cause) for cause in _keyword_causes(schema, root))
        found += ((pointer + step, "not_a_schema") for step in _non_objects(schema))
    yield from ((("inputSchema", *pointer), cause) for pointer, cause in found)


def _root_causes(root: Json) -> _Causes:
    unions = [key for key in BRANCH_KEYS if key in root]
    if root.get("type") != "object":
        yield (), "root_type"
    elif "properties" not in root and not unions:
        yield (), "no_properties"
    yield from (((key,), "root_union") for key in unions)
    yield from (((key,), "root_condition") for key in ("not", "enum") if key in root)
    for name in properties_of(root):
        if not _PORTABLE_ARGUMENT.fullmatch(name):
            yield ("properties", name), "argument_name"


def _non_objects(schema: Json) -> Iterator[Pointer]:
    for name, member in properties_of(schema).items():
        if not isinstance(member, dict):
            yield "properties", name
    yield from (
        (key, at) for key, at, branch in branches_of(schema) if not isinstance(branch, dict)
    )


def _keyword_causes(schema: Json, root: Json) -> Iterator[str]:
    declared = schema.get("type", [])
    types = declared if isinstance(declared, list) else [declared]
    if not all(isinstance(name, str) and name in JSON_TYPES for name in types):
        yield "unknown_type"
    if isinstance(schema.get("items"), list):
        yield "tuple_items"
    if "array" in types and "items" not in schema:
        yield "no_items"
    if any(isinstance(schema.get(key), bool) for key in ("exclusiveMinimum", "exclusiveMaximum")):
        yield "exclusive_flag"
    yield from _member_causes(schema)
    if isinstance(schema.get("enum"), list):
        yield from _enum_causes(schema["enum"])
    if "pattern" in schema or "patternProperties" in schema:
        yield from _pattern_causes([schema.get("pattern"), *table(schema, "patternProperties")])
    if "$dynamicRef" in schema:
        yield "dynamic_ref"
    if "$ref" in schema:
        yield from _reference_causes(schema["$ref"], root)


def _member_causes(schema: Json) -> Iterator[str]:
    if not isinstance(schema.get("required", []), list):
        yield "required_type"
    if not isinstance(schema.get("properties", {}), dict):
        yield "properties_type"
    # A branch may require what its parent declares, and then has no type of its own.
    stands_alone = schema.get("type") == "object" and schema.keys().isdisjoint(_COMBINING)
    if stands_alone and not required_of(schema) <= properties_of(schema).keys():
        yield "required_unknown"


def _enum_causes(values: list[Any]) -> Iterator[str]:
    if not values:
        yield "empty_enum"
    if "" in values:
        yield "empty_value"
    if not all(isinstance(value, str) for value in values):
        yield "enum_type"


def _pattern_causes(patterns: list[object]) -> Iterator[str]:
    texts = (pattern for pattern in patterns if isinstance(pattern, str))
    pieces = {piece for text in texts for piece in _PATTERN_PIECE.findall(text)}
    if pieces & _LOOKAROUNDS:
        yield "lookaround"
    if pieces & _FOREIGN_PIECES:
        yield "foreign_pattern"


def _reference_causes(reference: object, root: Json) -> Iterator[str]:
    if not isinstance(reference, str) or not reference.startswith("#"):
        yield "remote_ref"
    elif reference.startswith("#/") and resolve(root, reference) is None:
        yield "dangling_ref"


def _recursion(root: Json) -> _Causes:
    """One reference that leads back to itself, if there is any."""
    schemas = list(all_schemas(root))
    references = {id(one): at for at, one in schemas if isinstance(one.get("$ref"), str)}
    if not references:
        return
    leads_to = {}
    for _, schema in schemas:
        inside = [
            one for step, one in subschemas(schema) if step[0] not in ("$defs", "definitions")
        ]
        target = [resolve(root, schema["$ref"])] if id(schema) in references else []
        leads_to[id(schema)] = list(map(id, inside + target))
    try:
        TopologicalSorter(leads_to).prepare()
    except CycleError as error:
        pointer = next(references[one] for one in error.args[1] if one in references)
        yield ("inputSchema", *pointer), "recursive_ref"
