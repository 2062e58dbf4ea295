"""A loopback stand-in for the hosted KB's `/sensor`, which misbehaves on demand."""

import gzip
import json
import threading
from contextlib import suppress
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from tests.support.waiting import wait_until

KEY = "fc_agent_" + "a1" * 16
CUT = "cut the connection"


@dataclass
class Request:
    path: str
    headers: dict
    raw: bytes
    port: int

    @property
    def body(self):
        packed = self.headers.get("content-encoding") == "gzip"
        return json.loads(gzip.decompress(self.raw) if packed else self.raw)


class FakeKb:
    """`respond(request)` gives a status, `(status, headers[, body])`, CUT, or a writer to call."""

    def __init__(self, key=KEY):
        self.key = key
        self.features = ""
        self.respond = lambda request: 202
        self.requests, self.accepted = [], []
        self.closing = threading.Event()
        self.port = 0
        self.start()

    @property
    def url(self):
        return f"http://127.0.0.1:{self.port}/mcp"

    @property
    def bodies(self):
        return [request.body for request in self.accepted]

    def start(self):
        self._server = _Server(("127.0.0.1", self.port), _Handler)
        self._server.kb, self._server.up = self, True
        self.port = self._server.server_port
        threading.Thread(target=self._server.serve_forever, args=(0.02,), daemon=True).start()

    def stop(self):
        self._server.up = False
        self._server.shutdown()
        self._server.server_close()

    def close(self):
        self.closing.set()
        self.stop()

    def wait_for(self, count):
        wait_until(lambda: len(self.accepted) >= count, what=f"{count} accepted requests")
        return self.bodies


class _Server(ThreadingHTTPServer):
    request_queue_size = 64

    def handle_error(self, *_):
        """A daemon that is killed mid-request is no error here."""


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_GET(self):
        self._answer(200 if self.server.kb.features else 404)

    def do_POST(self):
        kb, length = self.server.kb, int(self.headers["Content-Length"])
        headers = {name.lower(): value for name, value in self.headers.items()}
        request = Request(self.path, headers, self.rfile.read(length), self.client_address[1])
        if not self.server.up or len(request.raw) < length:
            self.close_connection = True
        elif not self.path.startswith("/sensor"):
            self._answer(404)
        else:
            kb.requests.append(request)
            allowed = headers.get("authorization") == f"Bearer {kb.key}"
            self._act(request, kb.respond(request) if allowed else 401)

    def _act(self, request, action):
        if action == CUT or callable(action):
            self.close_connection = True
            with suppress(OSError):
                action == CUT or action(self.wfile)
            return
        status, *rest = action if isinstance(action, tuple) else (action,)
        if 200 <= status < 300:
            self.server.kb.accepted.append(request)
        self._answer(status, *rest)

    def _answer(self, status, headers=None, body=None):
        content = json.dumps(body or {"id": "1"}).encode()
        self.send_response(status)
        if features := self.server.kb.features:
            self.send_header("Forecall-Features", features)
        for name, value in {"Content-Length": len(content), **(headers or {})}.items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(content)

    def log_message(self, *_):
        pass
