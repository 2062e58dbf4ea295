"""Relays a stdio client's messages, unchanged, to a KB that speaks Streamable HTTP.

It moves bytes and does not use the SDK, whose models would drop what they do not know.
"""

import socket
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field

import httpx

from forecalld import config, log
from forecalld.net import addresses, http, mcp_headers
from forecalld.serve import relay_wire as wire
from forecalld.serve.relay_wire import Message, Undelivered

SILENCE_SECONDS = 120
FAREWELL_SECONDS = 2
MAX_OPEN_REQUESTS = 64


def run(url: str, key: str) -> int:
    addresses.origin(url)
    key = addresses.checked_key(key)
    with _http_client(url) as client:
        client.headers["Authorization"] = f"Bearer {key}"
        relay = Relay(client, url, _write_line)
        try:
            for line in wire.lines(sys.stdin.buffer):
                relay.accept(line)
            relay.finish()
        finally:
            relay.end_session()
    return 0


def _http_client(url: str) -> httpx.Client:
    # A desktop client starts us without the shell's proxy and CA variables.
    network = config.network_with_saved(http.network_from_environment())
    return http.http_client(url, network, SILENCE_SECONDS)


def _write_line(line: bytes) -> None:
    with suppress(BrokenPipeError):
        sys.stdout.buffer.write(line + b"\n")
        sys.stdout.buffer.flush()


@dataclass
class Exchange:
    """One message on its way, and the requests in it that still want an answer."""

    message: Message
    unanswered: list[object] = field(default_factory=list)
    response: httpx.Response | None = None
    cancelled: bool = False

    def cancel(self) -> None:
        self.cancelled = True
        if self.response and not self.response.is_closed:
            # Closing the response would not wake the thread that is reading it.
            with suppress(OSError):
                stream = self.response.extensions["network_stream"]
                stream.get_extra_info("socket").shutdown(socket.SHUT_RDWR)


class Relay:
    def __init__(self, client: httpx.Client, url: str, write: Callable[[bytes], None]) -> None:
        self._client, self._url, self._write = client, url, write
        self._writing = threading.Lock()
        self._renewing = threading.Lock()
        self._open: list[tuple[Exchange, threading.Thread]] = []
        self._routing = wire.Routing()
        self._handshake: list[Message] = []

    def accept(self, line: bytes | None) -> None:
        try:
            message = wire.read_message(line)
        except Undelivered as problem:
            self._emit(problem.answer(None))
            return
        if message.method == "notifications/cancelled" and self._cancel(message):
            return
        if message.method == "initialize":
            self._routing, self._handshake = wire.Routing(), [message]
        elif message.method == "notifications/initialized":
            self._handshake[1:] = [message]
        exchange = Exchange(message, list(message.request_ids))
        if exchange.unanswered and message.method != "initialize":
            self._start(exchange)
            return
        # What follows depends on the handshake, and notifications must keep their order.
        self._deliver(exchange)
        if message.method == "notifications/initialized":
            self._start_listening()

    def finish(self) -> None:
        for exchange, thread in self._open:
            if exchange.message.method != "subscriptions/listen" and not exchange.cancelled:
                thread.join()

    def end_session(self) -> None:
        if self._routing.session:
            with suppress(httpx.HTTPError):
                headers = self._routing.session_headers()
                self._client.delete(self._url, headers=headers, timeout=FAREWELL_SECONDS)
        # Python aborts if a thread is still writing to stdout as it exits.
        with self._writing:
            self._write = lambda line: None

    def _start(self, exchange: Exchange) -> None:
        self._open = [(other, thread) for other, thread in self._open if thread.is_alive()]
        if len(self._open) >= MAX_OPEN_REQUESTS:
            ending = (t for e, t in self._open if e.message.method != "subscriptions/listen")
            if (oldest := next(ending, None)) is None:
                self._fail(exchange, Undelivered("too many subscriptions are open"))
                return
            oldest.join()
        thread = threading.Thread(target=self._deliver, args=(exchange,), daemon=True)
        self._open.append((exchange, thread))
        thread.start()

    def _cancel(self, notice: Message) -> bool:
        """From 2026-07-28 on, closing the stream is how HTTP cancels, and no notice is sent."""
        for exchange, _ in self._open:
            if exchange.message.version and notice.params.get("requestId") in exchange.unanswered:
                exchange.cancel()
                return True
        return self._routing.stateless

    def _deliver(self, exchange: Exchange) -> None:
        problem: Undelivered | None = Undelivered("the relay was stopped by a bug of ours")
        with log.border("relay"):
            try:
                self._post_renewing(exchange)
                ended = Undelivered("the KB's reply held no answer to this request")
                problem = ended if exchange.unanswered else None
            except Undelivered as refusal:
                problem = refusal
            except (httpx.HTTPError, httpx.InvalidURL) as error:
                origin = addresses.origin(self._url)
                problem = Undelivered(f"no answer from the KB at {origin} ({type(error).__name__})")
        if problem and not exchange.cancelled:
            self._fail(exchange, problem)

    def _fail(self, exchange: Exchange, problem: Undelivered) -> None:
        for request_id in exchange.unanswered:
            self._emit(problem.answer(request_id))
        if not exchange.unanswered:
            print(f"forecall: a message was not delivered: {problem}", file=sys.stderr)

    def _post_renewing(self, exchange: Exchange) -> None:
        """A stdio client cannot know that its session expired, so we shake hands again for it."""
        session = self._routing.session
        try:
            self._post(exchange, self._emit)
        except Undelivered as refusal:
            if refusal.status != httpx.codes.NOT_FOUND or not session or exchange.message.version:
                raise
            with self._renewing:
                if self._routing.session == session:
                    for step in self._handshake:
                        self._post(Exchange(step, list(step.request_ids)), lambda line: None)
                    self._start_listening()
            self._post(exchange, self._emit)

    def _post(self, exchange: Exchange, emit: Callable[[bytes], None]) -> None:
        message = exchange.message
        with self._client.stream(
            "POST",
            self._url,
            content=message.raw,
            headers=self._routing.headers(message),
            timeout=self._timeout(endless=message.method == "subscriptions/listen"),
        ) as response:
            exchange.response = response
            if not response.is_success:
                raise wire.refusal(response)
            if message.method == "initialize":
                self._routing.session = response.headers.get(mcp_headers.SESSION_HEADER, "")
            if exchange.unanswered and not exchange.cancelled:
                self._pass_answers(exchange, wire.messages_in(response), emit)

    def _pass_answers(
        self, exchange: Exchange, answers: Iterator[Message], emit: Callable[[bytes], None]
    ) -> None:
        for answer in answers:
            self._routing.learn(exchange.message, answer)
            emit(answer.raw)
            exchange.unanswered = [id_ for id_ in exchange.unanswered if id_ not in answer.answers]
            if not exchange.unanswered:
                return

    def _start_listening(self) -> None:
        if self._routing.session:
            threading.Thread(target=self._listen, daemon=True).start()

    def _listen(self) -> None:
        """Passes on what the KB sends unasked. That stream is optional, so its loss is no error."""
        headers = {**self._routing.session_headers(), "Accept": "text/event-stream"}
        timeout = self._timeout(endless=True)
        # httpx raises RuntimeError once the client is closed.
        with (
            suppress(httpx.HTTPError, Undelivered, RuntimeError),
            self._client.stream("GET", self._url, headers=headers, timeout=timeout) as response,
        ):
            if response.is_success and wire.is_event_stream(response):
                for message in wire.messages_in(response):
                    self._emit(message.raw)

    def _timeout(self, *, endless: bool) -> httpx.Timeout:
        return httpx.Timeout(15, read=None if endless else SILENCE_SECONDS)

    def _emit(self, line: bytes) -> None:
        with self._writing:
            self._write(line)
