"""Stands before every route: the key, its rate, and one form for every refusal."""

import base64
import sqlite3
import sys
import time
from contextlib import suppress

from starlette.concurrency import run_in_threadpool
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect, Request
from starlette.responses import JSONResponse, RedirectResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from forecalld import log, paths
from forecalld.checked_json import BadField
from forecalld.kb.call import KbCall
from forecalld.kb.cleaning import Intake
from forecalld.kb.rights import Forbidden, Policy, Rights, read_policy
from forecalld.storage.database import Sql
from forecalld.team import keys, sessions
from forecalld.team.keys import Key
from forecalld.team.limits import RateLimiter, Refusal

OPEN_PATH = "/healthz"
SIGN_IN_PATH = "/sign-in"
PAGE_PATHS = ("/", "/report", "/records", "/review", "/members", "/audit")
FORM_PATHS = ("/approve", "/reject", "/dispute", "/restore", "/delete", "/sign-out")
# What a request's scope holds once it has been admitted.
KEY_ID = "forecall.key_id"
KEY = "forecall.key"
POLICY = "forecall.policy"
COMMON_HEADERS = [
    (b"forecall-features", b"batch, sync"),
    (b"cache-control", b"no-store"),
    (b"x-content-type-options", b"nosniff"),
    (b"referrer-policy", b"same-origin"),
]


class Guard:
    def __init__(self, app: ASGIApp, db: Sql, rate_limit: int) -> None:
        self._app, self._db, self._rate_limit = app, db, rate_limit
        self._limiter = RateLimiter()

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        started = False

        async def answer(message: Message) -> None:
            nonlocal started
            if message["type"] == "http.response.start":
                started = True
                message["headers"] = [*message.get("headers", ()), *_headers(scope)]
            await send(message)

        try:
            await self._admit(Request(scope))
            await self._app(scope, receive, answer)
        except ClientDisconnect:
            return
        except Exception as error:  # noqa: BLE001
            refusal = _refusal_for(error)
            if not started:
                await _answer_to(Request(scope), refusal)(scope, receive, answer)

    async def _admit(self, request: Request) -> None:
        scope, path = request.scope, request.scope["path"]
        if path == "/mcp" and is_from_another_site(request):
            raise Refusal(403, "forbidden_origin", "a page of another site may not call this")
        key, scope[POLICY] = await run_in_threadpool(self._look_up, request)
        if path in (OPEN_PATH, SIGN_IN_PATH):
            return
        if key is None:
            scheme = "Basic" if path in PAGE_PATHS else "Bearer"
            challenge = {"WWW-Authenticate": f'{scheme} realm="Forecall"'}
            message = "the key is missing, unknown, expired or revoked"
            raise Refusal(401, "invalid_key", message, challenge)
        scope[KEY], scope[KEY_ID] = key, key.id
        per_minute = key.rate_limit or self._rate_limit
        if wait := self._limiter.seconds_to_wait(key.id, per_minute, time.monotonic()):
            message = f"this key may make {per_minute:,} requests a minute"
            raise Refusal(429, "rate_limited", message, {"Retry-After": str(wait)})

    def _look_up(self, request: Request) -> tuple[Key | None, Policy]:
        if key := self._key_of(request):
            # Look-ups go on while the disk is full.
            with suppress(sqlite3.OperationalError):
                keys.note_use(self._db, key, time.time(), is_sync=request.scope["path"] == "/sync")
        return key, read_policy(self._db)

    def _key_of(self, request: Request) -> Key | None:
        """A browser sends a password or a cookie by itself, so those open only the page."""
        path = request.scope["path"]
        given = _key_in(request.headers.get("authorization", ""), or_password=path in PAGE_PATHS)
        cookie = request.cookies.get(sessions.COOKIE)
        is_page = path in (*PAGE_PATHS, *FORM_PATHS)
        if cookie and is_page and (key := sessions.key_of(self._db, cookie, time.time())):
            return key
        return keys.find(self._db, given) if given and path not in FORM_PATHS else None


def rights_of(request: Request) -> Rights:
    key = request.scope[KEY]
    return Rights(key.name, key.role, request.scope[POLICY])


def call_of(request: Request, db: Sql) -> KbCall:
    return KbCall(db, Intake(), request.scope[KEY_ID], time.time(), rights_of(request))


def _headers(scope: Scope) -> list[tuple[bytes, bytes]]:
    ceiling = scope.get(POLICY, Policy()).max_send
    return [*COMMON_HEADERS, (b"forecall-max-send", ceiling.encode())]


def _answer_to(request: Request, refusal: Refusal) -> Response:
    is_page = request.scope["path"] in (*PAGE_PATHS, *FORM_PATHS)
    if refusal.status == 401 and is_page and "text/html" in request.headers.get("accept", ""):
        return RedirectResponse(SIGN_IN_PATH, 303)
    body = {"error": refusal.code, "message": str(refusal)}
    return JSONResponse(body, refusal.status, refusal.headers)


def is_from_another_site(request: Request) -> bool:
    """MCP asks servers to check `Origin`, which only browsers send."""
    origin = request.headers.get("origin")
    hosts = (request.headers.get(name) for name in ("host", "x-forwarded-host"))
    return origin is not None and origin.partition("://")[2] not in hosts


def _key_in(authorization: str, *, or_password: bool) -> str:
    scheme, _, credentials = authorization.partition(" ")
    if scheme.lower() == "basic" and or_password:
        with suppress(ValueError):
            user, _, password = base64.b64decode(credentials).decode().partition(":")
            return password or user
    return credentials.strip() if scheme.lower() == "bearer" else ""


def _refusal_for(error: Exception) -> Refusal:
    if isinstance(error, Refusal):
        return error
    if isinstance(error, Forbidden):
        return Refusal(403, "forbidden", f"{error}; {error.hint}")
    if isinstance(error, BadField):
        return Refusal(400, "invalid_request", str(error))
    if isinstance(error, HTTPException):
        code = error.detail.lower().replace(" ", "_")
        return Refusal(error.status_code, code, error.detail, error.headers)
    if isinstance(error, ConnectionError | sqlite3.OperationalError):
        message = "the database is not answering; nothing was acknowledged"
        return Refusal(503, "unavailable", message, {"Retry-After": "1"})
    log.note_bug("a request to the team's server", error)
    where = paths.shown(paths.log_file())
    print(f"forecall: a request met a bug ({type(error).__name__}); see {where}", file=sys.stderr)
    return Refusal(500, "internal_error", "the server met a bug of its own")
