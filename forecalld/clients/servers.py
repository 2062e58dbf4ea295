"""The MCP servers in a client's config, in one shape, and the KB that our own entry names."""

import os
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal

from forecalld.clients.catalog import CLIENTS, OUR_ALIAS
from forecalld.clients.documents import read_document
from forecalld.clients.locations import locate_all
from forecalld.errors import ForecallError
from forecalld.json_values import table
from forecalld.net.remote import HOSTED_MCP_URL, KEY_VARIABLE, URL_VARIABLE

# What the npm package's `mcp-remote` entry kept its header in.
OLD_HEADER_VARIABLE = "FORECALL_AUTH"
# `${NAME}`, `${env:NAME}` and `${NAME:-default}`; Gemini also takes a bare `$NAME`.
_VARIABLE = re.compile(r"\$\{(?:env:)?(\w++)(?::-([^{}]*+))?\}|\$(\w+)")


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


@dataclass(frozen=True)
class KbAccess:
    url: str
    key: str = field(repr=False)


def read_servers(client: str, file: Path | str, project: str = "") -> list[Server]:
    """The enabled servers of that file and of the project, whose own entries win."""
    key = _servers_key(client)
    document = read_document(Path(file))
    entries = dict(table(document, key))
    for folder in _project_folders(project):
        for project_file in _project_files(client, folder):
            entries |= table(read_document(project_file), key)
        # Claude Code keeps a project's private servers in the user's file.
        entries |= table(document, "projects", str(folder), key)
    servers = (server_from(client, alias, entry, project) for alias, entry in entries.items())
    return [server for server in servers if server]


def server_files(client: str, file: Path | str, project: str = "") -> list[Path]:
    """Every file that `read_servers` reads, whether or not it exists."""
    folders = _project_folders(project)
    return [Path(file), *(own for folder in folders for own in _project_files(client, folder))]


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
    return "" if "--local" in server.command else _address_and_key(server)[0]


def access_from(client: str, entry: object) -> KbAccess | None:
    server = server_from(client, OUR_ALIAS, entry)
    if server is None or "--local" in server.command:
        return None
    url, key = _address_and_key(server)
    return KbAccess(url, key.strip()) if key.strip() and not _VARIABLE.match(key) else None


def _our_entry(client: str, file: Path | str) -> object:
    return table(read_document(Path(file)), _servers_key(client), OUR_ALIAS)


def _address_and_key(server: Server) -> tuple[str, str]:
    if server.url:
        headers = {name.lower(): value for name, value in server.headers.items()}
        return server.url, _bearer(headers.get("authorization", ""))
    given = (word for word in server.command if word.startswith(("http://", "https://")))
    url = server.env.get(URL_VARIABLE) or next(given, HOSTED_MCP_URL)
    return url, server.env.get(KEY_VARIABLE) or _bearer(server.env.get(OLD_HEADER_VARIABLE, ""))


def server_from(client: str, alias: str, entry: object, project: str = "") -> Server | None:
    """None for an entry that is switched off, or names neither a command nor an address."""
    if not isinstance(entry, dict) or entry.get("enabled") is False or entry.get("disabled"):
        return None

    def text(value: object) -> str:
        return _expanded(str(value), client, project) if isinstance(value, str | int) else ""

    def texts(key: str) -> dict[str, str]:
        return {name: text(value) for name, value in table(entry, key).items()}

    if url := text(entry.get("url") or entry.get("httpUrl") or entry.get("serverUrl")):
        headers = texts("http_headers" if client == "codex" else "headers") | _env_headers(entry)
        if entry.get("type") == "sse":
            return Server(client, alias, url=url, headers=headers, transport="sse")
        return Server(client, alias, url=url, headers=headers, transport="http")
    if program := text(entry.get("command")):
        arguments = entry["args"] if isinstance(entry.get("args"), list) else []
        command = (program, *map(text, arguments))
        return Server(client, alias, command, texts("env"), text(entry.get("cwd")))
    return None


def _servers_key(client: str) -> str:
    return CLIENTS[client].servers_key if client in CLIENTS else "mcpServers"


def _project_folders(project: str) -> list[Path]:
    """From the root of its repository down to the project's folder; just that outside of one."""
    if not project or "\0" in project:
        return []
    folders = [Path(project), *Path(project).parents]
    for depth, folder in enumerate(folders):
        if os.path.exists(folder / ".git"):
            return folders[depth::-1]
    return folders[:1]


def _project_files(client: str, folder: Path) -> list[Path]:
    return [folder / name for name in CLIENTS[client].project_files] if client in CLIENTS else []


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


def _expanded(text: str, client: str, project: str) -> str:
    """With variables filled in as the client would. One that is not set stays as written."""
    if "$" not in text or client in ("codex", "claude-desktop"):
        return text
    known = {**os.environ, "userHome": str(Path.home()), "workspaceFolder": project}

    def value(found: re.Match[str]) -> str:
        name = found[1] or (found[3] if client == "gemini" else "")
        return known.get(name) or (found[0] if found[2] is None else found[2])

    return _VARIABLE.sub(value, text)
