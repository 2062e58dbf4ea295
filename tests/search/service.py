"""A loopback Tool Search service that really checks PKCE and idempotency keys."""

import base64
import hashlib
import json
import secrets
import threading
from contextlib import suppress
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlencode, urlsplit

# Charge for the call, then hang up before answering.
LOSE_ANSWER = "lose the answer"
SEARCH_ANSWER = (
    '{"payment_protocol": "x402",  "tools": [{"name": "météo", "price": 0.10}],\n'
    '"upgrade_hint": {"sign_in_url": "https://example.com/sign-in"}}'
)
# As the real page is said to, it calls /api/auth/mcp/start itself and then returns to the client.
CONNECT_PAGE = """<!doctype html><script>
fetch("/api/auth/mcp/start", {
  method: "POST", body: JSON.stringify(Object.fromEntries(new URLSearchParams(location.search)))
}).then(answer => answer.json()).then(started => location.replace(started.redirect))
</script>"""


@dataclass
class Seen:
    method: str
    path: str
    headers: dict
    body: bytes


class Service(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.token = secrets.token_hex(12)
        self.seen, self.challenges, self.charges = [], {}, {}
        # Answers to give before any usual one: `(status, body[, headers])` or LOSE_ANSWER.
        self.script = []
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def close(self):
        self.shutdown()
        self.server_close()

    def approve(self, query):
        """Where the browser goes once the user has agreed."""
        assert query["code_challenge_method"] == "S256"
        code = secrets.token_urlsafe()
        self.challenges[code] = query["code_challenge"]
        return f"{query['callback_url']}?{urlencode({'code': code, 'state': query['state']})}"

    def answer(self, seen):
        if self.script:
            scripted = self.script.pop(0)
            return self._charge(seen) and None if scripted == LOSE_ANSWER else scripted
        return {
            "/connect": lambda: (200, CONNECT_PAGE, {"Content-Type": "text/html"}),
            "/api/auth/mcp/start": lambda: (200, {"redirect": self.approve(json.loads(seen.body))}),
            "/api/auth/mcp/exchange": lambda: self._exchange(**json.loads(seen.body)),
            "/api/search": lambda: (200, SEARCH_ANSWER),
            "/api/outcome": lambda: (204, ""),
            "/api/paid": lambda: self._charge(seen),
        }.get(urlsplit(seen.path).path, lambda: (404, ""))()

    def _exchange(self, code, code_verifier):
        digest = hashlib.sha256(code_verifier.encode()).digest()
        challenge = base64.urlsafe_b64encode(digest).decode().rstrip("=")
        if self.challenges.pop(code, None) != challenge or not 43 <= len(code_verifier) <= 128:
            return 400, {"error": "invalid_grant"}
        return 200, {"access_token": self.token, "account": {"plan": "trial"}}

    def _charge(self, seen):
        if seen.headers.get("authorization") != f"Bearer {self.token}":
            return 401, {"error": "authentication_required"}
        request = (seen.method, seen.path, seen.body)
        if self.charges.setdefault(seen.headers["idempotency-key"], request) != request:
            return 422, {"error": "idempotency_key_reused"}
        return 200, {"charges": len(self.charges)}


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        seen = Seen(self.command, self.path, {k.lower(): v for k, v in self.headers.items()}, body)
        self.server.seen.append(seen)
        if answer := self.server.answer(seen):
            self._send(*answer)

    do_POST = do_PUT = do_GET

    def _send(self, status, body, headers=None):
        content = (body if isinstance(body, str) else json.dumps(body)).encode()
        self.send_response(status)
        for name, value in {"Content-Length": len(content), **(headers or {})}.items():
            self.send_header(name, value)
        self.end_headers()
        with suppress(OSError):
            self.wfile.write(content)

    def log_message(self, *arguments):
        pass


def query_of(url):
    return dict(parse_qsl(urlsplit(url).query))
