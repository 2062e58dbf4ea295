"""What the relay must know of JSON-RPC and Streamable HTTP: framing, headers and refusals."""

import base64
import json
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any, BinaryIO

import httpx

from forecalld.json_values import table, text_of
from forecalld.text import one_line

MAX_MESSAGE_BYTES = 16 * 2**20
SESSION_HEADER = "Mcp-Session-Id"
VERSION_HEADER = "MCP-Protocol-Version"
PARSE_ERROR = -32700
NOT_DELIVERED = -32000
_NAMED_BY = {"tools/call": "name", "prompts/get": "name", "resources/read": "uri"}
_PLAIN_HEADER = re.compile(r"(?!=\?base64\?)[!-~]([ -~]*[!-~])?")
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
        headers = {SESSION_HEADER: self.session, VERSION_HEADER: self.version}
        return {name: _header_value(value) for name, value in headers.items() if value}

    def headers(self, message: Message) -> dict[str, str]:
        headers = {
            "Content-Type": "application/json",
            "Accept": "application/json, text/event-stream",
        }
        if not message.version:
            return headers if message.method == "initialize" else headers | self.session_headers()
        routed = {VERSION_HEADER: message.version, "Mcp-Method": message.method}
        if name := text_of(message.params, _NAMED_BY.get(message.method, "")):
            routed["Mcp-Name"] = name
        headers |= {header: _header_value(value) for header, value in routed.items()}
        if message.method == "tools/call" and name in self.header_schemas:
            headers |= _argument_headers(self.header_schemas[name], message.params.get("arguments"))
        return headers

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
    data, kind = bytearray(), b""
    for line in _event_lines(chunks):
        name, _, value = line.removeprefix(b"\xef\xbb\xbf").partition(b":")
        if not line:
            if data.strip() and kind in (b"", b"message"):
                yield bytes(data[:-1])
            data, kind = bytearray(), b""
        elif name == b"data":
            data += value.removeprefix(b" ") + b"\n"
            _check_size(data)
        elif name == b"event":
            kind = value.strip()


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


def _event_lines(chunks: Iterable[bytes]) -> Iterator[bytes]:
    line, after_return = bytearray(), False
    for chunk in filter(None, chunks):
        for piece in (chunk.removeprefix(b"\n") if after_return else chunk).splitlines(True):
            line += piece.rstrip(b"\r\n")
            _check_size(line)
            if piece.endswith((b"\r", b"\n")):
                yield bytes(line)
                line.clear()
        after_return = chunk.endswith(b"\r")
    # A stream may end without closing its last event.
    yield from (bytes(line), b"")


def _whole(chunks: Iterable[bytes]) -> bytes:
    body = bytearray()
    for chunk in chunks:
        body += chunk
        _check_size(body)
    return bytes(body)


def _check_size(content: bytearray) -> None:
    if len(content) > MAX_MESSAGE_BYTES:
        raise Undelivered("the KB's answer is larger than 16 MiB")


def _header_value(value: str) -> str:
    if _PLAIN_HEADER.fullmatch(value):
        return value
    return f"=?base64?{base64.b64encode(value.encode(errors='replace')).decode()}?="


def _argument_headers(schema: object, arguments: object) -> dict[str, str]:
    # Few servers ask for these, and the SDK is slow to load.
    from mcp.shared import inbound

    if not inbound.find_invalid_x_mcp_header(schema):
        with suppress(UnicodeError):
            return inbound.mcp_param_headers(inbound.x_mcp_header_map(schema), table(arguments))
    return {}
