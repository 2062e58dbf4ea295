"""The MCP servers in a client's config, in one shape, and the KB that our own entry names."""

import os
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal

from forecalld.clients import claude_plugins, switches
from forecalld.clients.catalog import CLIENTS, OUR_ALIAS, Client
from forecalld.clients.documents import read_document
from forecalld.clients.large_json import top_level_object
from forecalld.clients.locations import locate, locate_all
from forecalld.clients.project import checkout_of, project_of
from forecalld.clients.variables import PLACEHOLDER, Variables
from forecalld.clients.wrapped import original, unwrap
from forecalld.errors import ForecallError
from forecalld.files import json_in
from forecalld.json_values import Json, table
from forecalld.net.addresses import HOSTED_MCP_URL, KEY_VARIABLE, URL_VARIABLE

# What the npm package's `mcp-remote` entry kept its header in.
OLD_HEADER_VARIABLE = "FORECALL_AUTH"


@dataclass(frozen=True)
class Server:
    client: str
    alias: str
    command: tuple[str, ...] = field(default=(), repr=False)
    env: Mapping[str, str] = field(default_factory=dict, repr=False)
    cwd: str = ""
    url: str = field(default="", repr=False)
    headers: Mapping[str, str] = field(default_factory=dict, repr=False)
    transport: Literal["stdio", "http", "sse"] = "stdio"
    # Its entry has `forecall wrap` in front of `command`.
    wrapped: bool = False
    # Variables that its client's own settings give to every server.
    inherited: Mapping[str, str] = field(default_factory=dict, repr=False)
    # Why only its client can start it, where that is so.
    obstacle: str = ""


@dataclass(frozen=True)
class KbAccess:
    url: str
    key: str = field(repr=False)


def read_servers(client: str, file: Path | str, project: str = "") -> list[Server]:
    """The servers of that file and of the project, without those that the user switched off."""
    document = read_document(Path(file))
    is_off = switches_of(client, Path(file), document, project)
    found = configured_servers(client, Path(file), document, project)
    return [server for server in found if not is_off(server.alias)]


def configured_servers(client: str, file: Path, document: Json, project: str) -> list[Server]:
    """Given what the file holds: its servers, its plugins' and the project's, whose entries win."""
    entries = _plugin_entries(file, project) if client == "claude-code" else {}
    entries |= configured_entries(client, document, project)
    servers = (server_from(client, alias, entry, project) for alias, entry in entries.items())
    return [server for server in servers if server]


def configured_entries(client: str, document: Json, project: str) -> Json:
    """By alias, as they are written, without those of plugins."""
    key = _row_of(client).servers_key
    entries = dict(table(document, key))
    for folder in _project_folders(project):
        for project_file in _project_files(client, folder):
            entries |= table(read_document(project_file), key)
        # Claude Code keeps a project's private servers in the user's file.
        entries |= table(document, "projects", str(folder), key)
    return entries


def server_part(client: str, document: Json) -> Json:
    """As little of a file as `configured_servers` needs."""
    key = _row_of(client).servers_key
    projects = table(document, "projects").items()
    private = {folder: {key: own} for folder, about in projects if (own := table(about, key))}
    return {key: table(document, key), "projects": private}


def server_files(client: str, file: Path | str, project: str = "") -> list[Path]:
    """The files that say which servers there are, whether or not they exist. `file` is first."""
    folders = _project_folders(project)
    files = [Path(file), *(own for folder in folders for own in _project_files(client, folder))]
    if client == "claude-code":
        # Installing or updating a plugin changes the first, and enabling one the second.
        home = switches.claude_folder(Path(file))
        files += [claude_plugins.register_file(home), home / "settings.json"]
    return files


def claude_settings(file: Path, project: str) -> list[Json]:
    """The weakest first."""
    files = switches.claude_settings_files(file, _project_folders(project))
    return [table(json_in(one)) for one in files]


def _plugin_entries(file: Path, project: str) -> Json:
    found = claude_plugins.plugins(
        switches.claude_folder(file), claude_settings(file, project), project
    )
    return {alias: entry for one in found if one.is_on for alias, entry in one.entries.items()}


def switches_of(client: str, file: Path, document: Json, project: str) -> switches.IsOff:
    folders = _project_folders(project)
    shared = [read_document(own) for folder in folders for own in _project_files(client, folder)]
    if client == "claude-code":
        aliases = [alias for one in shared for alias in table(one, "mcpServers")]
        # What the user refused in a repository holds in its worktrees too.
        places = [*folders, Path(project_of(project))] if folders else []
        # Claude Code files a project under its real path.
        places += [Path(os.path.realpath(place)) for place in places]
        return switches.in_claude_code(file, document, places, aliases)
    if client in ("gemini", "qwen"):
        return switches.in_gemini(file, [document, *shared], globs=client == "qwen")
    if client == "copilot":
        is_off, refused = switches.in_copilot(file), _refused_in_claude_code(project)
        return lambda alias: is_off(alias) or alias in refused
    return lambda _alias: False


def _refused_in_claude_code(project: str) -> set[str]:
    """Copilot CLI reads the same `.mcp.json`. A refusal to run its command holds for both."""
    aliases = set(configured_entries("claude-code", {}, project))
    if not aliases:
        return set()
    file = locate("claude-code").servers
    return set(filter(switches_of("claude-code", file, read_document(file), project), aliases))


def all_servers(
    project: str = "", on_error: Callable[[ForecallError], None] | None = None
) -> list[Server]:
    """Every client's servers, ours included. With `on_error`, a broken file hides no other."""
    servers = []
    for location in locate_all():
        try:
            servers += read_servers(location.client.name, location.servers, project)
        except ForecallError as error:
            if on_error is None:
                raise
            on_error(error)
    return servers


def kb_access(client: str, file: Path | str) -> KbAccess | None:
    """None when our entry is missing, local, or without a key."""
    return access_from(client, _our_entry(client, file))


def kb_address(client: str, file: Path | str) -> str | None:
    """The KB that our entry names: "" for the local one, and None if there is no entry."""
    server = server_from(client, OUR_ALIAS, _our_entry(client, file))
    if server is None:
        return None
    return "" if "--local" in server.command else _as_written(server).url


def access_from(client: str, entry: object) -> KbAccess | None:
    server = server_from(client, OUR_ALIAS, entry)
    if server is None or "--local" in server.command:
        return None
    written = _as_written(server)
    key = written.key.strip()
    return KbAccess(written.url, key) if key and not PLACEHOLDER.match(written.key) else None


def _our_entry(client: str, file: Path | str) -> object:
    """The daemon asks for it while a hook waits, whenever the file has changed."""
    key = _row_of(client).servers_key
    entries = top_level_object(Path(file), key) if client == "claude-code" else None
    if entries is None:
        entries = table(read_document(Path(file)), key)
    return table(entries, OUR_ALIAS)


def _as_written(server: Server) -> KbAccess:
    """The key may be empty, or a variable that is not set."""
    if server.url:
        headers = {name.lower(): value for name, value in server.headers.items()}
        return KbAccess(server.url, _bearer(headers.get("authorization", "")))
    given = (word for word in server.command if word.startswith(("http://", "https://")))
    url = server.env.get(URL_VARIABLE) or next(given, HOSTED_MCP_URL)
    key = server.env.get(KEY_VARIABLE) or _bearer(server.env.get(OLD_HEADER_VARIABLE, ""))
    return KbAccess(url, key)


def is_disabled(entry: object) -> bool:
    return table(entry).get("enabled") is False or bool(table(entry).get("disabled"))


def server_from(
    client: str, alias: str, entry: object, project: str = "", variables: Variables | None = None
) -> Server | None:
    """None for an entry that is switched off, or names neither a command nor an address."""
    if not isinstance(entry, dict) or is_disabled(entry):
        return None
    row = _row_of(client)
    fill = (variables or Variables(row, project)).fill

    def text(value: object) -> str:
        return fill(str(value)) if isinstance(value, str | int) else ""

    def texts(key: str) -> dict[str, str]:
        return {name: text(value) for name, value in table(entry, key).items()}

    if url := text(entry.get("url") or entry.get("httpUrl") or entry.get("serverUrl")):
        headers = texts(row.headers_key) | _env_headers(entry)
        if entry.get("type") == "sse":
            return Server(client, alias, url=url, headers=headers, transport="sse")
        return Server(client, alias, url=url, headers=headers, transport="http")
    if program := text(entry.get("command")):
        arguments = entry["args"] if isinstance(entry.get("args"), list) else []
        words, cwd = (program, *map(text, arguments)), text(entry.get("cwd"))
        command, wrapped = tuple(original(words)), unwrap(words) is not None
        return Server(client, alias, command, texts("env"), cwd, wrapped=wrapped)
    return None


def _row_of(client: str) -> Client:
    """A client that we do not know gets the catalog's defaults."""
    return CLIENTS.get(client) or Client(name=client, title=client)


def _project_folders(project: str) -> list[Path]:
    """From the root of its repository down to the project's folder; just that outside of one."""
    if not project or "\0" in project:
        return []
    project = os.path.normpath(project)
    folder, root = Path(project), Path(checkout_of(project))
    return [*(above for above in reversed(folder.parents) if above.is_relative_to(root)), folder]


def _project_files(client: str, folder: Path) -> list[Path]:
    return [folder / name for name in _row_of(client).project_files]


def _env_headers(entry: dict[str, Any]) -> dict[str, str]:
    """The headers that Codex takes from variables."""
    named = table(entry, "env_http_headers").items()
    headers = {name: os.environ[var] for name, var in named if str(var) in os.environ}
    if token := os.environ.get(str(entry.get("bearer_token_env_var"))):
        headers["Authorization"] = f"Bearer {token}"
    return headers


def _bearer(header: str) -> str:
    scheme, _, key = header.strip().partition(" ")
    return key.strip() if scheme.lower() == "bearer" else ""
