"""Sees each HTTP exchange with a server: waits out a rate limit, and notes what the SDK drops."""

import time
from collections.abc import AsyncGenerator, Callable
from dataclasses import dataclass

import anyio
import httpx2

from forecalld.connect.target import Target
from forecalld.net.retry import asked_seconds

RETRIES = 4
FIRST_WAIT_SECONDS = 0.5
_TRACED_HEADERS = ("Content-Type", "Retry-After", "WWW-Authenticate")


@dataclass
class HttpNotes:
    # How long one request may wait for a rate limit.
    patience_seconds: float = 60
    waited_seconds: float = 0
    # The WWW-Authenticate header of the last refusal.
    challenge: str = ""


class Traffic(httpx2.Auth):
    """It is an `Auth` since that is the one hook of httpx that can send a request again."""

    def __init__(self, target: Target, on_status: Callable[[int], None], notes: HttpNotes) -> None:
        self._target, self._on_status, self._notes = target, on_status, notes

    async def async_auth_flow(
        self, request: httpx2.Request
    ) -> AsyncGenerator[httpx2.Request, httpx2.Response]:
        if request.url.userinfo:
            # httpx does this by itself only for a client that has no `Auth`.
            login = httpx2.BasicAuth(request.url.username, request.url.password)
            request = next(login.auth_flow(request))
        is_awaited = request.method == "POST" or self._target.transport == "sse"
        patience = self._notes.patience_seconds if is_awaited else 0
        for retry in range(RETRIES + 1):
            response = yield request
            self._trace(request, response)
            seconds = wait_seconds(response, retry)
            if seconds is None or seconds >= patience or retry == RETRIES:
                break
            self._target.tell(f"the server limits its rate, so waiting {seconds:.3g} s")
            patience -= seconds
            self._notes.waited_seconds += seconds
            await anyio.sleep(seconds)
        if is_awaited and response.is_error:
            self._notes.challenge = response.headers.get("WWW-Authenticate", "")
        if request.method == "POST":
            self._on_status(response.status_code)

    def _trace(self, request: httpx2.Request, response: httpx2.Response) -> None:
        if self._target.trace:
            said = [f"{n}: {response.headers[n]}" for n in _TRACED_HEADERS if n in response.headers]
            status = f"HTTP {response.status_code} to {request.method}"
            self._target.trace("<", ", ".join([status, *said]), self._target.secrets())


def wait_seconds(response: httpx2.Response, retry: int) -> float | None:
    """None for an answer that does not ask us to come back."""
    asked = response.headers.get("Retry-After", "").strip()
    if response.status_code != 429 and not (response.status_code == 503 and asked):
        return None
    seconds = asked_seconds(asked, time.time())
    return FIRST_WAIT_SECONDS * 2.0**retry if seconds is None else seconds
