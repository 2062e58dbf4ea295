"""What each server's tool definitions cost, from its saved list, and which were never called."""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping
from pathlib import Path

from forecalld.config import Config
from forecalld.files import json_in
from forecalld.json_values import Json, items_of, table, text_of
from forecalld.kb.store import usage
from forecalld.lint.advice.advise import as_sent, estimate_tokens
from forecalld.privacy.ignore import ignores_tool
from forecalld.report.unused import Configured
from forecalld.search.sources import default_lists, fallback_alias
from forecalld.storage.database import Sql


def last_dump(config: Config) -> list[Path]:
    return [Path(file) for file in default_lists(config.search.dump_folder, None)]


def costs_of(
    files: Iterable[Path], db: Sql | None, config: Config, configured: Mapping[str, Configured]
) -> list[Json]:
    """The costliest first. `never_called` is None where silence proves nothing."""
    called = defaultdict(set)
    for server, tool, _ in usage.failures_by_tool(db, 0) if db else ():
        called[_plain(server)].add(_plain(tool))
    costs = []
    for file in files:
        document = json_in(file)
        if not isinstance(table(document).get("tools"), list):
            continue
        alias = text_of(document, "alias") or fallback_alias(file, "")
        tools = _tools(document)
        own = called.get(_plain(alias), set())
        entry = configured.get(alias)
        never_called = None
        if own or (called and entry and entry.observed):
            never_called = [
                one
                for one in tools
                if _plain(one["tool"]) not in own
                and not ignores_tool(
                    config.ignore, alias, entry.identity if entry else "", one["tool"]
                )
            ]
        costs.append(
            {
                "server": alias,
                "clients": entry.clients if entry else [],
                "tools": len(tools),
                "tokens": tokens_of(tools),
                "never_called": never_called,
            }
        )
    return sorted(costs, key=lambda one: (-one["tokens"], one["server"]))


def tokens_of(rows: Iterable[Json]) -> int:
    return sum(row["tokens"] for row in rows)


def _tools(document: object) -> list[Json]:
    named = (tool for tool in items_of(document, "tools") if text_of(tool, "name"))
    tools = [{"tool": tool["name"], "tokens": estimate_tokens(as_sent(tool))} for tool in named]
    return sorted(tools, key=lambda one: (-one["tokens"], one["tool"]))


def _plain(name: str) -> str:
    """Each client has its own idea of the punctuation that a name may keep."""
    return re.sub(r"[^a-z0-9]", "_", name.lower()) if name.isascii() else name
