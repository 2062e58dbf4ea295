"""Signing in to a remote MCP server. The SDK's provider does the OAuth, and stores the tokens.

It is asked for a token between requests, and is not given the transport. So the time that a person
takes is not held against the server, and the token is one more secret of the target.
"""

import logging
import shutil
from collections.abc import Callable
from contextlib import AsyncExitStack
from functools import partial

import anyio
import httpx2
from mcp.client import oauth

from forecalld.connect import sign_ins
from forecalld.connect.channel import Lost
from forecalld.connect.target import Target
from forecalld.net import http
from forecalld.text import one_line
from redaction.engine import hide

SIGN_IN_SECONDS = 300.0


class SignIn:
    def __init__(self, target: Target) -> None:
        # The SDK would log to stderr.
        logging.getLogger("mcp").setLevel(logging.CRITICAL + 1)
        self._target = target
        self._url = sign_ins.kept_url(target.url) or target.url
        self._folder = sign_ins.folder_of(target.url)

    def token(self, rejected: str = "", challenge: str = "") -> str:
        """The kept access token, refreshed if it is old or `rejected`. "" if a person is needed."""
        if not self._folder.is_dir():
            return ""
        get = partial(
            self._auth().get_access_token,
            rejected_token=rejected or None,
            challenge=self._challenge(challenge),
        )
        try:
            return anyio.run(get)
        except oauth.AuthorizationRequiredError:
            return ""
        except oauth.OAuthError as error:
            raise self._failure(error) from None

    def ask_person(
        self, show: Callable[[str], None], challenge: str = "", seconds: float = SIGN_IN_SECONDS
    ) -> str:
        """Gives `show` the address to open, and returns the access token once it is kept."""

        async def open_url(address: str) -> None:
            show(address)

        async def sign_in() -> str:
            auth, asked = self._auth(), self._challenge(challenge)
            await oauth.authorize_in_browser(auth, asked, open_url=open_url, timeout=seconds)
            return await auth.get_access_token()

        is_first = not self._folder.is_dir()
        sign_ins.make_folder(self._url)
        token = ""
        try:
            token = anyio.run(sign_in)
        except oauth.OAuthError as error:
            raise self._failure(error) from None
        finally:
            if is_first and not token:
                shutil.rmtree(self._folder)
        return token

    def forget(self) -> bool:
        """Deletes the tokens whatever happens. True if their issuer revoked them too."""
        try:
            return anyio.run(self._auth().delete_tokens)
        except oauth.OAuthError:
            return False
        finally:
            shutil.rmtree(self._folder)

    def _auth(self) -> oauth.UserAuth:
        def client() -> httpx2.AsyncClient:
            headers = {"User-Agent": http.USER_AGENT}
            return httpx2.AsyncClient(transport=_AnyHost(self._target), headers=headers)

        store = oauth.FileOAuthStore(self._folder, encryption_key=None)
        provider = oauth.BrowserAuth("Forecall", store=store, http_client_factory=client)
        return provider.for_server(self._url)

    def _challenge(self, header: str) -> oauth.Challenge | None:
        refusal = httpx2.Response(401, headers={b"WWW-Authenticate": header.encode()})
        return oauth.Challenge.from_response(refusal, self._url) if header else None

    def _failure(self, error: oauth.OAuthError) -> Lost:
        server = self._target.shown()
        cause = one_line(hide(str(error), self._target.secrets()), 300)
        if isinstance(error, oauth.PreRegistrationRequiredError):
            cause = "it has no OAuth sign-in that is open to new clients"
        if isinstance(error, oauth.AuthorizationFailedError):
            hint = f"run `forecall login {server}` to try again"
        elif isinstance(error, oauth.OAuthUnavailableError):
            hint = f"check the URL and the network; `forecall logout {server}` starts over"
        else:
            hint = 'get a key from its owner, and give it with --header "Authorization: Bearer KEY"'
        return Lost(f"cannot sign in to {server}: {cause}", hint, 401)


class _AnyHost(httpx2.AsyncBaseTransport):
    """The issuer is often another host, for which our proxy rule and trust store differ."""

    def __init__(self, target: Target) -> None:
        self._network = target.network
        self._opened = AsyncExitStack()

    async def handle_async_request(self, request: httpx2.Request) -> httpx2.Response:
        options = http.connection_options(str(request.url), self._network)
        transport = await self._opened.enter_async_context(httpx2.AsyncHTTPTransport(**options))
        return await transport.handle_async_request(request)

    async def aclose(self) -> None:
        await self._opened.aclose()
