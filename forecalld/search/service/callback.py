"""The loopback listener that a browser returns to with the authorization code."""

import errno
import os
import queue
import re
import secrets
import socketserver
import sys
import threading
from collections.abc import Callable
from html import escape
from http.server import BaseHTTPRequestHandler
from typing import Any
from urllib.parse import parse_qsl

from forecalld import log
from forecalld.errors import ForecallError, reason
from forecalld.search.service import wire
from forecalld.text import one_line

HOST = "127.0.0.1"
READ_SECONDS = 10
_HEADERS = {
    "Content-Type": "text/html; charset=utf-8",
    "Content-Security-Policy": "default-src 'none'; style-src 'unsafe-inline'",
    "Cache-Control": "no-store",
    "Referrer-Policy": "no-referrer",
}
_PAGE = """<!doctype html><meta charset="utf-8"><title>Forecall</title>
<body style="font: 16px system-ui; margin: 20vh auto; max-width: 32em; text-align: center">
<style>:root {{ color-scheme: light dark }}</style><h1>{}</h1><p>{}</p>"""


class Listener(socketserver.ThreadingTCPServer):
    """Takes one code that comes with our `state`, and redeems it before answering the browser."""

    # A browser opens spare connections and leaves them idle.
    daemon_threads = True
    # Elsewhere this would let us share a port that another program is listening on.
    allow_reuse_address = sys.platform == "linux"

    def __init__(self, port: int, redeem: Callable[[str], None]) -> None:
        super().__init__((HOST, port), _Handler)
        self.url = f"http://{HOST}:{self.server_address[1]}{wire.CALLBACK_PATH}"
        self.state = secrets.token_urlsafe(32)
        self.redeem = redeem
        # Whoever takes this, a callback or the timeout, decides how the sign-in ends.
        self.turn = threading.Lock()
        self.ending: queue.Queue[ForecallError | None] = queue.Queue()

    def wait(self, seconds: float) -> None:
        """Returns once a code has been redeemed."""
        threading.Thread(target=self.serve_forever, args=(0.05,), daemon=True).start()
        try:
            error = self.ending.get(timeout=seconds)
        except queue.Empty:
            late = ForecallError(
                f"the sign-in timed out after {seconds:g} s", "run `forecall login` again"
            )
            error = late if self.turn.acquire(blocking=False) else self.ending.get()
        finally:
            self.shutdown()
        if error:
            raise error

    def handle_error(self, request: Any, client_address: Any) -> None:
        """A browser that hangs up is no news, and a traceback could quote the code."""
        if (error := sys.exception()) and not isinstance(error, OSError):
            log.note_bug("sign-in callback", error)


def listen(redeem: Callable[[str], None]) -> Listener:
    """On the port that the variable names; without one, on the default or else any free port."""
    given = os.environ.get(wire.PORT_VARIABLE, "").strip()
    hint = f"set {wire.PORT_VARIABLE} to a free port, or unset it"
    if given and not (re.fullmatch("[0-9]{1,5}", given) and int(given) < 65_536):
        raise ForecallError(f"{wire.PORT_VARIABLE} is not a port number", hint)
    port = int(given or wire.DEFAULT_PORT)
    try:
        return Listener(port, redeem)
    except OSError as error:
        # The default is also OpenTelemetry's, so it is often taken.
        if port == wire.DEFAULT_PORT and error.errno in (errno.EADDRINUSE, errno.EACCES):
            return Listener(0, redeem)
        raise ForecallError(f"cannot listen on {HOST}:{port}: {reason(error)}", hint) from None


class _Handler(BaseHTTPRequestHandler):
    server: Listener
    timeout = READ_SECONDS

    def do_GET(self) -> None:
        path, _, query = self.path.partition("?")
        given = dict(parse_qsl(query))
        state = given.get(wire.CALLBACK_STATE, "")
        code, denial = given.get(wire.CALLBACK_CODE, ""), given.get(wire.CALLBACK_ERROR, "")
        if path != wire.CALLBACK_PATH:
            self._answer(404, "Not found", "")
        elif not (secrets.compare_digest(state.encode(), self.server.state.encode())):
            self._answer(400, "Not signed in", "This is not the sign-in that Forecall began.")
        elif not code and not denial:
            self._answer(400, "Not signed in", "The address has no code.")
        elif not self.server.turn.acquire(blocking=False):
            self._answer(409, "Already answered", "The terminal says how the sign-in ended.")
        else:
            self._finish(code, denial)

    def log_message(self, format: str, *args: Any) -> None:
        """The request's line holds the code."""

    def _finish(self, code: str, denial: str) -> None:
        ending: ForecallError | None = ForecallError("the sign-in failed", "see forecall.log")
        try:
            ending = self._redeem(code, denial)
            if ending:
                self._answer(400, "Not signed in", str(ending))
            else:
                self._answer(200, "Signed in", "You can close this tab and return to the terminal.")
        finally:
            self.server.ending.put(ending)

    def _redeem(self, code: str, denial: str) -> ForecallError | None:
        if denial:
            refusal = f"the server refused the sign-in: {one_line(denial, 200)}"
            return ForecallError(refusal, "run `forecall login` again")
        try:
            self.server.redeem(code)
        except ForecallError as error:
            return error
        return None

    def _answer(self, status: int, title: str, text: str) -> None:
        body = _PAGE.format(title, escape(text)).encode(errors="replace")
        self.send_response(status)
        for name, value in {**_HEADERS, "Content-Length": str(len(body))}.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body)
