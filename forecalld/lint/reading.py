"""Finds the tools in any of the four input shapes, and checks their fields."""

import os
import sys
from typing import Any, NamedTuple

from forecalld.errors import reason
from forecalld.json_values import Json
from forecalld.lint import decoding, entries
from forecalld.lint.refusals import InputError

# The keys and indexes that lead to a value.
Pointer = tuple[str | int, ...]

MAX_BYTES = 1_048_576
MAX_TOOLS = 200
STANDARD_INPUT = "-"
_ENTRY_LISTS = ("entries", "results", "items", "endpoints")
_FIELDS: dict[str, type] = {
    "title": str,
    "description": str,
    "inputSchema": dict,
    "outputSchema": dict,
    "annotations": dict,
}
SNAKE_FIELDS = {"input_schema": "inputSchema", "output_schema": "outputSchema"}
_SNAKE_HINTS = {
    "read_only_hint": "readOnlyHint",
    "destructive_hint": "destructiveHint",
    "idempotent_hint": "idempotentHint",
    "open_world_hint": "openWorldHint",
}
_ANNOTATIONS = {"title": str, **dict.fromkeys(_SNAKE_HINTS.values(), bool)}
_TYPE_NAMES = {str: "string", dict: "object", bool: "boolean"}


class ToolList(NamedTuple):
    # Each has a name. Null and unknown fields, and unknown annotations, are gone.
    tools: list[Json]
    is_dump: bool = False
    instructions: str = ""
    are_entries: bool = False
    # The input as it was, and where its array of tools lies.
    text: str = ""
    document: Any = None
    root: Pointer = ()


def read_file(
    path: str | os.PathLike[str], max_bytes: int = MAX_BYTES, max_tools: int = MAX_TOOLS
) -> ToolList:
    """Reads standard input for `-`."""
    return read_tool_list(read_bytes(path, max_bytes), max_bytes, max_tools)


def read_bytes(path: str | os.PathLike[str], max_bytes: int = MAX_BYTES) -> bytes:
    """Stops reading once the input is surely over the limit."""
    if path == STANDARD_INPUT and sys.stdin is None:
        return b""
    try:
        source = sys.stdin.fileno() if path == STANDARD_INPUT else path
        with open(source, "rb", closefd=path != STANDARD_INPUT) as file:
            data = bytearray()
            enough = decoding.most_bytes_needed(max_bytes)
            while len(data) < enough and (chunk := file.read(MAX_BYTES)):
                data += chunk
            return bytes(data)
    except (FileNotFoundError, NotADirectoryError):
        raise InputError("not_found", file=os.fspath(path)) from None
    except OSError as error:
        raise InputError("unreadable", file=os.fspath(path), reason=reason(error)) from None


def read_tool_list(data: bytes, max_bytes: int = MAX_BYTES, max_tools: int = MAX_TOOLS) -> ToolList:
    """Raises InputError, a ForecallError, for whatever cannot be linted."""
    text = decoding.decode(data, max_bytes)
    return from_document(decoding.parse(text), max_tools)._replace(text=text)


def from_document(document: Any, max_tools: int = MAX_TOOLS) -> ToolList:
    root, items = _find_list(document)
    if len(items) > max_tools:
        raise InputError("too_many_tools", count=len(items), limit=max_tools)
    is_dump = root == ("tools",) and (
        isinstance(document.get("server"), dict) or "instructions" in document
    )
    named_as_entries = len(root) == 1 and root[0] in _ENTRY_LISTS
    if named_as_entries or (not is_dump and any(map(entries.is_entry, items))):
        return ToolList(entries.as_tools(items), are_entries=True, document=document, root=root)
    if keys := [key for index, item in enumerate(items) for key in _snake_keys(index, item)]:
        raise InputError("snake_case_keys", keys=keys)
    tools = [_tool(f"tools[{index}]", item) for index, item in enumerate(items)]
    said = document.get("instructions") if is_dump else None
    instructions = said if isinstance(said, str) else ""
    return ToolList(tools, is_dump, instructions, document=document, root=root)


def _find_list(document: Any) -> tuple[Pointer, list[Any]]:
    for root in ((), ("tools",), ("result", "tools"), *((key,) for key in _ENTRY_LISTS)):
        value = document
        for key in root:
            value = value.get(key) if isinstance(value, dict) else None
        if isinstance(value, list):
            return root, value
    raise InputError("unrecognized_shape")


def _snake_keys(index: int, item: object) -> list[Json]:
    if not isinstance(item, dict):
        return []
    places = (("", item, SNAKE_FIELDS), (".annotations", item.get("annotations"), _SNAKE_HINTS))
    return [
        {"path": f"tools[{index}]{place}.{key}", "key": key, "expected": expected}
        for place, holder, spellings in places
        if isinstance(holder, dict)
        for key, expected in spellings.items()
        if holder.get(key) is not None
    ]


def _tool(path: str, item: object) -> Json:
    if not isinstance(item, dict):
        raise InputError("invalid_tool", path=path, expected="object")
    if not isinstance(item.get("name"), str) or not item["name"]:
        raise InputError("invalid_tool", path=f"{path}.name", expected="non-empty string")
    tool = {"name": item["name"], **_known_fields(path, item, _FIELDS)}
    if "annotations" in tool:
        tool["annotations"] = _known_fields(
            f"{path}.annotations", item["annotations"], _ANNOTATIONS
        )
    return tool


def _known_fields(path: str, item: Json, types: dict[str, type]) -> Json:
    fields = {key: item[key] for key in types if item.get(key) is not None}
    for key, value in fields.items():
        if not isinstance(value, types[key]):
            raise InputError("invalid_tool", path=f"{path}.{key}", expected=_TYPE_NAMES[types[key]])
    return fields
