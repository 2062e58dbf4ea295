"""A loopback stand-in for the hosted KB's MCP address: no session, one JSON body an answer."""

import json
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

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

    class Handler(BaseHTTPRequestHandler):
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
            content = b"" if body is None else json.dumps(body).encode()
            self.send_response(status)
            self.send_header("Content-Type", "application/json")
            self.send_header("Content-Length", str(len(content)))
            self.end_headers()
            self.wfile.write(content)

        def log_message(self, *_):
            pass

    server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
    threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
    try:
        yield f"http://127.0.0.1:{server.server_port}/mcp", received
    finally:
        server.shutdown()
        server.server_close()
