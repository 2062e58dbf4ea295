"""The part of `forecall init --search` that shows a search, offers the sign-in, and checks both."""

import sys
from argparse import ArgumentParser, Namespace
from contextlib import suppress

from forecalld.cli.output import print_error, say
from forecalld.doctor.check import Check, failure
from forecalld.errors import FAILED, ForecallError
from forecalld.search.service import credentials, wire

# Each pack's demonstration task. The first is the default.
PACKS = {
    "prospect-research": "search the web to research a company and the people who run it",
    "lead-enrichment": "extract a lead's job title, company and email address from a website",
    "outbound-prep": "find recent news about a prospect before I send a first message",
}
START_SECONDS = 30


def add_options(parser: ArgumentParser) -> None:
    add = parser.add_argument_group("with --search").add_argument
    default = next(iter(PACKS))
    pack = f"the demonstration's task (default {default})"
    add("--pack", choices=list(PACKS), default=default, help=pack)
    remote = f"search through {wire.SERVER_VARIABLE} (default {wire.DEFAULT_SERVER})"
    add("--remote", action="store_true", help=remote)
    add("--skip-auth", action="store_true", help="do not offer to sign in")
    add("--no-analytics", action="store_true", help="changes nothing: Forecall has no analytics")


def demonstrate(args: Namespace) -> int:
    from forecalld.cli import login, search
    from forecalld.search.local import NothingToSearch

    task, remote = PACKS[args.pack], credentials.is_remote(args.remote)
    command = "forecall search --remote" if remote else "forecall search"
    say(f'\n$ {command} "{task}"')
    sys.stdout.flush()
    status = 0
    try:
        if remote:
            search.search_remotely(task)
        else:
            search.search_locally(task)
    except NothingToSearch as nothing:
        say(f"There are no tools to search yet: {nothing.hint}.")
    except ForecallError as error:
        print_error(error)
        status = FAILED
    if remote and not credentials.bearer(credentials.server_url()):
        if _wants_sign_in(args):
            login.log_in()
        else:
            say("Searching needs no account. For paid calls, sign in with `forecall login`.")
    return status


def verify(args: Namespace) -> Check:
    try:
        remote = credentials.is_remote(args.remote)
        return Check("Search", _ask_remote(PACKS[args.pack]) if remote else _ask_local())
    except ForecallError as error:
        return failure("Search", error)


def _wants_sign_in(args: Namespace) -> bool:
    if args.yes or args.skip_auth or sys.stdin is None or not sys.stdin.isatty():
        return False
    with suppress(EOFError):
        return input("Sign in now? Only paid calls need it. [y/N] ").strip().lower() in ("y", "yes")
    return False


def _ask_remote(task: str) -> str:
    from forecalld.search.service import remote_api

    remote_api.search(task)
    server = credentials.server_url()
    return f"{server} answers; you are {'' if credentials.bearer(server) else 'not '}signed in"


def _ask_local() -> str:
    """Starts `forecall mcp --search` as a client would, and asks it for its tools."""
    from forecalld.connect.session import connect
    from forecalld.connect.target import Target
    from forecalld.setup.program import forecall_command

    server = Target("stdio", (*forecall_command(), "mcp", "--search"))
    with connect(server, START_SECONDS) as started:
        names = [tool["name"] for tool in started.list_tools()]
    return f"the local server answers, with {' and '.join(names)}"
