"""`forecall login`: sign in through the browser, to an MCP server or a Tool Search service."""

import os
import sys
from argparse import ArgumentParser, Namespace
from functools import partial

from forecalld import paths
from forecalld.cli.options import dump as dump_options
from forecalld.cli.options import positive_number
from forecalld.cli.output import say, warn
from forecalld.errors import ForecallError
from forecalld.search.service import credentials, wire

DEFAULT_SECONDS = 300


def configure(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("url", nargs="?", metavar="URL", help="an MCP server (default: the Tool Search service)")
    add("--no-browser", action="store_true", help="only print the address to open")
    wait = f"how long to wait for the sign-in (default {DEFAULT_SECONDS})"
    add("--timeout", type=positive_number, default=DEFAULT_SECONDS, metavar="S", help=wait)
    page = f"the service's connect page (default: {wire.CONNECT_PATH} on {wire.SERVER_VARIABLE})"
    add("--connect-url", default="", metavar="URL", help=page)


def run(args: Namespace) -> int:
    if getattr(args, "url", None):
        _log_in_to_server(args)
    else:
        log_in(args.timeout, args.connect_url, browser=not args.no_browser)
    return 0


def _log_in_to_server(args: Namespace) -> None:
    from forecalld.connect.target import Target

    if args.connect_url:
        raise ForecallError("--connect-url is for the Tool Search service", "leave it out")
    target = Target("http", url=args.url)
    target.check()
    from forecalld.connect.oauth import SignIn

    show = partial(dump_options.show_sign_in, browser=not args.no_browser)
    SignIn(target).ask_person(show, seconds=args.timeout)
    say(f"Signed in to {target.shown()}. `forecall logout {target.shown()}` forgets the tokens.")


def log_in(wait: float = DEFAULT_SECONDS, connect_url: str = "", *, browser: bool = True) -> None:
    from forecalld.search.service.sign_in import open_browser, sign_in

    def show(url: str) -> None:
        warn("to sign in, open this address in a browser on this machine:")
        say(url)
        sys.stdout.flush()
        if browser:
            open_browser(url)

    server = credentials.server_url()
    sign_in(server, connect_url or server + wire.CONNECT_PATH, wait, show)
    say(f"Signed in to {server}. The token is in {paths.shown(credentials.session_file())}.")
    warn_of_variable()


def warn_of_variable() -> None:
    if os.environ.get(wire.TOKEN_VARIABLE, "").strip():
        warn(f"{wire.TOKEN_VARIABLE} is set, and is used until you unset it")
