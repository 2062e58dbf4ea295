"""Follows the requests of one connection to their responses, and tells the daemon of them.

`clients/events/wrap.py` reads the events that are written here.
"""

import json
import os
import re
import time
from collections.abc import Callable, Mapping

from forecalld.wrap import editing
from forecalld.wrap.courier import Courier, Parcel
from forecalld.wrap.last_words import LastWords
from forecalld.wrap.lines import TooLong
from hook import frame

CALL, LIST = "tools/call", "tools/list"
CLIENT_INFO = "io.modelcontextprotocol/clientInfo"
MAX_OPEN_REQUESTS = 1024
MAX_ROOTS = 50
# A client starts all its servers at once, and each may list hundreds of tools.
LIST_PATIENCE_SECONDS = 1.0
# The daemon leaves when it is idle. After this long, a request wakes it for the response.
WAKE_AFTER_SECONDS = 60
# MCP does not say where a conversation ends, so a pause of this length is taken for that.
CONVERSATION_GAP_SECONDS = 600
_ID = rb'"id"\s*:\s*("[^"\\]*"|-?\d+)'
_VERSION = rb'"jsonrpc"\s*:\s*"2\.0"'
_ID_AT_HEAD = rb"\s*\{\s*(?:%b\s*,\s*)?%b" % (_VERSION, _ID)
_ID_AT_TAIL = rb"%b\s*(?:,\s*%b\s*)?\}\s*$" % (_ID, _VERSION)

# Not `json_values.Json`, as that would load `typing`.
Message = dict[str, object]


class _Request:
    def __init__(self, method: str, json_text: bytes) -> None:
        self.method, self.json_text, self.began = method, json_text, time.monotonic()


class Traffic:
    def __init__(self, courier: Courier, about: Mapping[str, object]) -> None:
        self._courier = courier
        self._about = {**about, "forecall_wrap": _new_id(), "conversation": _new_id()}
        self._open: dict[object, _Request] = {}
        # What each tool's description gains. A change would void the client's prompt cache.
        self._pitfalls: dict[str, str] = {}
        self._has_answered = False
        self._told_at = time.time()
        self.last_words = LastWords()

    def begin(self) -> None:
        self._tell({})

    def may_edit(self) -> bool:
        return bool(self._open)

    def from_client(self, line: bytes | TooLong, _is_held: bool) -> None:
        if not isinstance(line, TooLong):
            _each_message(line, self._take_request)
        elif re.search(rb'"tools\\?/call"', line.head + line.tail):
            self._count_too_large()

    def from_server(self, line: bytes | TooLong, is_held: bool) -> bytes | None:
        if isinstance(line, TooLong):
            request = self._open.pop(_id_at_either_end(line), None)
            if request and request.method == CALL:
                self._count_too_large()
            return None
        if self._has_answered and not self._open:
            return None
        return _each_message(
            line, lambda message, text: self._take_response(message, text, is_held and text is line)
        )

    def end(self, status: int, was_asked_to: bool) -> None:
        """Tells of a death that the client did not ask for, and waits a little for the daemon."""
        death: Message = {"exit_status": status, "last_words": self.last_words.reason()}
        calls = [request for request in list(self._open.values()) if request.method == CALL]
        if not (was_asked_to or self._has_answered):
            self._tell(death)
        elif not was_asked_to:
            for request in calls:
                self._tell(death, request)
        self._courier.catch_up()

    def _take_request(self, message: Message, json_text: bytes) -> None:
        method, params = message.get("method"), _object(message, "params")
        info = _object(params, "clientInfo") or _object(_object(params, "_meta"), CLIENT_INFO)
        if isinstance(name := info.get("name"), str):
            self._about["client_info"] = name[:100]
        if isinstance(roots := _object(message, "result").get("roots"), list):
            self._about["roots"] = roots[:MAX_ROOTS]
        if method == "notifications/cancelled":
            self._open.pop(_key(params.get("requestId")), None)
        elif method in (CALL, LIST) and (key := _key(message.get("id"))) is not None:
            self._open_request(key, _Request(str(method), json_text))

    def _open_request(self, key: object, request: _Request) -> None:
        if self._has_answered and not self._open:
            self.last_words.forget()
        self._open[key] = request
        if len(self._open) > MAX_OPEN_REQUESTS:
            # Copied first, because the thread that reads responses removes requests too.
            self._open.pop(next(iter(list(self._open))), None)
        pause = time.time() - self._told_at
        if pause > CONVERSATION_GAP_SECONDS and len(self._open) == 1:
            self._about["conversation"] = _new_id()
        if pause > WAKE_AFTER_SECONDS:
            self.begin()

    def _take_response(self, message: Message, json_text: bytes, may_edit: bool) -> bytes | None:
        if "method" in message or not message.keys() & {"result", "error"}:
            return None
        self._has_answered = True
        request, result = self._open.pop(_key(message.get("id")), None), _object(message, "result")
        if request is None:
            return None
        if may_edit and request.method == LIST and isinstance(tools := result.get("tools"), list):
            return self._with_pitfalls(request, json_text, tools)
        if may_edit and result.get("isError") is True and isinstance(result.get("content"), list):
            hint = self._ask(request, json_text, self._courier.patience()).get("hint")
            return editing.with_text_block(json_text, hint) if isinstance(hint, str) else None
        self._tell({}, request, json_text)
        return None

    def _with_pitfalls(self, request: _Request, line: bytes, tools: list[object]) -> bytes | None:
        names = [tool.get("name") for tool in tools if isinstance(tool, dict)]
        if new := [name for name in names if isinstance(name, str) and name not in self._pitfalls]:
            # What is not said now is never said, so a daemon that is starting is waited for.
            seconds = LIST_PATIENCE_SECONDS if self._courier.catch_up() else 0
            told = _object(self._ask(request, line, seconds), "pitfalls")
            self._pitfalls.update({name: str(told.get(name, "")) for name in new})
        else:
            self._tell({}, request, line)
        is_changed = any(self._pitfalls.values())
        return editing.with_descriptions(line, self._pitfalls) if is_changed else None

    def _ask(self, request: _Request, response: bytes, seconds: float) -> Message:
        parcel = self._tell({"answer_by": time.time() + seconds}, request, response)
        answer = _parsed(self._courier.answer_to(parcel, seconds))
        return answer if isinstance(answer, dict) else {}

    def _tell(
        self, facts: Message, request: _Request | None = None, response: bytes = b""
    ) -> Parcel:
        """The two messages go as they are, which is quicker than printing them again."""
        self._told_at = time.time()
        facts = {**self._about, **facts, "at": self._told_at}
        parts = []
        if request:
            facts["duration_ms"] = (time.monotonic() - request.began) * 1000
            parts += [b',"request":', request.json_text]
        if response:
            parts += [b',"response":', response]
        return self._courier.send(b"".join([json.dumps(facts).encode()[:-1], *parts, b"}"]))

    def _count_too_large(self) -> None:
        self._courier.send(b"", frame.SENSOR + frame.TOO_LARGE)


def _each_message(line: bytes, take: Callable[[Message, bytes], bytes | None]) -> bytes | None:
    parsed = _parsed(line)
    if isinstance(parsed, dict):
        return take(parsed, line)
    # Revision 2025-03-26 allowed a batch of messages in one line.
    for message in parsed if isinstance(parsed, list) else ():
        if isinstance(message, dict):
            take(message, json.dumps(message).encode())
    return None


def _new_id() -> str:
    return os.urandom(12).hex()


def _parsed(line: bytes) -> object:
    try:
        return json.loads(line.decode(errors="surrogateescape"))
    except (ValueError, RecursionError):
        return None


def _object(parent: Message, key: str) -> Message:
    value = parent.get(key)
    return value if isinstance(value, dict) else {}


def _key(request_id: object) -> object:
    return request_id if type(request_id) in (str, int, float) else None


def _id_at_either_end(line: TooLong) -> object:
    """The SDKs put it first or last."""
    found = re.match(_ID_AT_HEAD, line.head) or re.search(_ID_AT_TAIL, line.tail)
    return _key(_parsed(found[1])) if found and b'"method"' not in line.head[:64] else None
