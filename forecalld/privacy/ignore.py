"""The user's wishes: which calls are left alone."""

import glob
import os
import re
from collections.abc import Iterable
from fnmatch import fnmatchcase
from functools import lru_cache

from forecalld.config_schema import Ignore
from forecalld.privacy.aliases import UNKNOWN_SERVER, with_short_ids

# What clients put before a server's own name, once its punctuation is folded.
_CONNECTOR = "claude_ai_"
_PLUGIN = "plugin_"
_PUNCTUATION = re.compile(r"[\W_]+")
_PUNCTUATION_IN_ENTRY = re.compile(r"(?:[^\w*?]|_)+")
# What clients replace with `_`, one character at a time.
_REWRITTEN_IN_ENTRY = re.compile(r"[^a-z0-9*?]")
# Between the server and the tool in an entry.
_SEPARATOR = re.compile(r"__|[/.:]")
MAX_PLUGIN_WORDS = 12


def ignores_tool(ignore: Ignore, server: str, identity: str, tool: str) -> bool:
    """Under any spelling. A call whose server is unknown could be an ignored one, and so is."""
    if not any(ignore):
        return False
    # Programs may pass lists, which the cache cannot hash.
    ignore = Ignore(*map(tuple, ignore))
    return (server == UNKNOWN_SERVER and not identity) or _is_named(ignore, server, identity, tool)


@lru_cache(maxsize=1024)
def _is_named(ignore: Ignore, server: str, identity: str, tool: str) -> bool:
    names = _names_of(server, identity)
    return any(_spells(entry, names) for entry in ignore.servers) or any(
        _names_tool(entry, server, names, tool) for entry in ignore.tools
    )


@lru_cache(maxsize=1024)
def names_server(entry: str, server: str, identity: str) -> bool:
    """Whether a name or a pattern that a person wrote stands for this server."""
    return _spells(entry, _names_of(server, identity))


@lru_cache(maxsize=1024)
def names_tool(entry: str, server: str, identity: str, tool: str) -> bool:
    """Likewise for a tool, whose entry may have its server in front."""
    return _names_tool(entry, server, _names_of(server, identity), tool)


def _names_of(server: str, identity: str) -> list[str]:
    """All that a person might call it: `slack` for `plugin:slack:slack` or `claude.ai Slack`."""
    names = [server, with_short_ids(server)]
    if identity:
        names += [identity, identity.partition(":")[2]]
    folded = _fold(server)
    if folded.startswith(_CONNECTOR):
        names.append(folded.removeprefix(_CONNECTOR))
    if server.startswith("plugin:"):
        names += server.split(":", 2)[1:]
    elif folded.startswith(_PLUGIN):
        # Rewritten, it no longer shows where the plugin's name ends and the server's begins.
        words = folded.split("_", MAX_PLUGIN_WORDS)[1:]
        for cut in range(1, len(words)):
            names += ["_".join(words[:cut]), "_".join(words[cut:])]
    return names


def _names_tool(entry: str, server: str, names: list[str], tool: str) -> bool:
    joined = (f"{server}/{tool}", f"{server}.{tool}", f"mcp__{server}__{tool}")
    if _any_match(joined, (entry,)) or _spells(entry, [tool]):
        return True
    if entry.lower().startswith(("mcp_", "mcp:")):
        return _spells(entry, [f"mcp_{tool}", *(f"mcp_{name}_{tool}" for name in names)])
    return any(
        _spells(entry[: cut.start()], names) and _spells(entry[cut.end() :], [tool])
        for cut in _SEPARATOR.finditer(entry)
    )


def _spells(entry: str, names: list[str]) -> bool:
    """Clients rewrite punctuation, each in its own way, so any punctuation matches any other."""
    forms = (entry.lower(), with_short_ids(entry.lower()))
    rewritten = tuple(_REWRITTEN_IN_ENTRY.sub("_", form) for form in forms)
    folded = tuple(_PUNCTUATION_IN_ENTRY.sub("_", form) for form in forms)
    return _any_match(tuple(names), (entry, *rewritten)) or _any_match(
        tuple(map(_fold, names)), folded
    )


def _fold(name: str) -> str:
    return _PUNCTUATION.sub("_", name.lower())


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
            if not any(
                _is_named(Ignore((entry,)), alias, identity, "") for alias, identity in known
            )
        ),
        *(
            entry
            for entry in ignore.tools
            if not any(_is_named(Ignore(tools=(entry,)), one, "", tool) for one, tool in used)
        ),
        *(entry for entry in ignore.projects if not _exists(entry)),
    ]


def _exists(entry: str) -> bool:
    path = os.path.expanduser(entry)
    return os.path.exists(path) or next(glob.iglob(path), None) is not None
