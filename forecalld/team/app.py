"""The routes of a team's server. It keeps no state of its own but each key's rate."""

import sqlite3
import time
from collections.abc import Awaitable, Callable
from typing import Any

from mcp.server.streamable_http_manager import StreamableHTTPSessionManager
from starlette.concurrency import run_in_threadpool
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import HTMLResponse, JSONResponse, Response
from starlette.routing import Route, Router
from starlette.types import ASGIApp, Receive, Scope, Send

from forecalld import __version__
from forecalld.checked_json import BadField, Fields
from forecalld.errors import ForecallError
from forecalld.json_values import Json
from forecalld.kb import tools
from forecalld.kb.cleaning import Intake
from forecalld.kb.store import revisions
from forecalld.report import page
from forecalld.report.figures import DEFAULT_DAYS, MAX_DAYS
from forecalld.serve import kb_server
from forecalld.serve.tool_server import Context
from forecalld.sharing import server
from forecalld.storage.database import Sql
from forecalld.team import ingest, limits
from forecalld.team.auth import KEY_ID, OPEN_PATH, Guard, rights_of

PAGE_POLICY = "default-src 'none'; style-src 'unsafe-inline'; img-src data:; frame-ancestors 'none'"
Endpoint = Callable[[Request], Awaitable[Response]]


class TeamApp:
    def __init__(self, db: Sql, rate_limit: int) -> None:
        self._db, self._intake = db, Intake()
        # The SDK's check of Host needs a list of our names. `auth.py` checks key and Origin.
        self.sessions = StreamableHTTPSessionManager(
            kb_server.make_server(self._run_tool),
            json_response=True,
            stateless=True,
            max_request_body_size=limits.MAX_BODY_BYTES,
        )
        small = (limits.MAX_BODY_BYTES, limits.MAX_BODY_BYTES)
        large = (limits.MAX_BATCH_BYTES, limits.MAX_UNPACKED_BATCH_BYTES)
        routes = [
            Route(OPEN_PATH, self._health),
            *(Route(path, self._report) for path in ("/", "/report")),
            Route("/mcp", self.sessions.asgi_app),
            Route("/sensor", self._posted(_observe, 202, *small), methods=["POST"]),
            Route("/sensor/batch", self._posted(_observe_all, 200, *large), methods=["POST"]),
            Route("/sync", self._posted(_sync, 200, *large), methods=["POST"]),
        ]
        router = Router(routes, redirect_slashes=False, default=_not_found)
        self.asgi: ASGIApp = Guard(router, db, rate_limit)

    def _call(self, request: Request) -> tools.KbCall:
        return tools.KbCall(
            self._db, self._intake, request.scope[KEY_ID], time.time(), rights_of(request)
        )

    def _posted(
        self,
        handle: Callable[[tools.KbCall, Any, Request], Json],
        status: int,
        limit: int,
        unpacked_limit: int,
    ) -> Endpoint:
        def answer(request: Request, body: bytes) -> Response:
            encoding = request.headers.get("content-encoding", "")
            parsed = limits.parse_body(body, encoding, unpacked_limit)
            return JSONResponse(handle(self._call(request), parsed, request), status)

        async def endpoint(request: Request) -> Response:
            return await run_in_threadpool(answer, request, await limits.read_body(request, limit))

        return endpoint

    def _run_tool(self, context: Context, name: str, arguments: Json) -> Json:
        assert isinstance(context.request, Request)
        try:
            return tools.run(self._call(context.request), name, arguments)
        except (ConnectionError, sqlite3.OperationalError):
            raise ForecallError("the KB's database is not answering", "try again later") from None

    def _health(self, _: Request) -> Response:
        revisions.latest(self._db)
        return JSONResponse({"status": "ok", "version": __version__})

    def _report(self, request: Request) -> Response:
        days = request.query_params.get("days", str(DEFAULT_DAYS))
        if days not in map(str, range(1, MAX_DAYS + 1)):
            raise BadField("days", f"a number from 1 to {MAX_DAYS}")
        html = page.render(self._db, days=int(days))
        return HTMLResponse(html, headers={"Content-Security-Policy": PAGE_POLICY})


def _observe(call: tools.KbCall, body: object, request: Request) -> Json:
    return ingest.take_one(call, body, request.headers.get("idempotency-key", "").strip())


def _observe_all(call: tools.KbCall, body: object, _: Request) -> Json:
    return ingest.take_batch(call, body)


def _sync(call: tools.KbCall, body: object, _: Request) -> Json:
    return server.sync(call, Fields(body, "the body"))


async def _not_found(scope: Scope, receive: Receive, send: Send) -> None:
    raise HTTPException(404)
