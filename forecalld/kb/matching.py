"""Which recorded server a tool list stands for. `fix` and `search` both ask here."""

import time
from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from forecalld.failure.cause import alias_key
from forecalld.kb.store import groups, usage
from forecalld.storage.database import Sql

# Older calls say little about which tools a server has today.
RECENT_DAYS = 30
# For each tool that is known of a server, whether it has failed.
Called = dict[str, bool]


class Listed(NamedTuple):
    # As results name it.
    server: str
    # What the server calls itself, which is seldom what its users call it.
    own_name: str
    has_alias: bool
    tools: frozenset[str]


def first_recent_day() -> int:
    return usage.day_of(time.time()) - RECENT_DAYS + 1


def recorded_servers(db: Sql) -> dict[str, Called]:
    """By alias: the tools called lately, and those with a failure in the KB, however it came."""
    servers = called_since(db, first_recent_day())
    for alias, tool in groups.failing_tools(db):
        servers.setdefault(alias, {})[tool] = True
    return servers


def called_since(db: Sql, first_day: int) -> dict[str, Called]:
    called: dict[str, Called] = defaultdict(dict)
    for server, tool, failures in usage.failures_by_tool(db, first_day):
        tools = called[alias_key(server)]
        tools[tool] = tools.get(tool, False) or failures > 0
    return dict(called)


def recorded_as(listed: Listed, lists: Sequence[Listed], called: Mapping[str, Called]) -> str:
    """The list's alias, if it has one. Otherwise, the recorded server with the list's name.

    Failing both, it is the only server whose failing tools, and at least half of all its known
    tools, are in the list. A server that another of `lists` could be is passed over.
    """
    if name := _named(listed, called):
        return name
    fitting = [alias for alias, tools in called.items() if _fits(listed, tools)]
    others = [other for other in lists if not _is_same_server(listed, other)]
    free = [alias for alias in fitting if not any(_claims(o, alias, called) for o in others)]
    return free[0] if len(free) == 1 else alias_key(listed.server)


def name_in_kb(server: str, matched: str) -> str:
    """What to ask the KB for, given a list's name and what `recorded_as` made of it.

    The name is kept as written where it can be, since it may be a package or a host.
    """
    return server if matched == alias_key(server) else matched


def _named(listed: Listed, called: Mapping[str, Called]) -> str:
    if listed.has_alias:
        return alias_key(listed.server)
    names = map(alias_key, (listed.server, listed.own_name))
    return next((name for name in names if name in called), "")


def _fits(listed: Listed, tools: Called) -> bool:
    # One shared name such as `search` must not make a list inherit another server's failures.
    mostly_here = 2 * len(tools.keys() & listed.tools) >= len(tools)
    return mostly_here and all(tool in listed.tools for tool, failed in tools.items() if failed)


def _claims(listed: Listed, alias: str, called: Mapping[str, Called]) -> bool:
    name = _named(listed, called)
    return name == alias if name else _fits(listed, called[alias])


def _is_same_server(one: Listed, other: Listed) -> bool:
    return one.server == other.server or one.own_name == other.own_name != ""
