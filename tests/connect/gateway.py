"""The wire server over HTTP, behind something that may answer in its place."""

import json
from contextlib import contextmanager

from tests.connect.wire_server import listening, streamable


def method_of(request):
    return json.loads(request.body or "{}").get("method")


@contextmanager
def gateway(answers, **spec):
    """`answers(request)` gives `request.reply`'s arguments, or None to let the request through."""

    def handle(request):
        if (own := answers(request)) is None:
            streamable(request, "json", spec)
        elif own:
            request.reply(*own)

    with listening(handle) as (origin, seen):
        yield f"{origin}/mcp", seen


def refusing(method, *answers):
    """Gives these answers, in turn, to the first requests with that method."""
    left = list(answers)
    return lambda request: left.pop(0) if left and method_of(request) == method else None


def status(code, **headers):
    return code, "", "text/plain", {name.replace("_", "-"): v for name, v in headers.items()}
