"""Which recorded server a tool list stands for, when the list does not give its alias."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from forecalld.failure.cause import alias_key
from forecalld.kb.store import usage
from forecalld.storage.database import Sql

# For each tool of a server that was called, whether it has failed.
Called = dict[str, bool]


class Listed(NamedTuple):
    # As results name it.
    server: str
    # What the server calls itself, which is seldom what its users call it.
    own_name: str
    has_alias: bool
    tools: frozenset[str]


def called_since(db: Sql, first_day: int) -> dict[str, Called]:
    called: dict[str, Called] = defaultdict(dict)
    for server, tool, failures in usage.failures_by_tool(db, first_day):
        tools = called[alias_key(server)]
        tools[tool] = tools.get(tool, False) or failures > 0
    return dict(called)


def recorded_as(listed: Listed, lists: Sequence[Listed], called: Mapping[str, Called]) -> str:
    """The server with the list's name, else the only one whose failing tools are all in it.

    This is how `fix` matches a list. Search sees many lists, so it also passes over a server
    that another of them could be.
    """
    if name := _named(listed, called):
        return name
    fitting = [alias for alias, tools in called.items() if _fits(listed, tools)]
    others = [other for other in lists if not _is_same_server(listed, other)]
    free = [alias for alias in fitting if not any(_claims(o, alias, called) for o in others)]
    return free[0] if len(free) == 1 else alias_key(listed.server)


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
