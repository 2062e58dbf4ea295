"""`forecall search call`: a paid call through the Tool Search server."""

import os
import sys
from argparse import ArgumentParser

from forecalld.cli.options import positive_number
from forecalld.cli.output import print_json, warn
from forecalld.cli.parsing import Parser
from forecalld.errors import FAILED, ForecallError
from forecalld.net.fetch import Unreachable
from forecalld.search.service import paid, remote_api, wire
from forecalld.text import printable

METHODS = ("GET", "POST", "PUT", "PATCH", "DELETE", "HEAD", "OPTIONS")
DEFAULT_SECONDS = 60
MAX_DATA_BYTES = 4 * 1024 * 1024


def run_words(words: list[str]) -> int:
    args = make_parser().parse_args(words)
    body = b"" if args.data is None else _checked_data(args.data)
    request, bearer = paid.prepare(args.url, args.method or ("POST" if body else "GET"), body)
    key = paid.new_key(request) if args.retry is None else paid.checked_key(request, args.retry)
    again = f"it may have gone through; `--retry {key}` repeats it as the same call, not a new one"
    try:
        answer = paid.call(request, bearer, key, args.timeout, lambda why: warn(f"{why}; retrying"))
    except Unreachable as error:
        raise ForecallError(str(error), again) from None
    except KeyboardInterrupt:
        warn(f"interrupted; {again}")
        raise
    _print_body(answer.body)
    if remote_api.succeeded(answer) and not wire.refusal_in(answer.json()):
        return 0
    refusal = remote_api.Refused(request.url, answer)
    if paid.may_pass(answer):
        raise ForecallError(str(refusal), again)
    warn(f"{refusal}\nhint: {refusal.hint}")
    return FAILED


def make_parser() -> ArgumentParser:
    parser = Parser(
        prog="forecall search call",
        description="make a paid call through the Tool Search server, and print its answer",
        epilog='To search for a task that begins with "call", put the task in quotes.',
    )
    add = parser.add_argument
    add("url", metavar="URL", help="an address or a path on the Tool Search server")
    method = "the HTTP method (default: POST with --data, else GET)"
    add("--method", type=str.upper, choices=METHODS, metavar="M", help=method)
    add("--data", metavar="JSON", help="the request's body; - reads it from standard input")
    add("--retry", metavar="KEY", help="repeat a call whose answer was lost, under its own key")
    wait = f"how long to wait for each attempt (default {DEFAULT_SECONDS})"
    add("--timeout", type=positive_number, default=DEFAULT_SECONDS, metavar="S", help=wait)
    return parser


def _checked_data(given: str) -> bytes:
    data = sys.stdin.buffer.read(MAX_DATA_BYTES + 1) if given == "-" else os.fsencode(given)
    if len(data) > MAX_DATA_BYTES:
        raise ForecallError("--data is larger than 4 MiB; nothing was sent", "send less at a time")
    try:
        remote_api.parse_json(data.decode())
    except ValueError as error:
        raise ForecallError(
            f"--data is not JSON that can be sent ({error}); nothing was sent",
            """give something like --data '{"query": "text"}'""",
        ) from None
    return data


def _print_body(body: bytes) -> None:
    """A pipe or a file gets the very bytes, and a terminal nothing that it would obey."""
    if not sys.stdout.isatty():
        sys.stdout.buffer.write(body)
        return
    text = body.decode(errors="replace")
    try:
        print_json(remote_api.parse_json(text))
    except ValueError:
        print(printable(text))
