"""Our entries among a client's servers: what they hold, and how to tell them from the user's."""

import json
import re
from pathlib import Path
from typing import Any

from forecalld.clients.catalog import URL_KEYS, Client
from forecalld.clients.servers import OLD_HEADER_VARIABLE, KbAccess, access_from
from forecalld.json_values import items_of, table
from forecalld.net.addresses import HOSTED_MCP_URL, KEY_VARIABLE, URL_VARIABLE
from forecalld.setup import json_edit, toml_edit
from forecalld.setup.lines import CannotEdit
from forecalld.setup.program import forecall_command, forecall_environment

Entry = dict[str, Any]
SEARCH_SERVER_VARIABLE = "TOOL_SEARCH_SERVER_URL"
_HEADER_KEYS = ("headers", "http_headers")
# How a server is reached. Any other field of our entry is the user's, and survives an update.
_TRANSPORT_KEYS = {*URL_KEYS, *_HEADER_KEYS, "type", "command", "args", "env"}
_CODEX_HTTP_KEYS = {"bearer_token_env_var", "env_http_headers"}
_OUR_VARIABLES = {KEY_VARIABLE, URL_VARIABLE, OLD_HEADER_VARIABLE, "FORECALL_HOME"}
_OUR_COMMAND = re.compile(
    r"(?:^|[ /\\])(?:forecalld?(?:\.exe)? mcp|(?:forecall-mcp|mcp-remote)(?:@\S*)?)(?: |$)", re.I
)


def kb_entry(client: Client, access: KbAccess | None, old: Entry | None) -> Entry:
    """For that remote KB, or for the local one with None."""
    if access is None:
        return _stdio_entry(client, ["--local"], {}, old)
    if not client.url_key:
        moved = {} if access.url == HOSTED_MCP_URL else {URL_VARIABLE: access.url}
        return _stdio_entry(client, [], {KEY_VARIABLE: access.key, **moved}, old)
    others = table(old, client.headers_key).items()
    headers = {name: value for name, value in others if name.lower() != "authorization"}
    headers["Authorization"] = f"Bearer {access.key}"
    ours = {**client.http_fields, client.url_key: access.url, client.headers_key: headers}
    return ours | _users_fields(old)


def is_current(client: Client, entry: Entry | None) -> bool:
    """Whether it is a remote entry in the form that this client takes."""
    return bool(client.url_key and entry and not entry.get("command"))


def search_entry(client: Client, old: Entry | None, server: str) -> Entry:
    """For that Tool Search service. With "" it searches as it did, and a new one locally."""
    remote = bool(server) or has_option(old, "--remote")
    env = {SEARCH_SERVER_VARIABLE: server} if server else {}
    options = ["--search", "--remote"] if remote else ["--search"]
    return _stdio_entry(client, options, env, old)


def access_of(client: Client, entry: Entry | None) -> KbAccess | None:
    """Also for an entry that is switched off."""
    return access_from(client.name, {**(entry or {}), "enabled": True, "disabled": False})


def holds_key(client: Client, entry: Entry | None) -> bool:
    """Whether the key itself is in the entry, and not a variable, which the daemon cannot see."""
    access = access_of(client, entry)
    return access is not None and json.dumps(access.key)[1:-1] in json.dumps(entry, default=str)


def has_option(entry: Entry | None, option: str) -> bool:
    return option in _words(entry or {})


def is_ours(entry: object) -> bool:
    """True for every form that we, or the npm package, ever wrote."""
    if not isinstance(entry, dict):
        return False
    if urls := [str(entry[key]) for key in URL_KEYS if key in entry]:
        headers = [name.lower() for key in _HEADER_KEYS for name in table(entry, key)]
        has_key = "authorization" in headers or bool(_CODEX_HTTP_KEYS & entry.keys())
        return has_key or urls[0] == HOSTED_MCP_URL
    return bool(_OUR_COMMAND.search(" ".join(_words(entry))))


def must_change(alias: str, old: object, entry: Entry | None) -> bool:
    """Someone else's server of that name is never touched."""
    if old is None or is_ours(old):
        return old != entry
    if entry is not None:
        raise CannotEdit(f"it has a server named `{alias}` that is not Forecall's")
    return False


def set_entry(
    text: str, original: str, file: Path, client: Client, alias: str, entry: Entry | None
) -> str:
    """With that entry, or without any for None."""
    if file.suffix == ".toml":
        return toml_edit.put(text, client.servers_key, alias, entry)
    keys = (client.servers_key, alias)
    if entry is not None:
        return json_edit.put(text, keys, entry)
    return json_edit.prune(json_edit.remove(text, keys), keys[:1], original)


def _stdio_entry(
    client: Client, options: list[str], env: dict[str, str], old: Entry | None
) -> Entry:
    program, *arguments = forecall_command()
    users = {name: value for name, value in table(old, "env").items() if name not in _OUR_VARIABLES}
    env = users | env | forecall_environment()
    ours = {**client.stdio_fields, "command": program, "args": [*arguments, "mcp", *options]}
    return ours | ({"env": env} if env else {}) | _users_fields(old)


def _users_fields(old: Entry | None) -> Entry:
    ours = _TRANSPORT_KEYS | _CODEX_HTTP_KEYS
    return {name: value for name, value in (old or {}).items() if name not in ours}


def _words(entry: Entry) -> list[str]:
    words = (entry.get("command"), *items_of(entry, "args"))
    return [word for word in words if isinstance(word, str)]
