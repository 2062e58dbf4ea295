"""A conversation with a server of either era: the handshake, the tool list and tool calls."""

import json
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass, replace
from typing import Any
from urllib.parse import urlsplit

from mcp.types import METHOD_NOT_FOUND
from mcp.types.version import LATEST_HANDSHAKE_VERSION, LATEST_MODERN_VERSION

from forecalld import __version__
from forecalld.connect.channel import Answer, Channel, Lost, Silence, refused
from forecalld.connect.reply import Reply, read_reply
from forecalld.connect.supervisor import MAX_MESSAGE_BYTES
from forecalld.connect.target import Target
from forecalld.errors import ForecallError
from forecalld.json_values import is_nested_beyond, items_of, text_of
from forecalld.net import mcp_headers

MAX_PAGES = 1000
MAX_NESTING = 400
DISCOVER_SECONDS = 3.0
EMPTY_CURSOR_SECONDS = 5.0
META = "io.modelcontextprotocol/"
_CLIENT = {"name": "forecall", "version": __version__}
_WRONG_TRANSPORT = (400, 404, 405, 406)
_UNAUTHORIZED = (401, 403)


@dataclass(frozen=True)
class Greeting:
    version: str
    modern: bool
    server: dict[str, Any]
    instructions: object
    has_tools: bool


@contextmanager
def connect(target: Target, seconds: float) -> Iterator["Session"]:
    """`seconds` bounds the handshake and the tool list together, and then each call."""
    target.check()
    with closing(Session(target, seconds)) as session:
        session.open()
        yield session


class Session:
    greeting: Greeting

    def __init__(self, target: Target, seconds: float) -> None:
        self.target = target
        self._seconds = seconds
        self._deadline = 0.0
        self._channel: Channel | None = None
        self._last_noise = ""
        self._schemas: dict[str, object] = {}

    @property
    def noise(self) -> str:
        """The first line on stdout that was no message."""
        return self._channel.safe(self._channel.noise) if self._channel else self._last_noise

    def open(self) -> None:
        self._deadline = time.monotonic() + self._seconds
        first, *fallback = _routes(self.target)
        try:
            self._greet(*first)
        except Lost as lost:
            # An old stdio server may exit at `server/discover`, which it does not know.
            if not fallback or (first[0].url and lost.status not in _WRONG_TRANSPORT):
                raise
            try:
                self._greet(*fallback[0])
            except Lost as again:
                telling = again.status in _UNAUTHORIZED or not first[0].url
                raise (again if telling else lost) from None

    def close(self) -> None:
        self._last_noise = self.noise
        channel, self._channel = self._channel, None
        if channel:
            channel.close()

    def list_tools(self) -> list[Any]:
        """Every page, with each tool as it was on the wire."""
        if self._channel is None:
            self.open()
        tools: list[Any] = []
        cursors: set[str] = set()
        params: dict[str, Any] = {}
        size = 0
        while True:
            page = self._page_or_end(tools) if params == {"cursor": ""} else self._page(params)
            tools += page["tools"]
            size += len(json.dumps(page))
            cursor = page.get("nextCursor")
            if cursor is None or (cursor == "" and repr(cursor) in cursors):
                break
            if repr(cursor) in cursors or len(cursors) >= MAX_PAGES or size > MAX_MESSAGE_BYTES:
                why = "repeats a cursor" if repr(cursor) in cursors else "goes on and on"
                raise ForecallError(
                    f"the tool list never ends: at page {len(cursors) + 1:,} the server {why}",
                    "the last page must leave out `nextCursor`",
                )
            cursors.add(repr(cursor))
            params = {"cursor": cursor}
        named = (tool for tool in tools if isinstance(tool, dict))
        self._schemas = {str(tool.get("name")): tool.get("inputSchema") for tool in named}
        return tools

    def call(self, name: str, arguments: dict[str, Any]) -> Reply:
        """A call that hangs or kills the server is a reply too; the next one connects again."""
        if self._channel is None:
            self.open()
        self._deadline = time.monotonic() + self._seconds
        try:
            answer = self._request("tools/call", {"name": name, "arguments": arguments})
        except ForecallError as error:
            if isinstance(error, Lost) and error.status in _UNAUTHORIZED:
                raise
            self.close()
            return Reply("no_answer", str(error))
        if answer.error:
            data = "" if answer.error.data is None else f"\n{json.dumps(answer.error.data)}"
            return Reply("error", answer.error.message + data)
        return read_reply(answer.result)

    def _greet(self, target: Target, discover_first: bool) -> None:
        self.close()
        self._channel = channel = Channel(target)
        discovery = channel.ask(*self._stamped("server/discover", {})) if discover_first else 0
        found = self._discovered(discovery) if discovery else None
        self.greeting = (_modern(found) if found else None) or self._initialize(found)
        self.target = target

    def _discovered(self, number: int) -> Answer | None:
        """None after a short silence, which is how some old servers treat an unknown method."""
        assert self._channel
        wait = min(DISCOVER_SECONDS, self._seconds / 3)
        try:
            answer = self._channel.answer(number, min(self._deadline, time.monotonic() + wait))
        except Silence:
            return None
        if answer.status in _UNAUTHORIZED:
            raise refused(answer.status)
        return answer

    def _initialize(self, found: Answer | None) -> Greeting:
        assert self._channel
        offer = {
            "protocolVersion": LATEST_HANDSHAKE_VERSION,
            "capabilities": {},
            "clientInfo": _CLIENT,
        }
        answer = self._wait("initialize", self._channel.ask("initialize", offer))
        if answer.error is None:
            version = answer.result.get("protocolVersion")
            usable = isinstance(version, str) and version.isascii() and version.isprintable()
            agreed = str(version).strip() if usable else LATEST_HANDSHAKE_VERSION
            self._channel.notify("notifications/initialized", mcp_headers.of_session(agreed))
            return _greeting(answer.result, agreed, False, answer.result.get("serverInfo"))
        # The silence may have been a modern server that was slow to start.
        if found is None:
            found = self._discovered(self._channel.ask(*self._stamped("server/discover", {})))
        if found and (greeting := _modern(found)):
            return greeting
        raise self._failure("initialize", answer)

    def _page(self, params: dict[str, Any]) -> dict[str, Any]:
        answer = self._request("tools/list", params)
        if answer.error:
            if answer.error.code == METHOD_NOT_FOUND and not (self.greeting.has_tools or params):
                return {"tools": []}
            raise self._failure("tools/list", answer)
        if not isinstance(answer.result.get("tools"), list):
            raise ForecallError(
                "the answer to tools/list has no `tools` array", "correct the server"
            )
        return answer.result

    def _page_or_end(self, seen: list[Any]) -> dict[str, Any]:
        """The specification makes "" a cursor like any other, but Go servers end a list with it."""
        deadline = self._deadline
        self._deadline = min(deadline, time.monotonic() + EMPTY_CURSOR_SECONDS)
        try:
            page = self._request("tools/list", {"cursor": ""}).result
        except ForecallError:
            # The server may be gone or stuck; a later call connects again.
            self.close()
            return {"tools": []}
        finally:
            self._deadline = deadline
        known = set(map(_tool_key, seen))
        offered = items_of(page, "tools")
        new = [tool for tool in offered if _tool_key(tool) not in known]
        # A server that has started over would only repeat its pages.
        return page if new and len(new) == len(offered) else {"tools": new}

    def _request(self, method: str, params: dict[str, Any]) -> Answer:
        assert self._channel
        if self.greeting.modern:
            return self._wait(method, self._channel.ask(*self._stamped(method, params)))
        headers = mcp_headers.of_session(self.greeting.version)
        return self._wait(method, self._channel.ask(method, params, headers))

    def _wait(self, method: str, number: int) -> Answer:
        assert self._channel
        try:
            answer = self._channel.answer(number, self._deadline)
        except Silence:
            raise Silence(
                f"timed out after {self._seconds:g} s, waiting for the server's answer to {method}"
                + self._channel.last_words(),
                "check that it is an MCP server; if it is only slow, raise --timeout",
            ) from None
        if answer.status in _UNAUTHORIZED:
            raise refused(answer.status)
        if is_nested_beyond(answer.result, MAX_NESTING):
            raise ForecallError(
                f"the answer to {method} is nested over {MAX_NESTING} deep", "correct the server"
            )
        return answer

    def _stamped(
        self, method: str, params: dict[str, Any]
    ) -> tuple[str, dict[str, Any], dict[str, str]]:
        """A request of the stateless era, which carries its own version and routing headers."""
        meta = {
            f"{META}protocolVersion": LATEST_MODERN_VERSION,
            f"{META}clientCapabilities": {},
            f"{META}clientInfo": _CLIENT,
        }
        headers = mcp_headers.of_request(LATEST_MODERN_VERSION, method, params, self._schemas)
        return method, {**params, "_meta": meta}, headers

    def _failure(self, method: str, answer: Answer) -> ForecallError:
        assert self._channel
        assert answer.error
        data = answer.error.data
        if isinstance(data, dict) and "supported" in data:
            versions = self._channel.safe(json.dumps(data["supported"]))
            return ForecallError(f"the server speaks only MCP {versions}", "upgrade Forecall")
        if answer.status:
            return refused(answer.status)
        said = self._channel.safe(answer.error.message)
        return ForecallError(
            f"{method} failed with error {answer.error.code}: {said}{self._channel.last_words()}",
            "check that it is an MCP server, and see its log",
        )


def _tool_key(tool: object) -> str:
    return text_of(tool, "name") or json.dumps(tool)


def _routes(target: Target) -> list[tuple[Target, bool]]:
    """Each transport to try, and whether to open with `server/discover`."""
    if target.transport == "stdio":
        return [(target, True), (target, False)]
    old = (replace(target, transport="sse"), False)
    if target.transport == "sse":
        return [old]
    looks_old = urlsplit(target.url).path.rstrip("/").endswith("/sse")
    return [old, (target, True)] if looks_old else [(target, True), old]


def _modern(found: Answer) -> Greeting | None:
    versions, meta = found.result.get("supportedVersions"), found.result.get("_meta")
    if not isinstance(versions, list) or LATEST_MODERN_VERSION not in versions:
        return None
    server = meta.get(f"{META}serverInfo") if isinstance(meta, dict) else None
    return _greeting(found.result, LATEST_MODERN_VERSION, True, server)


def _greeting(result: dict[str, Any], version: str, modern: bool, server: object) -> Greeting:
    capabilities = result.get("capabilities")
    has_tools = isinstance(capabilities, dict) and "tools" in capabilities
    named = server if isinstance(server, dict) else {}
    return Greeting(version, modern, named, result.get("instructions"), has_tools)
