"""One name for each tool, however a client rewrites it.

A tool `orders.get-all` is `orders_get-all` to Claude Code and `orders_get_all` in Codex's hooks.
It keeps the spelling under which it was first stored, so that its history stays in one piece.
"""

import re
from dataclasses import dataclass
from enum import IntEnum

from forecalld.failure.cause import alias_key
from forecalld.recent import Recent
from forecalld.storage.database import Sql

REMEMBERED_TOOLS = 2000


class Keeps(IntEnum):
    """The punctuation that a spelling has kept. The rest has become `_`."""

    NONE = 0
    HYPHENS = 1
    ALL = 2


_REPLACED = {Keeps.NONE: re.compile(r"[^A-Za-z0-9]"), Keeps.HYPHENS: re.compile(r"[^A-Za-z0-9-]")}


@dataclass
class _Tool:
    name: str
    # The most faithful spelling that was met, which tells it from a tool with a similar name.
    spelling: str
    keeps: Keeps

    def may_be(self, spelling: str, keeps: Keeps) -> bool:
        common = min(keeps, self.keeps)
        return _rewritten(spelling, common) == _rewritten(self.spelling, common)


class ToolNames:
    def __init__(self, db: Sql | None) -> None:
        self._db = db
        self._alike: Recent[tuple[str, str, str], list[_Tool]] = Recent(REMEMBERED_TOOLS)

    def name_of(
        self, server: str, identity: str, spelling: str, keeps: Keeps, *, remember: bool
    ) -> str:
        plain = _rewritten(spelling, Keeps.NONE)
        if "_" not in plain:
            return spelling
        key = (_server_key(server), identity, plain)
        alike = self._alike.get(key)
        if alike is None:
            alike = self._alike[key] = self._stored(*key)
        possible = [tool for tool in alike if tool.may_be(spelling, keeps)]
        if not possible:
            if remember:
                alike.append(_Tool(spelling, spelling, keeps))
            return spelling
        same = (tool for tool in possible if keeps > Keeps.NONE and tool.spelling == spelling)
        tool = next(same, possible[0])
        if keeps > tool.keeps:
            tool.spelling, tool.keeps = spelling, keeps
        return tool.name

    def _stored(self, server_key: str, identity: str, plain: str) -> list[_Tool]:
        """Those with known failures first, and then the most faithful."""
        if self._db is None:
            return []
        rows = self._db.query(
            """SELECT 0, tool, server, identity FROM kb_groups WHERE tool GLOB ?
            UNION SELECT 1, tool, server, identity FROM tool_days WHERE tool GLOB ?""",
            [plain.replace("_", "[^A-Za-z0-9]")] * 2,
        )
        ranked = sorted(
            (rank, -_evidently_keeps(tool), tool)
            for rank, tool, alias, package in rows
            if _server_key(alias) == server_key or (identity and package == identity)
        )
        names = dict.fromkeys(tool for _, _, tool in ranked)
        return [_Tool(name, name, _evidently_keeps(name)) for name in names]


def _server_key(server: str) -> str:
    return _rewritten(alias_key(server), Keeps.NONE)


def _rewritten(spelling: str, keeps: Keeps) -> str:
    return spelling if keeps is Keeps.ALL else _REPLACED[keeps].sub("_", spelling)


def _evidently_keeps(spelling: str) -> Keeps:
    return next(keeps for keeps in Keeps if _rewritten(spelling, keeps) == spelling)
