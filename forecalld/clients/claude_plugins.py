"""The servers that Claude Code's plugins bring."""

import os
import re
from collections.abc import Sequence
from pathlib import Path

from forecalld.clients.plugin import Plugin, entries_in, with_values, without_files
from forecalld.files import json_in
from forecalld.json_values import Json, items_of, table, text_of


def register_file(claude_folder: Path) -> Path:
    return claude_folder / "plugins" / "installed_plugins.json"


def plugins(claude_folder: Path, settings: Sequence[Json], project: str) -> list[Plugin]:
    """Their aliases are Claude Code's, `plugin:PLUGIN:SERVER`. Later settings win."""
    enabled = {name: on for one in settings for name, on in table(one, "enabledPlugins").items()}
    installed = table(json_in(register_file(claude_folder)), "plugins")
    found = []
    for name in {**installed, **enabled}:
        is_on = enabled.get(name) is True
        # The register's first version has one copy of each plugin, and not a list.
        root = _root(items_of(installed, name) or [installed.get(name)], project)
        if not (os.path.isabs(root) and os.path.isdir(root)):
            found.append(without_files(name, is_on))
            continue
        manifest = Path(root, ".claude-plugin", "plugin.json")
        entries, unread = entries_in(Path(root), manifest)
        data = claude_folder / "plugins" / "data" / re.sub(r"[^\w-]", "-", name)
        folders = {"CLAUDE_PLUGIN_ROOT": root, "CLAUDE_PLUGIN_DATA": str(data)}
        values = folders | _options(name, manifest, settings)
        named = {
            f"plugin:{name.partition('@')[0]}:{alias}": with_values(
                {**table(entry), "env": folders | table(entry, "env")}, values
            )
            for alias, entry in entries.items()
        }
        found.append(Plugin(name, is_on, named, unread))
    return found


def _root(copies: list[object], project: str) -> str:
    """The copy that was installed for this project, or else the user's, or else any."""

    def fit(copy: object) -> tuple[bool, bool]:
        owner = text_of(copy, "projectPath")
        return bool(owner) and Path(project).is_relative_to(owner), not owner

    return text_of(max(copies, key=fit), "installPath")


def _options(name: str, manifest: Path, settings: Sequence[Json]) -> dict[str, str]:
    """What the user set for the plugin. Its secrets are in the system's keychain instead."""
    declared = table(json_in(manifest), "userConfig")
    options = {key: table(about).get("default") for key, about in declared.items()}
    for one in settings:
        options |= table(one, "pluginConfigs", name, "options")
    return {
        f"user_config.{key}": str(value).lower() if isinstance(value, bool) else str(value)
        for key, value in options.items()
        if isinstance(value, str | int | float)
    }
