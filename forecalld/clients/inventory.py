"""Every server of the user's clients, ready to start, and a note on each that is left out."""

import os
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from forecalld import paths
from forecalld.clients import claude_plugins, other_plugins, servers, switches
from forecalld.clients.documents import read_document
from forecalld.clients.launch import launchable, read_env_file
from forecalld.clients.locations import Location, locate_all
from forecalld.clients.plugin import Plugin
from forecalld.clients.servers import Server
from forecalld.errors import ForecallError
from forecalld.json_values import Json, table

# Other places where a client keeps servers, as patterns below the folder of its file of servers.
_UNREAD_PLACES = {
    "claude-desktop": {"Claude Extensions/*/manifest.json": "an extension"},
    "copilot": {"installed-plugins/*/*/.mcp.json": "a plugin"},
    "cursor": {
        "plugins/local/*/*mcp.json": "a plugin",
        "plugins/cache/*/*/*/*mcp.json": "a plugin",
    },
    "qwen": {"extensions/*/*-extension.json": "an extension"},
    "vscode": {"profiles/*/mcp.json": "another profile"},
}


@dataclass
class Inventory:
    # Those that only their client can start are among them, with an obstacle and a note.
    servers: list[Server] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    # For the files that could not be read. One client's broken file hides no other client.
    errors: list[ForecallError] = field(default_factory=list)

    def leave_out(self, what: str, location: Location, why: str) -> None:
        self.notes.append(f"left out {what} ({location.client.title}): {why}")


def take_inventory(project: str = "") -> Inventory:
    inventory = Inventory()
    for location in locate_all():
        try:
            document = read_document(location.servers)
            _add_servers(inventory, location, document, project)
            _note_unread(inventory, location, document, project)
        except ForecallError as error:
            inventory.errors.append(error)
    return inventory


def _add_servers(inventory: Inventory, location: Location, document: Json, project: str) -> None:
    client = location.client
    is_off = servers.switches_of(client.name, location.servers, document, project)
    inherited = _inherited(location, project)
    entries = _plugin_entries(inventory, location, document, project)
    entries |= servers.configured_entries(client.name, document, project)
    for alias, entry in entries.items():
        if is_off(alias) or servers.is_disabled(entry):
            inventory.leave_out(alias, location, "it is switched off or refused there")
            continue
        server = launchable(client, alias, table(entry), project, inherited, inventory.notes.append)
        if server is None:
            inventory.leave_out(alias, location, "its entry has neither a command nor a URL")
            continue
        if server.obstacle:
            inventory.leave_out(alias, location, server.obstacle)
        inventory.servers.append(server)


def _plugin_entries(inventory: Inventory, location: Location, document: Json, project: str) -> Json:
    entries: Json = {}
    for plugin in _plugins(location, document, project):
        if plugin.is_on:
            entries |= plugin.entries
            for problem in plugin.unread:
                inventory.leave_out(f"the plugin {plugin.name}", location, f"it {problem}")
        else:
            for alias in plugin.entries:
                inventory.leave_out(alias, location, f"its plugin {plugin.name} is not enabled")
    return entries


def _plugins(location: Location, document: Json, project: str) -> list[Plugin]:
    file = location.servers
    match location.client.name:
        case "claude-code":
            settings = servers.claude_settings(file, project)
            return claude_plugins.plugins(switches.claude_folder(file), settings, project)
        case "codex":
            return other_plugins.in_codex(file.parent, document)
        case "gemini":
            return other_plugins.in_gemini(file.parent, project)
    return []


def _inherited(location: Location, project: str) -> dict[str, str]:
    """The variables that a client adds to its own environment as it starts."""
    if location.client.name == "claude-code":
        settings = servers.claude_settings(location.servers, project)
        return {name: str(value) for one in settings for name, value in table(one, "env").items()}
    if location.client.name == "gemini" and location.found:
        folders = [Path(project), *Path(project).parents] if project else []
        folders.append(location.servers.parent.parent)
        files = (folder / name for folder in folders for name in (".gemini/.env", ".env"))
        # Only the first counts, and the shell wins. A `.env` may also be a virtual environment.
        for file in filter(os.path.isfile, files):
            values = read_env_file(file) or {}
            return {name: value for name, value in values.items() if name not in os.environ}
    return {}


def _note_unread(inventory: Inventory, location: Location, document: Json, project: str) -> None:
    client = location.client
    for pattern, what in _UNREAD_PLACES.get(client.name, {}).items():
        for file in sorted(location.servers.parent.glob(pattern)):
            inventory.leave_out(paths.shown(file), location, f"it belongs to {what}")
    if client.name == "claude-code":
        for file in filter(
            os.path.exists, (Path(f, "managed-mcp.json") for f in client.managed_folders)
        ):
            inventory.leave_out(str(file), location, "it belongs to an administrator")
    taken = servers.configured_entries(client.name, document, project)
    for folder, aliases in _servers_of_projects(location, document, project).items():
        if others := [alias for alias in aliases if alias not in taken]:
            why = f"`--project {paths.shown(folder)}` adds that project's servers"
            inventory.leave_out(", ".join(others), location, why)


def _servers_of_projects(location: Location, document: Json, project: str) -> dict[str, Json]:
    """Those that the user's own file has for each project, and those of the working folder."""
    key = location.client.servers_key
    found = {folder: table(about, key) for folder, about in table(document, "projects").items()}
    if not project:
        # It was not asked for, so a broken file in it is no error.
        with suppress(ForecallError, OSError):
            here = os.getcwd()
            found[here] = servers.configured_entries(location.client.name, document, here)
    return found
