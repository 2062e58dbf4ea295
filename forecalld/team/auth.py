"""Stands before every route: the key, its rate, and one form for every refusal."""

import base64
import sqlite3
import sys
import time
from contextlib import suppress

from starlette.concurrency import run_in_threadpool
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect, Request
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from forecalld import log, paths
from forecalld.checked_json import BadField
from forecalld.storage.database import Sql
from forecalld.team import keys
from forecalld.team.limits import RateLimiter, Refusal

OPEN_PATH = "/healthz"
PAGE_PATHS = ("/", "/report")
KEY_ID = "forecall.key_id"
COMMON_HEADERS = [
    (b"forecall-features", b"batch, sync"),
    (b"cache-control", b"no-store"),
    (b"x-content-type-options", b"nosniff"),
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
                message["headers"] = [*message.get("headers", ()), *COMMON_HEADERS]
            await send(message)

        try:
            if scope["path"] != OPEN_PATH:
                scope[KEY_ID] = await self._admit(Request(scope))
            await self._app(scope, receive, answer)
        except ClientDisconnect:
            return
        except Exception as error:  # noqa: BLE001
            refusal = _refusal_for(error)
            if not started:
                body = {"error": refusal.code, "message": str(refusal)}
                await JSONResponse(body, refusal.status, refusal.headers)(scope, receive, answer)

    async def _admit(self, request: Request) -> str:
        if request.url.path == "/mcp" and _is_from_another_site(request):
            raise Refusal(403, "forbidden_origin", "a page of another site may not call this")
        # A browser sends a password by itself, also for another site, so it opens only the page.
        is_page = request.url.path in PAGE_PATHS
        given = _key_in(request.headers.get("authorization", ""), or_password=is_page)
        key = await run_in_threadpool(keys.find, self._db, given) if given else None
        if key is None:
            challenge = {"WWW-Authenticate": f'{"Basic" if is_page else "Bearer"} realm="Forecall"'}
            raise Refusal(401, "invalid_key", "the key is missing, unknown or revoked", challenge)
        per_minute = key.rate_limit or self._rate_limit
        if wait := self._limiter.seconds_to_wait(key.id, per_minute, time.monotonic()):
            message = f"this key may make {per_minute:,} requests a minute"
            raise Refusal(429, "rate_limited", message, {"Retry-After": str(wait)})
        return key.id


def _is_from_another_site(request: Request) -> bool:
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
