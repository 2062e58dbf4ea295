"""An OAuth authorization server on loopback, and an MCP server that wants its tokens."""

import base64
import hashlib
import json
import secrets
from contextlib import contextmanager
from urllib.parse import parse_qsl, urlencode, urlsplit

from tests.connect.gateway import gateway, method_of, status
from tests.connect.wire_server import listening


class Issuer:
    def __init__(self):
        self.origin = ""
        self.denies = False
        # The scope that a tool call needs, besides `list`.
        self.call_scope = "list"
        self.sign_ins = 0
        self.access, self.refresh, self._codes = {}, {}, {}

    def __call__(self, request):
        url = urlsplit(request.path)
        form = dict(parse_qsl(url.query or request.body.decode()))
        if url.path == "/.well-known/oauth-authorization-server":
            request.reply(200, json.dumps(self._metadata()))
        elif url.path == "/register":
            request.reply(201, json.dumps(json.loads(request.body) | {"client_id": "forecall-1"}))
        elif url.path == "/authorize":
            self._authorize(request, form)
        elif url.path == "/token":
            self._give_tokens(request, form)
        elif url.path == "/revoke":
            self.access.pop(form["token"], None)
            self.refresh.pop(form["token"], None)
            request.reply(200)
        else:
            request.reply(404)

    def _metadata(self):
        paths = {"authorization": "authorize", "token": "token"}
        paths |= {"registration": "register", "revocation": "revoke"}
        return {
            "issuer": self.origin,
            "response_types_supported": ["code"],
            "grant_types_supported": ["authorization_code", "refresh_token"],
            "code_challenge_methods_supported": ["S256"],
            "token_endpoint_auth_methods_supported": ["none"],
        } | {f"{name}_endpoint": f"{self.origin}/{path}" for name, path in paths.items()}

    def _authorize(self, request, form):
        self.sign_ins += 1
        self._codes[code := secrets.token_hex(8)] = form
        outcome = {"error": "access_denied"} if self.denies else {"code": code}
        back = f"{form['redirect_uri']}?{urlencode(outcome | {'state': form['state']})}"
        request.reply(302, headers={"Location": back})

    def _give_tokens(self, request, form):
        if form["grant_type"] == "refresh_token":
            grant = self.refresh.pop(form["refresh_token"], None)
        else:
            grant = self._codes.pop(form["code"])
            digest = hashlib.sha256(form["code_verifier"].encode()).digest()
            assert base64.urlsafe_b64encode(digest).decode().rstrip("=") == grant["code_challenge"]
        if grant is None:
            return request.reply(400, '{"error": "invalid_grant"}')
        self.access[access := f"plain{secrets.token_hex(4)}"] = grant
        self.refresh[refresh := secrets.token_hex(8)] = grant
        tokens = {"access_token": access, "refresh_token": refresh, "token_type": "Bearer"}
        return request.reply(200, json.dumps(tokens | {"scope": grant.get("scope", "")}))

    def guard(self, request):
        """What stands before the MCP server."""
        origin = f"http://{request.headers['Host']}"
        if request.path.startswith("/.well-known/oauth-protected-resource"):
            about = {"resource": f"{origin}/mcp", "authorization_servers": [self.origin]}
            return 200, json.dumps(about | {"scopes_supported": ["list"]})
        grant = self.access.get(request.headers.get("Authorization", "").removeprefix("Bearer "))
        where = f'resource_metadata="{origin}/.well-known/oauth-protected-resource/mcp"'
        if not grant or grant["resource"] != f"{origin}/mcp":
            return status(401, WWW_Authenticate=f"Bearer {where}")
        if method_of(request) == "tools/call" and self.call_scope not in grant["scope"].split():
            lack = f'error="insufficient_scope", scope="{self.call_scope}"'
            return status(403, WWW_Authenticate=f"Bearer {lack}, {where}")
        return None


@contextmanager
def protected(**spec):
    """Gives the MCP server's URL, and its issuer."""
    issuer = Issuer()
    with listening(issuer) as (issuer.origin, _), gateway(issuer.guard, **spec) as (url, _):
        yield url, issuer
