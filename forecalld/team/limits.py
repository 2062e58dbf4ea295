"""How much one key may send, and how fast."""

import json
import math
import zlib
from collections.abc import Mapping

import anyio
from starlette.requests import Request

MEBIBYTE = 1024 * 1024
MAX_BODY_BYTES = MEBIBYTE
MAX_BATCH_BYTES = 4 * MEBIBYTE
MAX_UNPACKED_BATCH_BYTES = 8 * MEBIBYTE
BODY_SECONDS = 30


class Refusal(Exception):
    """An HTTP answer that says why not. `code` is for programs, and the message for people."""

    def __init__(
        self, status: int, code: str, message: str, headers: Mapping[str, str] | None = None
    ) -> None:
        super().__init__(message)
        self.status, self.code, self.headers = status, code, headers


class RateLimiter:
    """A bucket for each key, which holds a minute's requests and refills evenly."""

    def __init__(self) -> None:
        self._buckets: dict[str, tuple[float, float]] = {}

    def seconds_to_wait(self, key_id: str, per_minute: int, now: float) -> int:
        """0 admits the request, and counts it."""
        left, at = self._buckets.get(key_id, (per_minute, now))
        left = min(per_minute, left + (now - at) * per_minute / 60)
        self._buckets[key_id] = (left - 1 if left >= 1 else left, now)
        return 0 if left >= 1 else math.ceil((1 - left) * 60 / per_minute)


async def read_body(request: Request, limit: int) -> bytes:
    declared = request.headers.get("content-length", "")
    if declared.isdigit() and (len(declared) > 18 or int(declared) > limit):
        raise too_large(limit)
    body = bytearray()
    with anyio.move_on_after(BODY_SECONDS):
        async for chunk in request.stream():
            body += chunk
            if len(body) > limit:
                raise too_large(limit)
        return bytes(body)
    raise Refusal(408, "timeout", f"the body took more than {BODY_SECONDS} s to arrive")


def parse_body(body: bytes, encoding: str, limit: int) -> object:
    encoding = encoding.strip().lower()
    if encoding not in ("", "identity", "gzip"):
        raise Refusal(415, "unsupported_encoding", "the only Content-Encoding is gzip")
    try:
        return json.loads(_unpacked(body, limit) if encoding == "gzip" else body)
    except (ValueError, RecursionError):
        raise Refusal(
            400, "invalid_json", "the body is not JSON, or is nested too deeply"
        ) from None


def _unpacked(body: bytes, limit: int) -> bytes:
    """Stops at the limit, so a small body that unpacks to gigabytes costs no more than that."""
    unpacker = zlib.decompressobj(wbits=zlib.MAX_WBITS | 16)
    try:
        unpacked = unpacker.decompress(body, limit + 1)
    except zlib.error:
        unpacked = b""
    if len(unpacked) > limit:
        raise too_large(limit, " once unpacked")
    if not unpacker.eof or unpacker.unused_data:
        raise Refusal(400, "invalid_gzip", "the body is not one whole gzip stream")
    return unpacked


def too_large(limit: int, when: str = "") -> Refusal:
    size = f"{limit // MEBIBYTE} MiB" if limit >= MEBIBYTE else f"{limit // 1024} KiB"
    return Refusal(413, "too_large", f"the body is over {size}{when}")
