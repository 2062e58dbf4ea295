"""Signing in through a browser: authorization code with PKCE (RFC 7636, S256)."""

import base64
import hashlib
import os
import secrets
import sys
import threading
import webbrowser
from collections.abc import Callable
from urllib.parse import urlencode

from forecalld.errors import ForecallError
from forecalld.net import addresses
from forecalld.search.service import callback, credentials, remote_api, wire


def sign_in(server: str, connect_url: str, seconds: float, show: Callable[[str], None]) -> None:
    """Shows the connect page's address, and returns once the bearer is saved."""
    addresses.origin(connect_url)
    verifier = secrets.token_urlsafe(48)
    with callback.listen(lambda code: _redeem(server, code, verifier)) as listener:
        query = urlencode(wire.connect_query(listener.state, challenge(verifier), listener.url))
        show(f"{connect_url}{'&' if '?' in connect_url else '?'}{query}")
        listener.wait(seconds)


def challenge(verifier: str) -> str:
    digest = hashlib.sha256(verifier.encode()).digest()
    return base64.urlsafe_b64encode(digest).rstrip(b"=").decode()


def open_browser(url: str) -> None:
    """Does nothing without a desktop, where Python would start a text browser over the prompt."""
    named = any(map(os.environ.get, ("BROWSER", "DISPLAY", "WAYLAND_DISPLAY")))
    if named or sys.platform in ("darwin", "win32"):
        # Some browsers do not return until they are closed.
        threading.Thread(target=webbrowser.open, args=(url,), daemon=True).start()


def _redeem(server: str, code: str, verifier: str) -> None:
    again = "run `forecall login` again"
    try:
        body = {"code": code, "code_verifier": verifier}
        answer = remote_api.post(server + wire.EXCHANGE_PATH, body)
    except remote_api.Refused as error:
        said = str(error).replace(verifier, "<SECRET>")
        raise ForecallError(f"the code was not accepted: {said}", again) from None
    try:
        document = remote_api.parse_json(answer.body.decode("utf-8-sig"))
        token = addresses.checked_key(wire.token_in(document))
    except (ValueError, ForecallError):
        raise ForecallError(
            f"the answer of {server} holds no bearer that Forecall can read",
            f"get a token from the service and set {wire.TOKEN_VARIABLE}",
        ) from None
    credentials.save(server, token, document.get(wire.ACCOUNT_KEY))
