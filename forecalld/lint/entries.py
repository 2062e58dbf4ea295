"""Reads API operations, search results and the like as if they were tools."""

import re
from collections import Counter
from typing import Any

from forecalld.json_values import Json
from forecalld.lint.refusals import InputError

NAME_KEYS = ("name", "operationId", "id", "title", "path")
DESCRIPTION_KEYS = ("description", "summary", "text", "snippet")
SCHEMA_KEYS = ("inputSchema", "parameters", "params")


def is_entry(item: object) -> bool:
    """Whether its name or its description stands under a key that no tool uses."""
    if not isinstance(item, dict):
        return False
    if not _first_text(item, NAME_KEYS[:1]) and _first_text(item, NAME_KEYS):
        return True
    described = isinstance(item.get("description"), str)
    return not described and bool(_first_text(item, DESCRIPTION_KEYS))


def as_tools(items: list[Any]) -> list[Json]:
    tools = [_as_tool(f"entries[{index}]", item) for index, item in enumerate(items)]
    seen: Counter[str] = Counter()
    for tool in tools:
        slug = tool["name"]
        seen[slug] += 1
        if seen[slug] > 1:
            tool["name"] = f"{slug}_{seen[slug]}"
    return tools


def schema_key(item: Json) -> str | None:
    return next((key for key in SCHEMA_KEYS if isinstance(item.get(key), (dict, list))), None)


def text_key(item: Json, keys: tuple[str, ...]) -> str | None:
    return next((key for key in keys if isinstance(item.get(key), str) and item[key]), None)


def _first_text(item: Json, keys: tuple[str, ...]) -> str:
    key = text_key(item, keys)
    return item[key] if key else ""


def _as_tool(path: str, item: object) -> Json:
    if not isinstance(item, dict):
        raise InputError("invalid_tool", path=path, expected="object")
    name = _first_text(item, NAME_KEYS)
    if not name:
        raise InputError("invalid_tool", path=f"{path}.name", expected="non-empty string")
    if name == item.get("path") and (method := _first_text(item, ("method",))):
        name = f"{method.upper()} {name}"
    tool: Json = {"name": re.sub(r"[^A-Za-z0-9_.-]+", "_", name).strip("_") or "entry"}
    if name != tool["name"]:
        tool["title"] = name
    if description := _first_text(item, DESCRIPTION_KEYS):
        tool["description"] = description
    if key := schema_key(item):
        tool["inputSchema"] = item[key] if isinstance(item[key], dict) else _as_schema(item[key])
    return tool


def _as_schema(parameters: list[Any]) -> Json:
    named = [each for each in parameters if isinstance(each, dict) and text_key(each, ("name",))]
    schema = {"type": "object", "properties": {each["name"]: _as_property(each) for each in named}}
    required = [each["name"] for each in named if each.get("required") is True]
    return {**schema, "required": required} if required else schema


def _as_property(parameter: Json) -> Json:
    schema = parameter.get("schema")
    copy = dict(schema) if isinstance(schema, dict) else {}
    if isinstance(parameter.get("description"), str):
        copy["description"] = parameter["description"]
    return copy
