"""Raw JSON-RPC over one of the SDK's transports, for code that blocks.

The SDK's session is not used: it edits tools, and rejects a whole list for one that is malformed.
"""

import itertools
import json
import logging
import queue
import time
from collections.abc import Mapping
from contextlib import ExitStack
from dataclasses import dataclass
from typing import Any

import anyio
import httpx2
from anyio.from_thread import start_blocking_portal
from mcp import types
from mcp.shared.message import ClientMessageMetadata, SessionMessage

from forecalld.connect import lenient
from forecalld.connect.target import Target, redact_but_paths
from forecalld.connect.traffic import HttpNotes
from forecalld.connect.transports import ErrorOutput, open_stdio, open_web
from forecalld.errors import ForecallError
from forecalld.text import one_line
from redaction import redact
from redaction.engine import hide

SHOWN_STDERR_LINES = 8
_NEEDS_KEY = 'give its key with --header "Authorization: Bearer KEY"'
_UNTRUSTED = "set SSL_CERT_FILE to the certificate of the CA that signed it"
_HINTS = {
    401: _NEEDS_KEY,
    403: _NEEDS_KEY,
    **dict.fromkeys((429, 502, 503, 504), "try again later"),
}


class Lost(ForecallError):
    """The connection is over."""

    def __init__(self, message: str, hint: str, status: int = 0, challenge: str = "") -> None:
        super().__init__(message, hint)
        self.status = status
        # The WWW-Authenticate header that came with the status.
        self.challenge = challenge


class Silence(ForecallError):
    """No answer came in time."""


@dataclass(frozen=True)
class Answer:
    result: dict[str, Any]
    error: types.ErrorData | None = None
    # The HTTP status that refused the request, if one did.
    status: int = 0


def refused(status: int, challenge: str = "") -> Lost:
    phrase = httpx2.codes.get_reason_phrase(status)
    hint = _HINTS.get(status, "check that the URL is the server's MCP endpoint")
    if 300 <= status < 400:
        hint = "that redirect is not followed; give the final URL"
    return Lost(f"the server answered HTTP {status} {phrase}".strip(), hint, status, challenge)


class Channel:
    def __init__(self, target: Target) -> None:
        lenient.install()
        # The SDK would log whole messages to stderr.
        logging.getLogger("mcp").setLevel(logging.CRITICAL + 1)
        self.target = target
        self.noise = ""
        self.http = HttpNotes()
        # Set when the server says that its tool list has changed.
        self.tools_changed = False
        self._errors = ErrorOutput()
        self._ids = itertools.count(1)
        self._status = 0
        self._answers: dict[str, Answer] = {}
        self._inbox: queue.SimpleQueue[tuple[object, Answer] | BaseException] = queue.SimpleQueue()
        self._outbox, self._outgoing = anyio.create_memory_object_stream[SessionMessage](1000)
        self._stack = ExitStack()
        self._stack.enter_context(self._outbox)
        self._stack.enter_context(self._outgoing)
        self._portal = self._stack.enter_context(start_blocking_portal())
        task = self._portal.start_task_soon(self._run)
        self._stack.callback(task.cancel)

    def close(self) -> None:
        """Returns once a stdio server is gone."""
        self._stack.close()

    def ask(
        self, method: str, params: dict[str, Any], headers: Mapping[str, str] | None = None
    ) -> int:
        request = types.JSONRPCRequest(
            jsonrpc="2.0", id=(number := next(self._ids)), method=method, params=params
        )
        self._send(request, headers)
        return number

    def notify(self, method: str, headers: Mapping[str, str] | None = None) -> None:
        self._send(types.JSONRPCNotification(jsonrpc="2.0", method=method), headers)

    def answer(self, number: int, deadline: float) -> Answer:
        """The deadline is put off by `http.waited_seconds`, which may grow meanwhile."""
        while str(number) not in self._answers:
            left = deadline + self.http.waited_seconds - time.monotonic()
            if left <= 0:
                raise Silence("the server did not answer in time")
            try:
                item = self._inbox.get(timeout=left)
            except queue.Empty:
                continue
            if isinstance(item, BaseException):
                self.close()
                raise self._explained(item)
            # Some servers echo the id as a string, and an error may have none.
            answered, answer = item
            self._answers[str(number if answered is None else answered)] = answer
        return self._answers.pop(str(number))

    def safe(self, text: str, limit: int = 300) -> str:
        """A server's words, fit for a message."""
        text = hide(text, self.target.secrets())[:4000]
        if self.target.shows_paths and self.target.transport == "stdio":
            return one_line(redact_but_paths(text, self.target.cwd), limit)
        return one_line(redact(text), limit)

    def last_words(self) -> str:
        lines = self._errors.text().splitlines()[-SHOWN_STDERR_LINES:]
        said = [f"\n  stdout: {self.safe(self.noise)}"] if self.noise else []
        return "".join(said + [f"\n  stderr: {self.safe(line)}" for line in lines if line.strip()])

    def _send(self, message: types.JSONRPCMessage, headers: Mapping[str, str] | None) -> None:
        wrapped = SessionMessage(message, ClientMessageMetadata(headers=dict(headers or {})))
        self._portal.call(self._outbox.send, wrapped)

    async def _run(self) -> None:
        ending: BaseException = EOFError()
        try:
            async with (
                open_stdio(self.target, self._errors)
                if self.target.transport == "stdio"
                else open_web(self.target, self._note_status, self.http) as (incoming, outgoing),
                anyio.create_task_group() as tasks,
            ):
                tasks.start_soon(self._write, outgoing)
                async for item in incoming:
                    self._receive(item)
                tasks.cancel_scope.cancel()
        except Exception as error:  # noqa: BLE001
            # Not swallowed: the thread that waits for an answer raises it.
            ending = error
        self._inbox.put(ending)

    async def _write(self, outgoing: Any) -> None:
        async for message in self._outgoing:
            self._trace(">", message)
            try:
                await outgoing.send(message)
            except (anyio.BrokenResourceError, anyio.ClosedResourceError):
                return

    def _note_status(self, status: int) -> None:
        self._status = status if status >= 300 else 0
        # On the old transport the SDK drops a refused POST, and its request would wait for ever.
        if status >= 400 and self.target.transport == "sse":
            self._inbox.put(refused(status, self.http.challenge))

    def _trace(self, direction: str, item: SessionMessage | Exception) -> None:
        if not self.target.trace:
            return
        if isinstance(item, Exception):
            text = f"not JSON-RPC: {item}"
        else:
            sent = item.message.model_dump(by_alias=True, exclude_unset=True)
            text = json.dumps(sent, ensure_ascii=False)
        self.target.trace(direction, text, self.target.secrets())

    def _receive(self, item: SessionMessage | Exception) -> None:
        self._trace("<", item)
        if isinstance(item, lenient.Noise):
            self.noise = self.noise or str(item).strip()
        elif isinstance(item, Exception):
            self._inbox.put(item)
        elif isinstance(message := item.message, types.JSONRPCResponse):
            self._inbox.put((message.id, Answer(message.result)))
        elif isinstance(message, types.JSONRPCError):
            self._inbox.put((message.id, Answer({}, message.error, self._status)))
        elif isinstance(message, types.JSONRPCRequest):
            self._outbox.send_nowait(SessionMessage(_reply_to(message)))
        elif message.method == "notifications/tools/list_changed":
            self.tools_changed = True

    def _explained(self, error: BaseException) -> BaseException:
        while isinstance(error, BaseExceptionGroup):
            error = error.exceptions[0]
        if isinstance(error, ForecallError):
            return error
        if isinstance(error, httpx2.HTTPStatusError):
            return refused(error.response.status_code, self.http.challenge)
        if isinstance(error, lenient.Unreadable):
            return ForecallError(f"the server's answer {error}", "correct the server")
        if isinstance(error, anyio.WouldBlock):
            return ForecallError("the server floods us with requests", "correct the server")
        if self.target.transport == "stdio":
            failed = f"could not be started: {error.strerror}" if isinstance(error, OSError) else ""
            ending = self.safe(self._errors.ending() or failed or "closed its output")
            return Lost(
                f"the server `{self.target.shown()}` {ending}{self.last_words()}",
                "check that this command starts an MCP server on stdio",
            )
        cause = "it closed the connection" if isinstance(error, EOFError) else str(error)
        return Lost(
            f"cannot talk to {self.target.shown()}: {self.safe(cause or type(error).__name__)}",
            _UNTRUSTED
            if "CERTIFICATE" in cause
            else "check the URL, and that the server is running",
        )


def _reply_to(request: types.JSONRPCRequest) -> types.JSONRPCMessage:
    """We announce no capability, so a ping is all that a server may ask."""
    if request.method == "ping":
        return types.JSONRPCResponse(jsonrpc="2.0", id=request.id, result={})
    error = types.ErrorData(code=types.METHOD_NOT_FOUND, message="Method not found")
    return types.JSONRPCError(jsonrpc="2.0", id=request.id, error=error)
