"""A loopback stand-in for the hosted KB's MCP address: no session, one JSON body an answer."""

import json
from contextlib import contextmanager

from tests.support import loopback
from tests.support.fake_kb import KEY

LOOKUP_ANSWER = "no known failure of this tool"
_RESULTS = {
    "initialize": {
        "protocolVersion": "2025-06-18",
        "capabilities": {"tools": {}},
        "serverInfo": {"name": "kb", "version": "1"},
    },
    "ping": {},
    "tools/list": {"tools": [{"name": "kb_lookup", "inputSchema": {"type": "object"}}]},
    "tools/call": {"content": [{"type": "text", "text": LOOKUP_ANSWER}]},
}


@contextmanager
def mcp_kb():
    """Gives its address, and the list that gathers each accepted request's path and body."""
    received = []

    class Handler(loopback.Handler):
        def do_GET(self):
            self._answer(405, {})

        def do_POST(self):
            message = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            if self.headers["Authorization"] != f"Bearer {KEY}":
                return self._answer(401, {"error": "invalid_key"})
            received.append((self.path, message))
            if self.path not in ("/mcp", "/sensor"):
                return self._answer(404, {})
            if "id" not in message:
                return self._answer(202, None)
            result = _RESULTS.get(message["method"])
            unknown = {"error": {"code": -32601, "message": "Method not found"}}
            reply = unknown if result is None else {"result": result}
            return self._answer(200, {"jsonrpc": "2.0", "id": message["id"], **reply})

        def _answer(self, status, body):
            self.reply(b"" if body is None else json.dumps(body).encode(), status=status)

    with loopback.serving(Handler) as origin:
        yield f"{origin}/mcp", received
