"""What the relay must know of JSON-RPC and Streamable HTTP: framing, headers and refusals."""

import json
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import chain
from typing import Any, BinaryIO

import httpx

from forecalld.json_values import table, text_of
from forecalld.net import mcp_headers
from forecalld.text import one_line

MAX_MESSAGE_BYTES = 16 * 2**20
PARSE_ERROR = -32700
NOT_DELIVERED = -32000
_TOO_LARGE = "the KB's answer is larger than 16 MiB"
_BAD_KEY = "check FORECALL_API_KEY, or run `forecall setup --key KEY`"
_ADVICE = {401: _BAD_KEY, 403: _BAD_KEY, 404: "check FORECALL_MCP_URL", 429: "try again later"}


class Undelivered(Exception):
    def __init__(
        self, message: str, code: int = NOT_DELIVERED, status: int = 0, data: object = None
    ) -> None:
        super().__init__(message)
        self.code, self.status, self.data = code, status, data

    def answer(self, request_id: object) -> bytes:
        error: dict[str, object] = {"code": self.code, "message": str(self)}
        if self.data is not None:
            error["data"] = self.data
        return json.dumps({"jsonrpc": "2.0", "id": request_id, "error": error}).encode()


@dataclass(frozen=True)
class Message:
    """A message or batch as it came, on one line, with the few things that are read from it."""

    raw: bytes
    parts: list[dict[str, Any]]

    @property
    def method(self) -> str:
        return text_of(self.parts[0], "method") if len(self.parts) == 1 else ""

    @property
    def params(self) -> dict[str, Any]:
        return table(self.parts[0], "params")

    @property
    def version(self) -> str:
        """Set only from revision 2026-07-28 on, where each request carries it."""
        meta = table(self.params, "_meta")
        return text_of(meta, "io.modelcontextprotocol/protocolVersion")

    @property
    def request_ids(self) -> list[object]:
        return [part["id"] for part in self.parts if "method" in part and "id" in part]

    @property
    def answers(self) -> list[object]:
        return [part.get("id") for part in self.parts if "result" in part or "error" in part]


@dataclass
class Routing:
    """What the headers of the next request depend on."""

    session: str = ""
    version: str = ""
    stateless: bool = False
    header_schemas: dict[str, object] = field(default_factory=dict)

    def session_headers(self) -> dict[str, str]:
        return mcp_headers.of_session(self.version, self.session)

    def headers(self, message: Message) -> dict[str, str]:
        headers = {
            "Content-Type": "application/json",
            "Accept": "application/json, text/event-stream",
        }
        if not message.version:
            return headers if message.method == "initialize" else headers | self.session_headers()
        return headers | mcp_headers.of_request(
            message.version, message.method, message.params, self.header_schemas
        )

    def learn(self, request: Message, answer: Message) -> None:
        result = table(answer.parts[0], "result")
        if request.method == "initialize" and result:
            self.version = text_of(result, "protocolVersion")
        self.stateless = self.stateless or bool(request.version and result)
        if b"x-mcp-header" in answer.raw and isinstance(tools := result.get("tools"), list):
            for tool in map(table, tools):
                self.header_schemas[text_of(tool, "name")] = tool.get("inputSchema")


def lines(stream: BinaryIO) -> Iterator[bytes | None]:
    """Each line that is not blank, and None for one that is too long."""
    while line := stream.readline(MAX_MESSAGE_BYTES + 1):
        if len(line) > MAX_MESSAGE_BYTES:
            while line and not line.endswith(b"\n"):
                line = stream.readline(MAX_MESSAGE_BYTES)
            yield None
        elif line.strip():
            yield line


def read_message(raw: bytes | None) -> Message:
    if raw is None:
        raise Undelivered("the message is larger than 16 MiB", PARSE_ERROR)
    try:
        value = json.loads(raw.decode("utf-8-sig"))
    except (ValueError, RecursionError):
        raise Undelivered("the message is not JSON that can be read", PARSE_ERROR) from None
    parts = value if isinstance(value, list) else [value]
    if not parts or not all(isinstance(part, dict) for part in parts):
        raise Undelivered("the message is not JSON-RPC", -32600)
    # Valid JSON has line breaks only between its tokens.
    return Message(raw.removeprefix(b"\xef\xbb\xbf").strip().translate(None, b"\r\n"), parts)


def is_event_stream(response: httpx.Response) -> bool:
    return bool(response.headers.get("content-type", "").lower().startswith("text/event-stream"))


def messages_in(response: httpx.Response) -> Iterator[Message]:
    chunks = response.iter_bytes()
    for body in event_data(chunks) if is_event_stream(response) else [_whole(chunks)]:
        try:
            message = read_message(body)
        except Undelivered:
            message = None
        if message is None or not all("jsonrpc" in part for part in message.parts):
            raise Undelivered(f"the KB answered HTTP {response.status_code}, but not in JSON-RPC")
        yield message


def event_data(chunks: Iterable[bytes]) -> Iterator[bytes]:
    """The data of each `message` event of a server-sent event stream."""
    import httpx2

    # A stream may end without closing its last event, and may begin with a byte order mark.
    stream = httpx2.Response(
        200,
        headers={"Content-Type": "text/event-stream; charset=utf-8-sig"},
        content=chain(chunks, [b"\n\n"]),
        request=httpx2.Request("GET", ""),
    )
    try:
        for event in httpx2.EventSource(stream, MAX_MESSAGE_BYTES):
            if event.event == "message" and event.data.strip():
                yield event.data.encode()
    except httpx2.SSEError:
        raise Undelivered(_TOO_LARGE) from None


def refusal(response: httpx.Response) -> Undelivered:
    """Names the status, and keeps the KB's own code and data, which a client negotiates with."""
    status = response.status_code
    error: object = None
    with suppress(Undelivered, httpx.HTTPError):
        error = read_message(_whole(response.iter_bytes())).parts[0].get("error")
    details = table(error)
    key = response.request.headers["Authorization"].removeprefix("Bearer ")
    said = error if isinstance(error, str) else text_of(error, "message")
    said = one_line(said.replace(key, "<SECRET>"), 300)
    message = f"the KB answered HTTP {status}" + (f": {said}" if said else "")
    if type(details.get("code")) is int:
        return Undelivered(message, details["code"], status, details.get("data"))
    advice = "redirects are not followed" if 300 <= status < 400 else _ADVICE.get(status)
    return Undelivered(f"{message}; {advice}" if advice else message, status=status)


def _whole(chunks: Iterable[bytes]) -> bytes:
    body = bytearray()
    for chunk in chunks:
        body += chunk
        if len(body) > MAX_MESSAGE_BYTES:
            raise Undelivered(_TOO_LARGE)
    return bytes(body)
