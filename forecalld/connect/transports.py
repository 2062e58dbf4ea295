"""Opens the SDK's three transports, and watches for the causes of failure that they hide."""

import os
import sys
import threading
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from typing import Any

import httpx2
from mcp.client.sse import sse_client
from mcp.client.stdio import StdioServerParameters, stdio_client
from mcp.client.streamable_http import streamable_http_client

from forecalld.connect import supervisor
from forecalld.connect.supervisor import MAX_MESSAGE_BYTES
from forecalld.connect.target import Target
from forecalld.connect.traffic import HttpNotes, Traffic
from forecalld.net import http

KEPT_STDERR_BYTES = 16_384


class ErrorOutput:
    """The end of what a server wrote to stderr. It stays in memory."""

    def __init__(self) -> None:
        self._tail = b""
        self._reader: threading.Thread | None = None

    def open(self) -> int:
        outlet, inlet = os.pipe()
        self._reader = threading.Thread(target=self._read, args=(outlet,), daemon=True)
        self._reader.start()
        return inlet

    def ending(self) -> str:
        """How the server ended, in the guard's words. Only for a transport that is closed."""
        if self._reader:
            self._reader.join(1)
        _, mark, ending = self._tail.decode(errors="replace").rpartition(supervisor.MARK)
        return ending.partition("\n")[0] if mark else ""

    def text(self) -> str:
        tail = self._tail if len(self._tail) < KEPT_STDERR_BYTES else self._tail.partition(b"\n")[2]
        return tail.decode(errors="replace").partition(supervisor.MARK)[0].strip()

    def _read(self, outlet: int) -> None:
        with open(outlet, "rb", buffering=0) as pipe:
            while chunk := pipe.read(2**16):
                self._tail = (self._tail + chunk)[-KEPT_STDERR_BYTES:]


@asynccontextmanager
async def open_stdio(target: Target, errors: ErrorOutput) -> AsyncIterator[Any]:
    command = list(target.command)
    # On Windows the SDK's job object does the guard's work.
    if sys.platform != "win32":
        command = [sys.executable, "-I", "-S", supervisor.__file__, str(os.getpid()), *command]
    server = StdioServerParameters.model_construct(
        command=command[0], args=command[1:], env=target.environment(), cwd=target.cwd or None
    )
    with open(errors.open(), "w") as errlog:
        async with stdio_client(server, errlog) as streams:
            yield streams


@asynccontextmanager
async def open_web(
    target: Target, on_status: Callable[[int], None], notes: HttpNotes | None = None
) -> AsyncIterator[Any]:
    """`on_status` hears the HTTP status of each POST, which the SDK keeps to itself."""
    client = _http_client(target)
    client.auth = Traffic(target, on_status, notes or HttpNotes())
    if target.transport == "sse":
        async with sse_client(
            target.url,
            httpx_client_factory=lambda headers=None, timeout=None, auth=None: client,
            max_sse_event_size=MAX_MESSAGE_BYTES,
        ) as streams:
            yield streams
        return
    async with (
        client,
        streamable_http_client(
            target.url, http_client=client, max_sse_event_size=MAX_MESSAGE_BYTES
        ) as streams,
    ):
        yield streams


def _http_client(target: Target) -> httpx2.AsyncClient:
    async def limit(response: httpx2.Response) -> None:
        if response.request.method == "POST":
            assert isinstance(response.stream, httpx2.AsyncByteStream)
            response.stream = _Limited(response.stream)

    client = http.async_sdk_client(target.url, target.network)
    # A compressed body could unpack to far more than the limit.
    client.headers["Accept-Encoding"] = "identity"
    client.headers.update(target.headers)
    client.event_hooks["response"].append(limit)
    return client


class _Limited(httpx2.AsyncByteStream):
    def __init__(self, stream: httpx2.AsyncByteStream) -> None:
        self._stream = stream

    async def __aiter__(self) -> AsyncIterator[bytes]:
        size = 0
        async for chunk in self._stream:
            size += len(chunk)
            if size > MAX_MESSAGE_BYTES:
                raise httpx2.ReadError("its answer is larger than 64 MiB")
            yield chunk

    async def aclose(self) -> None:
        await self._stream.aclose()
