"""The servers and tools that this machine knows, for telling a person of a slip in a name."""

import difflib
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from forecalld import config, paths
from forecalld.cli.output import warn
from forecalld.clients import servers
from forecalld.clients.catalog import OUR_ALIAS, SEARCH_ALIAS
from forecalld.failure.cause import alias_key
from forecalld.files import json_in
from forecalld.json_values import items_of, table, text_of
from forecalld.kb.store import provenance, usage
from forecalld.privacy.ignore import names_server, names_tool
from forecalld.search.sources import default_lists, fallback_alias
from forecalld.sensor.identity import identify
from forecalld.storage import database
from forecalld.text import one_line


class KnownServer(NamedTuple):
    alias: str
    identity: str


def known_servers() -> list[KnownServer]:
    """Those that a client has, or has called."""
    configured = servers.all_servers(paths.working_folder(), on_error=lambda _: None)
    known = [KnownServer(one.alias, identify(one.command, one.url)) for one in configured]
    with database.reading() as db:
        called = provenance.servers_used(db) if db else []
    return known + [KnownServer(alias, identity) for alias, identity in called]


def sole_identity(name: str, known: list[KnownServer]) -> str:
    meant = {one.identity for one in known if alias_key(one.alias) == alias_key(name)} - {""}
    return meant.pop() if len(meant) == 1 else ""


def warn_of_unknown_names(server: str, tool: str, known: list[KnownServer]) -> None:
    """Either may be a pattern. A server none of whose tools are known may have any tool."""
    meant = [one for one in known if names_server(server, one.alias, one.identity)]
    if not meant:
        aliases = [one.alias for one in known if one.alias not in (OUR_ALIAS, SEARCH_ALIAS)]
        guess = _guess(server, aliases)
        warn(f'"{server}" is an unknown server, which no client here has or has called{guess}')
        return
    tools = _tools_of(meant) if tool else []
    if tools and not any(names_tool(tool, one.alias, one.identity, name) for one, name in tools):
        guess = _guess(tool, [name for _, name in tools])
        warn(f'"{tool}" is an unknown tool, which {server} has not listed or run here{guess}')


def _tools_of(meant: list[KnownServer]) -> list[tuple[KnownServer, str]]:
    """Those that were called, and those in the saved tool lists."""
    with database.reading() as db:
        called = usage.failures_by_tool(db, first_day=0) if db else []
        files = default_lists(config.load().search.dump_folder, db)
    found = [(alias, tool) for alias, tool, _ in called]
    for file in map(Path, files):
        document = json_in(file)
        own_name = text_of(table(document, "server"), "name")
        alias = text_of(document, "alias") or fallback_alias(file, own_name)
        found += [(alias, text_of(tool, "name")) for tool in items_of(document, "tools")]
    return [
        (server, tool)
        for server in set(meant)
        for alias, tool in found
        if tool and alias_key(alias) == alias_key(server.alias)
    ]


def _guess(name: str, choices: Iterable[str]) -> str:
    by_folded = {one.casefold(): one for one in choices}
    nearest = difflib.get_close_matches(name.casefold(), by_folded, n=1, cutoff=0)
    return f'; the nearest name is "{one_line(by_folded[nearest[0]], 80)}"' if nearest else ""
