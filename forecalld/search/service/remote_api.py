"""Requests to the Tool Search server."""

import json
import math
from collections.abc import Mapping
from typing import Any

from forecalld.errors import ForecallError
from forecalld.json_values import Json, is_nested_beyond
from forecalld.net import addresses, http
from forecalld.net.fetch import Answer, Unreachable, fetch
from forecalld.search.service import credentials, wire
from forecalld.text import one_line

ANSWER_SECONDS = 30.0
MAX_DEPTH = 100
EXCERPT_CHARS = 200


class Refused(ForecallError):
    """An answer that is no success. `document` is its JSON, if it has any."""

    def __init__(self, url: str, answer: Answer) -> None:
        self.text = answer.body.decode(errors="replace")
        try:
            self.document = parse_json(self.text)
        except ValueError:
            self.document = None
        said = wire.refusal_in(self.document) or one_line(self.text, EXCERPT_CHARS)
        super().__init__(
            f"{addresses.origin(url)} answered HTTP {answer.status}{f': {said}' if said else ''}",
            _next_step(answer.status, said),
        )


def search(task: str, runtime: object = None) -> tuple[str, Any]:
    """The answer's JSON as it came, and parsed."""
    server = credentials.server_url()
    answer = post(
        server + wire.SEARCH_PATH, wire.search_body(task, runtime), credentials.bearer(server)
    )
    try:
        text = answer.body.decode("utf-8-sig")
        return text, parse_json(text)
    except ValueError:
        raise ForecallError(
            f"{server} answered with something other than JSON", f"check {wire.SERVER_VARIABLE}"
        ) from None


def report_outcome(body: Json) -> None:
    server = credentials.server_url()
    post(server + wire.OUTCOME_PATH, body, credentials.bearer(server))


def post(url: str, body: Json, bearer: str = "") -> Answer:
    """Raises Refused for anything but a success."""
    try:
        content = json.dumps(body, allow_nan=False).encode()
    except ValueError:
        raise ForecallError("the input holds a number that JSON cannot carry") from None
    answer = send("POST", url, content, bearer)
    if not succeeded(answer):
        raise Refused(url, answer)
    return answer


def send(
    method: str,
    url: str,
    body: bytes,
    bearer: str,
    headers: Mapping[str, str] | None = None,
    seconds: float = ANSWER_SECONDS,
) -> Answer:
    """One attempt. A redirect is an answer like any other, so the bearer goes nowhere else."""
    sent = {
        wire.CLIENT_HEADER: wire.CLIENT_NAME,
        "Accept": "application/json, */*",
        **({"Content-Type": "application/json"} if body else {}),
        **({"Authorization": f"Bearer {bearer}"} if bearer else {}),
        **(headers or {}),
    }
    with http.http_client(url, http.network_from_environment(), seconds) as client:
        try:
            answer = fetch(client, method, url, body, sent, seconds)
            if succeeded(answer) and not answer.whole:
                raise Unreachable(
                    f"the answer of {addresses.origin(url)} was cut off, too slow or over 4 MiB"
                )
        except Unreachable as error:
            error.hint = f"check the network, and {wire.SERVER_VARIABLE}"
            raise
    return answer


def succeeded(answer: Answer) -> bool:
    return 200 <= answer.status < 300


def parse_json(text: str) -> Any:
    """Raises ValueError for whatever could not be written out as JSON again."""
    try:
        document = json.loads(text, parse_float=_finite, parse_constant=_finite)
    except RecursionError:
        raise ValueError("it is nested too deeply") from None
    if is_nested_beyond(document, MAX_DEPTH):
        raise ValueError("it is nested too deeply")
    return document


def _finite(number: str) -> float:
    if not math.isfinite(value := float(number)):
        raise ValueError("it has a number that is not finite")
    return value


def _next_step(status: int, said: str) -> str:
    if status == 401 or said == wire.REFUSALS[0]:
        return f"run `forecall login`, or correct {wire.TOKEN_VARIABLE}"
    if status == 402 or said in wire.REFUSALS:
        return "Forecall never pays; see to your account's credits or spending cap"
    if status == 429 or status >= 500:
        return "try again later"
    return f"check the request, and {wire.SERVER_VARIABLE}"
