"""The servers that Claude Code's enabled plugins bring."""

import json
from collections.abc import Sequence
from pathlib import Path

from forecalld.files import json_in
from forecalld.json_values import Json, items_of, table, text_of

ROOT_VARIABLE = "${CLAUDE_PLUGIN_ROOT}"


def register_file(claude_folder: Path) -> Path:
    return claude_folder / "plugins" / "installed_plugins.json"


def plugin_entries(claude_folder: Path, settings: Sequence[Json]) -> Json:
    """By the name that Claude Code gives them, `plugin:PLUGIN:SERVER`. Later settings win."""
    enabled = {name: on for one in settings for name, on in table(one, "enabledPlugins").items()}
    installed = table(json_in(register_file(claude_folder)), "plugins")
    entries = {}
    for plugin in (name for name, on in enabled.items() if on is True):
        for copy in items_of(installed, plugin):
            root = text_of(copy, "installPath")
            for name, entry in _entries_in(root).items():
                entries[f"plugin:{plugin.partition('@')[0]}:{name}"] = entry
    return entries


def _entries_in(root: str) -> Json:
    if not Path(root).is_absolute():
        return {}
    listed = table(json_in(Path(root, ".mcp.json")))
    manifest = json_in(Path(root, ".claude-plugin", "plugin.json"))
    # A plugin's `.mcp.json` may leave out the `mcpServers` around its entries.
    entries = (table(listed, "mcpServers") or listed) | table(manifest, "mcpServers")
    return table(json.loads(json.dumps(entries).replace(ROOT_VARIABLE, json.dumps(root)[1:-1])))
