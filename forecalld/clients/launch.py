"""An entry as its client would start it, or the reason why only that client can."""

import io
import os
import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from pathlib import Path

from forecalld import paths
from forecalld.clients.catalog import URL_KEYS, Client
from forecalld.clients.documents import read_text
from forecalld.clients.servers import Server, server_from
from forecalld.clients.variables import PROJECT_NAMES, Variables, name_in
from forecalld.errors import ForecallError
from forecalld.json_values import Json, items_of, table, text_of

_READ_ENV_FILE = ("vscode", "cursor")
_SHELL_FLAG = re.compile(r"-[a-z]*c")


def launchable(
    client: Client,
    alias: str,
    entry: Json,
    project: str,
    inherited: Mapping[str, str],
    note: Callable[[str], None],
) -> Server | None:
    """None if it names no command and no address. `note` is told what starts out empty."""
    variables = Variables(client, project, inherited)
    server = server_from(client.name, alias, entry, project, variables)
    if server is None:
        return None
    if server.url:
        return replace(server, obstacle=next(_remote_obstacles(client, entry, variables), ""))
    unfilled = list(_unfilled_in_command(entry, variables))
    # Gemini CLI passes any unset variable on as an empty one, and the editors an `${env:NAME}`.
    empty = {name_in(one): "" for one in unfilled if one["env"] or _is_emptied(client, one, entry)}
    if needed := [one for one in unfilled if name_in(one) not in empty]:
        return replace(server, obstacle=_lacking(client, needed))
    if empty:
        note(f"{alias} ({client.title}) gets an empty value for the unset {', '.join(empty)}")
        variables = Variables(client, project, {**inherited, **empty})
        server = server_from(client.name, alias, entry, project, variables) or server
    server = replace(server, inherited=inherited, cwd=server.cwd and _within(project, server.cwd))
    if client.name == "vscode":
        server = replace(server, command=tuple(map(os.path.expanduser, server.command)))
    if client.name in _READ_ENV_FILE and (name := variables.fill(text_of(entry, "envFile"))):
        return _with_env_file(server, Path(_within(project, name)))
    return server


def read_env_file(file: Path) -> dict[str, str] | None:
    """None for a missing file."""
    from dotenv import dotenv_values

    text = read_text(file)
    if text is None:
        return None
    values = dotenv_values(stream=io.StringIO(text.removeprefix("\ufeff")), interpolate=False)
    return {name: value for name, value in values.items() if value is not None}


def _with_env_file(server: Server, file: Path) -> Server:
    try:
        values = read_env_file(file)
    except ForecallError as error:
        return replace(server, obstacle=f"its envFile is of no use: {error}")
    if values is None:
        return replace(server, obstacle=f"its envFile {paths.shown(file)} does not exist")
    return replace(server, env={**values, **server.env})


def _within(project: str, path: str) -> str:
    return os.path.join(project, os.path.expanduser(path))


def _remote_obstacles(client: Client, entry: Json, variables: Variables) -> Iterator[str]:
    texts = [text_of(entry, *URL_KEYS)]
    texts += map(str, table(entry, client.headers_key).values())
    if needed := [one for text in texts for one in variables.unfilled(text)]:
        yield _lacking(client, needed)
    if (name := text_of(entry, "bearer_token_env_var")) and not os.environ.get(name):
        yield f"it needs {name}, which is not set in this shell"
    if text_of(entry, "headersHelper"):
        yield f"its headers come from a headersHelper, which only {client.title} runs"


def _unfilled_in_command(entry: Json, variables: Variables) -> Iterator[re.Match[str]]:
    env = table(entry, "env")
    for value in (entry.get("command"), entry.get("cwd"), entry.get("envFile"), *env.values()):
        yield from variables.unfilled(str(value))
    words = list(map(str, items_of(entry, "args")))
    for before, word in zip(("", *words), words, strict=False):
        for one in variables.unfilled(word):
            # A shell fills in those of its script, and a program such as mcp-remote those of `env`.
            is_passed_on = one["bare"] or _SHELL_FLAG.fullmatch(before) or name_in(one) in env
            if one["held"] or one["env"] or _is_projects(one) or not is_passed_on:
                yield one


def _is_emptied(client: Client, placeholder: re.Match[str], entry: Json) -> bool:
    is_in_env = placeholder.string in table(entry, "env").values()
    is_variable = not (placeholder["held"] or _is_projects(placeholder))
    return client.expands_bare_variables and is_in_env and is_variable


def _is_projects(placeholder: re.Match[str]) -> bool:
    return name_in(placeholder).startswith(PROJECT_NAMES)


def _lacking(client: Client, placeholders: list[re.Match[str]]) -> str:
    def needed(one: re.Match[str]) -> str:
        if one["held"]:
            return f"{one[0]}, which only {client.title} can fill in"
        if _is_projects(one):
            return f"{one[0]}, which --project DIR gives"
        return f"{name_in(one)}, which is not set in this shell"

    return "it needs " + ", and ".join(dict.fromkeys(map(needed, placeholders)))
