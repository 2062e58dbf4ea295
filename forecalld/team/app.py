"""The routes of a team's server. It keeps no state of its own but each key's rate."""

import sqlite3
from collections import Counter
from collections.abc import Awaitable, Callable
from typing import Any

from mcp.server.streamable_http_manager import StreamableHTTPSessionManager
from prometheus_client import CONTENT_TYPE_PLAIN_0_0_4
from starlette.concurrency import run_in_threadpool
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Route, Router
from starlette.types import ASGIApp, Receive, Scope, Send

from forecalld import __version__
from forecalld.checked_json import Fields
from forecalld.errors import ForecallError
from forecalld.json_values import Json
from forecalld.kb import tools
from forecalld.kb.call import KbCall
from forecalld.serve import kb_server
from forecalld.serve.tool_server import Context
from forecalld.sharing import server
from forecalld.storage.database import Sql
from forecalld.team import browsing, ingest, limits
from forecalld.team.auth import OPEN_PATH, Guard, call_of
from forecalld.team.monitoring import Monitor
from forecalld.team.pages import Pages, days_in

Endpoint = Callable[[Request], Awaitable[Response]]


class TeamApp:
    def __init__(self, db: Sql, rate_limit: int) -> None:
        self._db = db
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
            Route(OPEN_PATH, _health),
            Route("/mcp", self.sessions.asgi_app),
            Route("/sensor", self._posted(self._observe, 202, *small), methods=["POST"]),
            Route("/sensor/batch", self._posted(self._observe_all, 200, *large), methods=["POST"]),
            Route("/sync", self._posted(_sync, 200, *large), methods=["POST"]),
            Route("/report.json", self._report),
            Route("/metrics", self._metrics),
            *Pages(db).routes(),
        ]
        router = Router(routes, redirect_slashes=False, default=_not_found)
        self._monitor = Monitor(Guard(router, db, rate_limit), db, {one.path for one in routes})
        self.asgi: ASGIApp = self._monitor

    def _posted(
        self,
        handle: Callable[[KbCall, Any, Request], Json],
        status: int,
        limit: int,
        unpacked_limit: int,
    ) -> Endpoint:
        def answer(request: Request, body: bytes) -> Response:
            encoding = request.headers.get("content-encoding", "")
            parsed = limits.parse_body(body, encoding, unpacked_limit)
            return JSONResponse(handle(call_of(request, self._db), parsed, request), status)

        async def endpoint(request: Request) -> Response:
            return await run_in_threadpool(answer, request, await limits.read_body(request, limit))

        return endpoint

    def _run_tool(self, context: Context, name: str, arguments: Json) -> Json:
        assert isinstance(context.request, Request)
        try:
            return tools.run(call_of(context.request, self._db), name, arguments)
        except (ConnectionError, sqlite3.OperationalError):
            raise ForecallError("the KB's database is not answering", "try again later") from None

    def _observe(self, call: KbCall, body: object, request: Request) -> Json:
        answer = ingest.take_one(call, body, request.headers.get("idempotency-key", "").strip())
        self._monitor.observations.labels("accepted").inc()
        return answer

    def _observe_all(self, call: KbCall, body: object, _: Request) -> Json:
        answer = ingest.take_batch(call, body)
        for status, number in Counter(one["status"] for one in answer["results"]).items():
            self._monitor.observations.labels(status).inc(number)
        return answer

    def _report(self, request: Request) -> Response:
        call, server_name = call_of(request, self._db), request.query_params.get("server")
        return JSONResponse(browsing.report(call, days_in(request), server_name))

    def _metrics(self, _: Request) -> Response:
        return Response(self._monitor.metrics(), media_type=CONTENT_TYPE_PLAIN_0_0_4)


def _health(_: Request) -> Response:
    """The guard has just read the team's policy, so the database is answering."""
    return JSONResponse({"status": "ok", "version": __version__})


def _sync(call: KbCall, body: object, _: Request) -> Json:
    return server.sync(call, Fields(body, "the body"))


async def _not_found(scope: Scope, receive: Receive, send: Send) -> None:
    raise HTTPException(404)
