"""A plugin that brings servers, and the layout that Claude Code's and Codex's plugins share."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

from forecalld.files import json_in
from forecalld.json_values import Json, table


class Plugin(NamedTuple):
    name: str
    is_on: bool
    # By the alias that its client gives each server.
    entries: Json
    # What of it could not be read, each as the end of a sentence about the plugin.
    unread: tuple[str, ...] = ()


def without_files(name: str, is_on: bool) -> Plugin:
    return Plugin(name, is_on, {}, ("is enabled, but its files were not found",))


def entries_in(root: Path, manifest: Path) -> tuple[Json, tuple[str, ...]]:
    """Those of `.mcp.json` and of the manifest, which may hold them or name their files."""
    declared = table(json_in(manifest)).get("mcpServers", [])
    sources = [".mcp.json"] if os.path.exists(root / ".mcp.json") else []
    sources += declared if isinstance(declared, list) else [declared]
    entries: Json = {}
    unread = []
    for source in sources:
        listed = json_in(root / source) if isinstance(source, str) else source
        if not isinstance(listed, dict):
            unread.append(f"has servers in {source}, which cannot be read as JSON")
        # Such a file may leave out the `mcpServers` around its entries.
        entries |= table(table(listed).get("mcpServers", listed))
    return entries, tuple(unread)


def with_values(value: object, values: Mapping[str, str], level: int = 0) -> object:
    """An entry with `${NAME}` replaced for each of those names, in its lists and tables too."""
    if isinstance(value, str):
        for name, replacement in values.items():
            value = value.replace(f"${{{name}}}", replacement)
    elif isinstance(value, list) and level < 2:
        return [with_values(item, values, level + 1) for item in value]
    elif isinstance(value, dict) and level < 2:
        return {key: with_values(item, values, level + 1) for key, item in value.items()}
    return value
