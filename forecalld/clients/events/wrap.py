"""The events of `forecall wrap`, which `wrap/traffic.py` writes. They hold MCP's own messages."""

import re
import sys
from urllib.parse import unquote, urlsplit

from forecalld.clients.catalog import CLIENTS
from forecalld.clients.events import payloads
from forecalld.clients.events.model import Call, Connection, Event, ToolPage
from forecalld.failure.result_text import result_text
from forecalld.json_values import Json, items_of, table, text_of

MARK = "forecall_wrap"
OTHER_CLIENT = "other"
# A server that dies before its first answer is recorded as a failure of this tool.
START_TOOL = "(start)"
MAX_LISTED_TOOLS = 1000
# How the names begin that clients give themselves in MCP, where that is not as ours do.
_CLIENT_INFO = {"claude-ai": "claude-desktop", "visual studio code": "vscode", "github": "copilot"}
_CALL_ID_KEYS = ("claudecode/toolUseId", "callId")
_HINT = re.compile(r"^Forecall: ", re.MULTILINE)


def matches(payload: Json) -> bool:
    return bool(text_of(payload, MARK))


def read(payload: Json, now: float) -> Event:
    server = Call(
        text_of(payload, "server"),
        "",
        {},
        "",
        failed=False,
        command=tuple(map(str, items_of(payload, "command"))),
        duration_ms=payloads.milliseconds(payload.get("duration_ms")),
        made_at=min(_number(payload, "at") or now, now),
    )
    page = _page(payload) if table(payload, "request").get("method") == "tools/list" else None
    # The relay has passed the response on by then, and the advice would count as told.
    is_awaited = now < _number(payload, "answer_by")
    return Event(
        _client(payload),
        "wrap",
        text_of(payload, "conversation"),
        text_of(payload, "folder"),
        None if page else _call(server, payload),
        answer=(lambda hint: {"hint": hint}) if is_awaited else None,
        loaded=tuple(server._replace(tool=tool["name"]) for tool in page.tools) if page else (),
        other_folders=tuple(filter(None, map(_folder_of, items_of(payload, "roots")))),
        connection=Connection(text_of(payload, MARK), page, int(_number(payload, "lost"))),
    )


def without_hint(call: Call) -> Call:
    """A client that tells of a wrapped server's failure repeats the hint that we added to it."""
    found = _HINT.search(call.text) if call.failed else None
    return call._replace(text=call.text[: found.start()].rstrip()) if found else call


def _page(payload: Json) -> ToolPage:
    result = table(payload, "response", "result")
    tools = [tool for tool in items_of(result, "tools") if text_of(tool, "name")]
    is_first = not text_of(table(payload, "request", "params"), "cursor")
    return ToolPage(tools[:MAX_LISTED_TOOLS], is_first, not text_of(result, "nextCursor"))


def _client(payload: Json) -> str:
    name = text_of(payload, "client", "client_info").lower()
    known = _CLIENT_INFO | {client: client for client in CLIENTS}
    return next((known[start] for start in known if name.startswith(start)), OTHER_CLIENT)


def _call(server: Call, payload: Json) -> Call | None:
    params, response = table(payload, "request", "params"), table(payload, "response")
    call = server._replace(
        tool=text_of(params, "name"),
        arguments=table(params, "arguments"),
        call_id=text_of(table(params, "_meta"), *_CALL_ID_KEYS),
    )
    if "exit_status" in payload:
        text = _death(payload, "during the call" if call.tool else "at its start")
        return call._replace(tool=call.tool or START_TOOL, text=text, failed=True)
    if not call.tool:
        return None
    if error := table(response, "error"):
        return call._replace(text=payloads.error_text(error), failed=True)
    result = table(response, "result")
    # The client is asked for more, or has only been given a task to follow.
    is_task = "task" in result and "content" not in result
    if is_task or text_of(result, "resultType") not in ("", "complete"):
        return None
    return call._replace(text=result_text(result), failed=payloads.is_error(result))


def _death(payload: Json, when: str) -> str:
    status = int(_number(payload, "exit_status"))
    how = f"was killed by signal {-status}" if status < 0 else f"exited with status {status}"
    return ": ".join(filter(None, [f"The server {how} {when}", text_of(payload, "last_words")]))


def _folder_of(root: object) -> str:
    try:
        address = urlsplit(text_of(root, "uri"))
    except ValueError:
        return ""
    path = unquote(address.path) if address.scheme == "file" else ""
    return re.sub(r"^/(?=\w:)", "", path) if sys.platform == "win32" else path


def _number(payload: Json, key: str) -> float:
    value = payload.get(key)
    # The comparison is false for NaN too.
    return value if isinstance(value, int | float) and abs(value) < 2**53 else 0
