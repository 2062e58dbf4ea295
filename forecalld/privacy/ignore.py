"""The user's wishes: which calls are left alone."""

import glob
import os
from collections.abc import Iterable
from fnmatch import fnmatchcase

from forecalld.config_schema import Ignore


def ignores_tool(ignore: Ignore, server: str, identity: str, tool: str) -> bool:
    names = (server, identity, identity.partition(":")[2]) if identity else (server,)
    tools = (tool, f"{server}/{tool}", f"{server}.{tool}", f"mcp__{server}__{tool}")
    return _any_match(names, ignore.servers) or _any_match(tools, ignore.tools)


def ignores_folder(ignore: Ignore, folder: str) -> bool:
    """An ignored folder covers all below it, also when either is reached through a symlink."""
    if not ignore.projects or not folder:
        return False
    patterns = [form.rstrip("/") for path in ignore.projects for form in _forms(path)]
    return _any_match(
        _forms(folder), (*patterns, *(f"{pattern}/*" for pattern in patterns))
    ) or any(
        f"{form}/".startswith(f"{pattern}/") for form in _forms(folder) for pattern in patterns
    )


def _forms(path: str) -> tuple[str, ...]:
    plain = os.path.normpath(os.path.expanduser(path))
    try:
        return plain, os.path.realpath(plain)
    except (OSError, ValueError):
        return (plain,)


def _any_match(names: tuple[str, ...], patterns: tuple[str, ...]) -> bool:
    return any(
        name == pattern or fnmatchcase(name.lower(), pattern.lower())
        for pattern in patterns
        for name in names
    )


def unmatched(
    ignore: Ignore, servers: Iterable[tuple[str, str]], tools: Iterable[tuple[str, str]]
) -> list[str]:
    """The entries that match nothing, given (alias, identity) and (server, tool) pairs."""
    known, used = list(servers), list(tools)
    return [
        *(
            entry
            for entry in ignore.servers
            if not any(ignores_tool(Ignore(servers=(entry,)), *server, "") for server in known)
        ),
        *(
            entry
            for entry in ignore.tools
            if not any(ignores_tool(Ignore(tools=(entry,)), one, "", tool) for one, tool in used)
        ),
        *(entry for entry in ignore.projects if not _exists(entry)),
    ]


def _exists(entry: str) -> bool:
    path = os.path.expanduser(entry)
    return os.path.exists(path) or next(glob.iglob(path), None) is not None
