"""The servers that Codex's plugins and Gemini CLI's extensions bring."""

import os
import re
from pathlib import Path

from forecalld.clients.launch import read_env_file
from forecalld.clients.plugin import Plugin, entries_in, with_values, without_files
from forecalld.files import json_in
from forecalld.json_values import Json, items_of, table, text_of


def in_codex(folder: Path, config: Json) -> list[Plugin]:
    return [
        _codex_plugin(folder, name, table(about))
        for name, about in table(config, "plugins").items()
    ]


def _codex_plugin(folder: Path, name: str, about: Json) -> Plugin:
    is_on = about.get("enabled") is not False
    plugin, _, market = name.partition("@")
    versions = (folder / "plugins" / "cache" / market / plugin).glob("*/")
    root = max(versions, key=_version_numbers, default=None)
    if root is None:
        return without_files(name, is_on)
    own, claudes = (root / place / "plugin.json" for place in (".codex-plugin", ".claude-plugin"))
    entries, unread = entries_in(root, own if os.path.exists(own) else claudes)
    for alias, entry in entries.items():
        cwd = text_of(entry, "cwd")
        # The user's config can switch off a single server of a plugin.
        entries[alias] = table(entry) | table(about, "mcp_servers", alias)
        entries[alias]["cwd"] = cwd and str(root / cwd)
    return Plugin(name, is_on, entries, unread)


def _version_numbers(folder: Path) -> list[int]:
    return [int(digits) for digits in re.findall("[0-9]+", folder.name)]


def in_gemini(folder: Path, project: str) -> list[Plugin]:
    rules = table(json_in(folder / "extensions" / "extension-enablement.json"))
    roots = sorted((folder / "extensions").glob("*/"))
    return [_extension(root, rules, Path(project) if project else Path.home()) for root in roots]


def _extension(root: Path, rules: Json, place: Path) -> Plugin:
    installed = json_in(root / ".gemini-extension-install.json")
    source = Path(text_of(installed, "source")) if text_of(installed, "type") == "link" else root
    manifest = table(json_in(source / "gemini-extension.json"))
    name = text_of(manifest, "name") or root.name
    settings = read_env_file(root / ".env") or {}
    values = settings | {"extensionPath": str(source)}
    entries = {
        alias: with_values({**table(entry), "env": settings | table(entry, "env")}, values)
        for alias, entry in table(manifest, "mcpServers").items()
    }
    unread = () if manifest else ("has no gemini-extension.json that can be read",)
    return Plugin(name, _is_enabled(items_of(rules.get(name), "overrides"), place), entries, unread)


def _is_enabled(rules: list[object], place: Path) -> bool:
    """The last rule that fits decides. `!` switches off, and `*` takes in the folders below."""
    for rule in reversed([rule for rule in rules if isinstance(rule, str)]):
        folder = Path(rule.removeprefix("!").removesuffix("*"))
        if place == folder or (rule.endswith("*") and place.is_relative_to(folder)):
            return not rule.startswith("!")
    return True
