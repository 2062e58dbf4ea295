"""Puts `forecall wrap` in front of the user's stdio servers, and takes it away again.

The server's own words are moved as they were written and never rendered anew, so the way back
gives the same bytes, and keeps whatever the user has changed in them.
"""

import json
from collections.abc import Collection
from itertools import pairwise
from typing import NamedTuple

from forecalld import paths
from forecalld.clients import jsonc, wrapped
from forecalld.clients.catalog import OUR_SERVERS, URL_KEYS, Client
from forecalld.json_values import Json, items_of, table, text_of
from forecalld.setup import json_edit
from redaction import redact, secret_values

MIN_SECRET_LENGTH = 6


class Wrappable(NamedTuple):
    """One of the user's servers."""

    alias: str
    is_wrapped: bool
    # Why setup leaves it alone, or "" if it can be wrapped.
    obstacle: str

    @property
    def awaits_wrapping(self) -> bool:
        return not (self.is_wrapped or self.obstacle)


def servers_in(document: Json, client: Client) -> list[Wrappable]:
    """Empty for a client that has hooks."""
    return [
        Wrappable(alias, _own_words(entry) is not None, _obstacle(alias, entry))
        for alias, entry in _users_entries(document, client).items()
    ]


def wrapped_in(document: Json, client: Client) -> list[str]:
    return [one.alias for one in servers_in(document, client) if one.is_wrapped]


def stale_in(document: Json, client: Client) -> list[str]:
    """The wrapped servers that were renamed since, or whose entry names another state folder."""
    return [
        alias
        for alias, entry in _users_entries(document, client).items()
        if (own := _own_words(entry)) and _words(entry) != _wrapped_words(own, alias, client)
    ]


def lacking_args(document: Json, client: Client, earlier: Collection[str]) -> list[str]:
    """The servers with no `args` of their own. A wrapped one no longer shows that."""
    return [
        alias
        for alias, entry in _users_entries(document, client).items()
        if (alias in earlier if _own_words(entry) else "command" in entry and "args" not in entry)
    ]


def secrets_in(document: Json, client: Client) -> set[str]:
    """What a diff must hide, since it shows lines of the user's own entries."""
    found = set()
    for entry in _users_entries(document, client).values():
        found |= {*map(str, table(entry, "env").values()), *secret_values(entry)}
        words = _words(entry)
        for before, word in pairwise(words):
            if redact(f"{before} {word}").count("<SECRET>") > redact(before).count("<SECRET>"):
                found.add(word)
    spellings = (
        json.dumps(one, ensure_ascii=escaped)[1:-1] for one in found for escaped in (False, True)
    )
    return {one for one in spellings if len(one) >= MIN_SECRET_LENGTH}


def set_wrapped(text: str, client: Client, without_args: Collection[str], *, wanted: bool) -> str:
    """`without_args` are the servers that had no `args` before they were wrapped."""
    document = jsonc.loads(text)
    entries, stale = _users_entries(document, client), stale_in(document, client)

    def edited(alias: str, source: str) -> str:
        entry = entries.get(alias)
        if entry is None:
            return source
        should_be_wrapped = wanted and not _obstacle(alias, entry)
        if _own_words(entry) is not None:
            if should_be_wrapped and alias not in stale:
                return source
            source = _unwrapped(source, had_args=alias not in without_args)
        return _wrapped(source, alias, client) if should_be_wrapped else source

    return json_edit.edit_members(text, (client.servers_key,), edited) if entries else text


def _wrapped(source: str, alias: str, client: Client) -> str:
    entry = jsonc.loads(source)
    own = _words(entry)
    program, *ours = _wrapped_words(own, alias, client)[: -len(own)]
    command = json_edit.source_of(source, ("command",))
    source = json_edit.put(source, ("command",), program)
    if "args" not in entry:
        source = json_edit.put(source, ("args",), [])
    return json_edit.prepend(source, ("args",), [*map(json_edit.source_for, ours), command])


def _unwrapped(source: str, *, had_args: bool) -> str:
    entry = jsonc.loads(source)
    own = _own_words(entry) or []
    # Among the arguments, this many end with the server's own program.
    count = len(_words(entry)) - len(own)
    command = json_edit.source_of(source, ("args", count - 1))
    source = json_edit.put_source(source, ("command",), command)
    source = json_edit.remove_first(source, ("args",), count)
    return source if had_args or own[1:] else json_edit.remove(source, ("args",))


def _users_entries(document: Json, client: Client) -> dict[str, Json]:
    entries = table(document, client.servers_key) if client.needs_wrap else {}
    return {
        alias: entry
        for alias, entry in entries.items()
        if alias not in OUR_SERVERS and isinstance(entry, dict)
    }


def _words(entry: Json) -> list[str]:
    return [text_of(entry, "command"), *map(str, items_of(entry, "args"))]


def _own_words(entry: Json) -> list[str] | None:
    """The server's own command, in an entry that setup has wrapped."""
    found = wrapped.unwrap(_words(entry))
    return found.command if found and found.by_setup else None


def _wrapped_words(own: list[str], alias: str, client: Client) -> list[str]:
    return wrapped.wrap(own, alias, client.name, paths.state_folder())


def _obstacle(alias: str, entry: Json) -> str:
    if any(entry.get(key) for key in URL_KEYS):
        return "a remote server cannot be wrapped"
    if not text_of(entry, "command"):
        return "it names no command"
    if not isinstance(entry.get("args", []), list):
        return "its `args` is not a list"
    own = _own_words(entry) or _words(entry)
    if wrapped.unwrap(own):
        return "you have wrapped it yourself"
    return wrapped.obstacle(own, alias, table(entry, "env"))
