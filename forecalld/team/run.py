"""Runs a team's server until it is told to stop."""

import logging
import signal
import socket
import sqlite3
import threading
import time
from contextlib import suppress

import anyio
import uvicorn

from forecalld.errors import ForecallError, reason
from forecalld.kb import retention
from forecalld.kb.store import senders
from forecalld.log import border
from forecalld.storage.database import Sql
from forecalld.team import receipts
from forecalld.team.app import TeamApp

TIDY_SECONDS = 3600
STOP_SECONDS = 10
# Longer than the minute between a member's syncs, and than a proxy's usual 60 s.
KEEP_ALIVE_SECONDS = 75
MAX_CONNECTIONS = 4096


def listen(host: str, port: int) -> socket.socket:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        listener = socket.create_server((host, port), family=family, backlog=1024)
    except (OSError, UnicodeError, TypeError) as error:
        why = (
            reason(error).partition(" (while")[0] if isinstance(error, OSError) else "no such host"
        )
        raise ForecallError(
            f"cannot listen on {host}, port {port}: {why}", "choose another --host or --port"
        ) from None
    # Connections inherit this. Without it each answer's body waits 40 ms behind its headers.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def serve(listener: socket.socket, db: Sql, rate_limit: int) -> None:
    """On SIGTERM or SIGINT it finishes the requests under way, and returns."""
    app = TeamApp(db, rate_limit)
    logging.getLogger("psycopg").setLevel(logging.ERROR)
    server = uvicorn.Server(
        uvicorn.Config(
            app.asgi,
            interface="asgi3",
            lifespan="off",
            ws="none",
            log_level="error",
            access_log=False,
            server_header=False,
            proxy_headers=False,
            limit_concurrency=MAX_CONNECTIONS,
            timeout_keep_alive=KEEP_ALIVE_SECONDS,
            timeout_graceful_shutdown=STOP_SECONDS,
        )
    )

    async def run() -> None:
        async with app.sessions.run():
            await server.serve([listener])

    # uvicorn raises the signal again once it has stopped, which would end us by that signal.
    for number in (signal.SIGTERM, signal.SIGINT):
        signal.signal(number, server.handle_exit)
    stopped = threading.Event()
    threading.Thread(target=_keep_tidy, args=(db, stopped), daemon=True).start()
    try:
        anyio.run(run)
    finally:
        stopped.set()


def _keep_tidy(db: Sql, stopped: threading.Event) -> None:
    while True:
        with border("tidying"), suppress(ConnectionError, sqlite3.Error):
            receipts.expire(db, time.time())
            retention.expire(db, time.time())
            senders.forget_deleted_groups(db)
        if stopped.wait(TIDY_SECONDS):
            return
