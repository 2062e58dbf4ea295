"""One HTTP exchange, with a limit on the answer's time and size."""

import json
import time
from collections.abc import Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from forecalld.errors import ForecallError

if TYPE_CHECKING:
    import httpx

MAX_ANSWER_BYTES = 4 * 1024 * 1024


class Unreachable(ForecallError):
    """No answer came."""


class TimedOut(Unreachable):
    """The connection was made, but the request or its answer took too long."""


@dataclass(frozen=True)
class Answer:
    status: int
    headers: Mapping[str, str]
    body: bytes
    # False, with an empty body, when that came too slowly, was too large or was cut off.
    whole: bool = True

    def json(self) -> Any:
        """None when the body is not JSON."""
        try:
            return json.loads(self.body)
        except (ValueError, RecursionError):
            return None


def fetch(
    client: "httpx.Client",
    method: str,
    url: str,
    body: bytes | None,
    headers: Mapping[str, str],
    seconds: float,
) -> Answer:
    """Any status is an answer. Raises Unreachable when there is none."""
    import httpx

    deadline = time.monotonic() + seconds
    # A compressed answer could grow far past the limit.
    sent = {**headers, "Accept-Encoding": "identity"}
    try:
        with client.stream(method, url, content=body, headers=sent) as response:
            got = _body(response, deadline)
            return Answer(response.status_code, response.headers, got or b"", got is not None)
    # RuntimeError is httpx's word for a client that another thread has just closed.
    except (httpx.HTTPError, httpx.InvalidURL, UnicodeError, RuntimeError) as error:
        origin = "/".join(url.partition("?")[0].split("/")[:3])
        is_slow = isinstance(error, httpx.ReadTimeout | httpx.WriteTimeout)
        raise (TimedOut if is_slow else Unreachable)(
            f"cannot reach {origin} ({cause_of(error)})"
        ) from None


def _body(response: "httpx.Response", deadline: float) -> bytes | None:
    import httpx

    received = bytearray()
    try:
        # httpx times each read, so only the deadline stops a body that drips.
        for chunk in response.iter_raw():
            received += chunk
            if len(received) > MAX_ANSWER_BYTES or time.monotonic() > deadline:
                return None
    except httpx.HTTPError:
        return None
    return bytes(received)


def cause_of(error: BaseException) -> str:
    """The system's own words where there are any. A library's may quote a header."""
    inner: BaseException | None = error
    while inner is not None:
        if isinstance(inner, OSError) and inner.strerror:
            return inner.strerror
        inner = inner.__cause__ or inner.__context__
    return type(error).__name__
