"""A conversation with a server of either era: the handshake, the tool list and tool calls."""

import json
import time
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from dataclasses import replace
from typing import Any, NamedTuple, TypeVar
from urllib.parse import urlsplit

from mcp.types import METHOD_NOT_FOUND
from mcp.types.version import LATEST_HANDSHAKE_VERSION, LATEST_MODERN_VERSION

from forecalld.connect import greeting, paging, versions
from forecalld.connect.access import Access
from forecalld.connect.answers import SESSION_ENDED, TURNED_AWAY, as_reply, ends_session
from forecalld.connect.channel import Answer, Channel, Lost, Silence, refused
from forecalld.connect.greeting import Greeting
from forecalld.connect.reply import Reply
from forecalld.connect.target import Target
from forecalld.errors import ForecallError
from forecalld.json_values import is_nested_beyond
from forecalld.net import mcp_headers

MAX_NESTING = 400
DISCOVER_SECONDS = 3.0
EMPTY_CURSOR_SECONDS = 5.0
MOST_SETTLE_ROUNDS = 8
_WRONG_TRANSPORT = (400, 404, 405, 406)
_UNAUTHORIZED = (401, 403)
T = TypeVar("T")


class _Route(NamedTuple):
    """One way to open a session."""

    target: Target
    # Whether to open with `server/discover`, before the older `initialize`.
    discover_first: bool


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
        self._offer: str = LATEST_HANDSHAKE_VERSION
        self._access = Access(target)

    @property
    def noise(self) -> str:
        """The first line on stdout that was no message."""
        return self._channel.safe(self._channel.noise) if self._channel else self._last_noise

    def open(self) -> None:
        self._access.load()
        self._with_access(self._try_routes)

    def close(self) -> None:
        self._last_noise = self.noise
        channel, self._channel = self._channel, None
        if channel:
            channel.close()

    def list_tools(self, *, until: str = "") -> list[Any]:
        """Every page, with each tool as it was on the wire, once the list has stopped changing.

        It does not wait for changes to a list that has the tool named by `until`.
        """
        tools = self._pages()
        for _ in range(MOST_SETTLE_ROUNDS):
            if not self._may_change() or (until and until in self._schemas):
                return tools
            # Not every transport brings the server's notice of a change, so the list is read again.
            time.sleep(self.target.settle_seconds)
            self._restart_clock()
            try:
                before, tools = tools, self._pages()
            except (Lost, Silence):
                self.close()
                self.target.tell("the tool list may change, and could not be read a second time")
                return tools
            if sorted(map(json.dumps, before)) == sorted(map(json.dumps, tools)):
                return tools
        self.target.tell("the tool list is still changing, so this one may be incomplete")
        return tools

    def call(self, name: str, arguments: dict[str, Any], *, widen_scope: bool = False) -> Reply:
        """A call that hangs or kills the server is a reply too; the next one connects again.

        With `widen_scope`, a person may be asked to grant a scope that the tool needs.
        """
        was_connected = self._channel is not None
        params = {"name": name, "arguments": arguments}
        try:
            if not was_connected:
                self.open()
                if self.greeting.tools_may_change:
                    # A server that has started again may add this tool late again.
                    self.list_tools(until=name)
                was_connected = True
            self._restart_clock()
            return as_reply(self._request("tools/call", params, widen_scope=widen_scope))
        except ForecallError as error:
            if isinstance(error, Lost) and error.status in (*TURNED_AWAY, SESSION_ENDED):
                return Reply("refused", str(error), status=error.status, hint=error.hint)
            if not was_connected:
                raise
            self.close()
            return Reply("no_answer", str(error), hint=error.hint)

    def _may_change(self) -> bool:
        if not (self._channel and self.target.settle_seconds):
            return False
        return self.greeting.tools_may_change or self._channel.tools_changed

    def _pages(self) -> list[Any]:
        if self._channel is None:
            self.open()
        tools = paging.all_tools(self._page, self._page_after_empty_cursor)
        named = (tool for tool in tools if isinstance(tool, dict))
        self._schemas = {str(tool.get("name")): tool.get("inputSchema") for tool in named}
        return tools

    def _with_access(self, step: Callable[[], T], *, widen_scope: bool = False) -> T:
        """Takes the step again with a refreshed token, and then with a new sign-in."""
        renewals_left = 2
        while True:
            try:
                return step()
            except Lost as lost:
                lacks_scope = widen_scope and "insufficient_scope" in lost.challenge
                may_renew = renewals_left and (lost.status == 401 or lacks_scope)
                if not (may_renew and self._access.renew(lost)):
                    raise self._access.explained(lost) from None
                renewals_left -= 1
                self.close()

    def _restart_clock(self) -> None:
        self._deadline = time.monotonic() + self._seconds
        if self._channel:
            self._channel.http.waited_seconds = 0

    def _try_routes(self) -> None:
        self._restart_clock()
        first, *fallback = _routes(self._access.signed(self.target))
        try:
            self._greet(first)
        except Lost as lost:
            if not fallback or (lost.status and lost.status not in _WRONG_TRANSPORT):
                raise
            # An old server may exit or hang up at `server/discover`, which it does not know.
            hung_up = first.discover_first and not lost.status
            try:
                self._greet(first._replace(discover_first=False) if hung_up else fallback[0])
            except Lost as again:
                says_more = again.status in _UNAUTHORIZED or not lost.status
                raise (again if says_more else lost) from None

    def _greet(self, route: _Route) -> None:
        self.close()
        self._channel = Channel(route.target)
        self._channel.http.patience_seconds = self._seconds
        try:
            found = self._discover() if route.discover_first else None
            modern = greeting.from_discover(found.result) if found else None
            self.greeting = modern or self._initialize(found)
        except ForecallError:
            self.close()
            raise
        self.target = route.target

    def _discover(self) -> Answer | None:
        """None after a short silence, which is how some old servers treat an unknown method."""
        assert self._channel
        number = self._channel.ask(*self._stamped("server/discover", {}))
        wait = min(DISCOVER_SECONDS, self._seconds / 3)
        try:
            return self._channel.answer(number, min(self._deadline, time.monotonic() + wait))
        except Silence:
            return None

    def _offer_versions(self) -> Answer:
        """A server should answer with a version that it speaks, but some refuse ours."""
        assert self._channel
        while True:
            offer = greeting.initialize_params(self._offer)
            answer = self._wait("initialize", self._channel.ask("initialize", offer))
            older = answer.error and versions.next_offer(self._offer, answer.error, answer.status)
            if not older:
                return answer
            self._offer = older

    def _initialize(self, found: Answer | None) -> Greeting:
        assert self._channel
        answer = self._offer_versions()
        if answer.error is None:
            agreed = greeting.from_initialize(answer.result, self._offer)
            headers = mcp_headers.of_session(agreed.version)
            self._channel.notify("notifications/initialized", headers)
            return agreed
        # Another transport starts again from the newest version.
        self._offer = LATEST_HANDSHAKE_VERSION
        if found and found.status in _UNAUTHORIZED:
            raise refused(found.status, self._channel.http.challenge)
        # The silence may have been a modern server that was slow to start.
        if found is None:
            found = self._discover()
        if found and (modern := greeting.from_discover(found.result)):
            return modern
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

    def _page_after_empty_cursor(self) -> dict[str, Any]:
        """It may be past the end of the list, so neither a refusal nor silence is an error."""
        deadline = self._deadline
        self._deadline = min(deadline, time.monotonic() + EMPTY_CURSOR_SECONDS)
        try:
            return self._request("tools/list", {"cursor": ""}).result
        except ForecallError:
            # The server may be gone or stuck; a later call connects again.
            self.close()
            return {"tools": []}
        finally:
            self._deadline = deadline

    def _request(self, method: str, params: dict[str, Any], *, widen_scope: bool = False) -> Answer:
        def in_a_live_session() -> Answer:
            try:
                return self._send(method, params)
            except Lost as lost:
                if lost.status != SESSION_ENDED:
                    raise
                # The session has expired, and the specification tells a client to start another.
                return self._send(method, params)

        return self._with_access(in_a_live_session, widen_scope=widen_scope)

    def _send(self, method: str, params: dict[str, Any]) -> Answer:
        if self._channel is None:
            self._try_routes()
        try:
            answer = self._exchange(method, params)
        except Lost:
            # On the old transport a refusal ends the connection.
            if self.target.transport == "sse":
                self.close()
            raise
        if not self.greeting.modern and ends_session(answer):
            self.close()
            raise Lost("the server has ended our session", "see the server's log", SESSION_ENDED)
        if answer.status in TURNED_AWAY:
            raise refused(answer.status)
        return answer

    def _exchange(self, method: str, params: dict[str, Any]) -> Answer:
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
            raise refused(answer.status, self._channel.http.challenge)
        if is_nested_beyond(answer.result, MAX_NESTING):
            raise ForecallError(
                f"the answer to {method} is nested over {MAX_NESTING} deep", "correct the server"
            )
        return answer

    def _stamped(
        self, method: str, params: dict[str, Any]
    ) -> tuple[str, dict[str, Any], dict[str, str]]:
        """A request of the stateless era, which carries its own version and routing headers."""
        headers = mcp_headers.of_request(LATEST_MODERN_VERSION, method, params, self._schemas)
        return method, {**params, "_meta": greeting.modern_meta()}, headers

    def _failure(self, method: str, answer: Answer) -> ForecallError:
        assert self._channel
        assert answer.error
        said = self._channel.safe(answer.error.message)
        if method == "initialize" and (listed := versions.listed_in(answer.error)):
            return versions.none_in_common(listed, said)
        if answer.status:
            return refused(answer.status)
        return ForecallError(
            f"{method} failed with error {answer.error.code}: {said}{self._channel.last_words()}",
            "check that it is an MCP server, and see its log",
        )


def _routes(target: Target) -> list[_Route]:
    """In the order in which they are tried."""
    new = _Route(target, discover_first=True)
    if target.transport == "stdio":
        return [new, _Route(target, discover_first=False)]
    old = _Route(replace(target, transport="sse"), discover_first=False)
    if target.transport == "sse":
        return [old]
    looks_old = urlsplit(target.url).path.rstrip("/").endswith("/sse")
    return [old, new] if looks_old else [new, old]
