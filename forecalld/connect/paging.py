"""Joins the pages of a tool list, and refuses a list that never ends."""

import json
from collections.abc import Callable
from typing import Any

from forecalld.connect.supervisor import MAX_MESSAGE_BYTES
from forecalld.errors import ForecallError
from forecalld.json_values import Json, items_of, text_of

MAX_PAGES = 1000


def all_tools(ask: Callable[[Json], Json], ask_after_empty_cursor: Callable[[], Json]) -> list[Any]:
    """`ask` takes the params of `tools/list`, and gives a result that has `tools`.

    The specification makes "" a cursor like any other, but Go servers end a list with it. So the
    page after it is asked for in a way of its own, which may give anything.
    """
    tools: list[Any] = []
    cursors: set[str] = set()
    page, size = ask({}), 0
    while True:
        tools += page["tools"]
        size += len(json.dumps(page))
        cursor = page.get("nextCursor")
        is_repeated = repr(cursor) in cursors
        if cursor is None or (cursor == "" and is_repeated):
            return tools
        if is_repeated or len(cursors) >= MAX_PAGES or size > MAX_MESSAGE_BYTES:
            why = "repeats a cursor" if is_repeated else "goes on and on"
            raise ForecallError(
                f"the tool list never ends: at page {len(cursors) + 1:,} the server {why}",
                "the last page must leave out `nextCursor`",
            )
        cursors.add(repr(cursor))
        if cursor == "":
            page = _without_repeats(ask_after_empty_cursor(), tools)
        else:
            page = ask({"cursor": cursor})


def _without_repeats(page: Json, seen: list[Any]) -> Json:
    known = set(map(_tool_key, seen))
    offered = items_of(page, "tools")
    new = [tool for tool in offered if _tool_key(tool) not in known]
    # A server that has started over would only repeat its pages, so its cursor is dropped.
    return page if new and len(new) == len(offered) else {"tools": new}


def _tool_key(tool: object) -> str:
    return text_of(tool, "name") or json.dumps(tool)
