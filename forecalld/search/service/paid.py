"""Paid calls through the Tool Search server. One logical call has one idempotency key."""

import hashlib
import os
import re
import time
import uuid
from collections.abc import Callable
from dataclasses import dataclass

from forecalld.errors import ForecallError
from forecalld.net import addresses
from forecalld.net.fetch import Answer, Unreachable
from forecalld.net.retry import retry_after
from forecalld.search.service import credentials, remote_api, wire

PAUSES_SECONDS = (0.5, 2.0)
MAX_PAUSE_SECONDS = 10
RETRIED_STATUSES = frozenset({408, 429, 500, 502, 503, 504})
_NONCE_BYTES = 10


@dataclass(frozen=True)
class Request:
    method: str
    url: str
    body: bytes


def prepare(target: str, method: str, body: bytes) -> tuple[Request, str]:
    """The request and the bearer for it. The target may be a path on the configured server."""
    server = credentials.server_url()
    origin = addresses.origin(server)
    url = origin + target if target.startswith("/") else target
    if (asked := addresses.origin(url)) != origin:
        raise ForecallError(
            f"{asked} is not the Tool Search server, {origin}; nothing was sent",
            f"give an address on that server, or set {wire.SERVER_VARIABLE}",
        )
    if not (bearer := credentials.bearer(server)):
        raise ForecallError(
            f"authentication_required: you are not signed in to {origin}; nothing was sent",
            f"run `forecall login`, or set {wire.TOKEN_VARIABLE}",
        )
    return Request(method, url, body), bearer


def new_key(request: Request) -> str:
    return _key(request, os.urandom(_NONCE_BYTES))


def checked_key(request: Request, key: str) -> str:
    """A key of an earlier attempt, provided that it was made for this very request."""
    nonce = key.replace("-", "")[: 2 * _NONCE_BYTES]
    if not re.fullmatch("[0-9a-f]{20}", nonce) or _key(request, bytes.fromhex(nonce)) != key:
        raise ForecallError(
            "that key was not made for this request; nothing was sent",
            "repeat the same URL, method and data, or leave out --retry for a new call",
        )
    return key


def call(
    request: Request, bearer: str, key: str, seconds: float, on_retry: Callable[[str], None]
) -> Answer:
    """The last answer, after retrying what may pass. Raises Unreachable if none came."""

    def attempt() -> Answer:
        headers = {wire.IDEMPOTENCY_HEADER: key}
        return remote_api.send(request.method, request.url, request.body, bearer, headers, seconds)

    for pause in PAUSES_SECONDS:
        try:
            answer = attempt()
        except Unreachable as error:
            cause, asked = str(error), 0.0
        else:
            cause = f"HTTP {answer.status}"
            asked = retry_after(answer.headers.get("Retry-After", ""), time.time())
            if not may_pass(answer) or asked > MAX_PAUSE_SECONDS:
                return answer
        on_retry(cause)
        time.sleep(max(pause, asked))
    return attempt()


def may_pass(answer: Answer) -> bool:
    """The envelope is unknown, so a refusal's name anywhere in the body rules a retry out."""
    refused = any(name.encode() in answer.body for name in wire.REFUSALS)
    return answer.status in RETRIED_STATUSES and not refused


def _key(request: Request, nonce: bytes) -> str:
    """A random UUID that ends in a digest of the request, which ties it to it with nothing kept."""
    start = uuid.UUID(bytes=nonce.ljust(16, b"\0"), version=4).bytes[:_NONCE_BYTES]
    digest = hashlib.sha256(start + f"{request.method} {request.url}\n".encode() + request.body)
    return str(uuid.UUID(bytes=start + digest.digest()[: 16 - _NONCE_BYTES]))
