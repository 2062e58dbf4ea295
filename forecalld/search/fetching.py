"""One HTTP request, with a limit on its answer's time and size."""

import time
from collections.abc import Mapping

import httpx

from forecalld import remote
from forecalld.outbox.link import MAX_ANSWER_BYTES, Answer, Unreachable, _cause

__all__ = ["Answer", "Unreachable", "fetch"]


def fetch(
    client: httpx.Client,
    method: str,
    url: str,
    body: bytes,
    headers: Mapping[str, str],
    seconds: float,
) -> Answer:
    deadline = time.monotonic() + seconds
    received = bytearray()
    try:
        with client.stream(method, url, content=body, headers=headers) as response:
            for chunk in response.iter_bytes():
                received += chunk
                if len(received) > MAX_ANSWER_BYTES or time.monotonic() > deadline:
                    raise Unreachable(f"{remote.origin(url)} answered too slowly or too much")
    except (httpx.HTTPError, httpx.InvalidURL, UnicodeError) as error:
        raise Unreachable(f"cannot reach {remote.origin(url)} ({_cause(error)})") from None
    return Answer(response.status_code, response.headers, bytes(received))
