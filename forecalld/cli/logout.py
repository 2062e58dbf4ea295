"""`forecall logout`: forget a sign-in, to an MCP server or the Tool Search service."""

from argparse import ArgumentParser, Namespace

from forecalld.cli.login import warn_of_variable
from forecalld.cli.output import say
from forecalld.connect import sign_ins
from forecalld.search.service import credentials


def configure(parser: ArgumentParser) -> None:
    which = parser.add_mutually_exclusive_group().add_argument
    which("url", nargs="?", metavar="URL", help="an MCP server (default: the Tool Search service)")
    which("--all", action="store_true", help="every MCP server, and the Tool Search service")
    parser.epilog = (
        "The saved tokens are deleted. An MCP server's issuer is asked to revoke them. "
        "The Tool Search service is not told."
    )


def run(args: Namespace) -> int:
    if url := getattr(args, "url", None):
        _forget_server(url)
        return 0
    servers = sign_ins.kept_urls() if getattr(args, "all", False) else []
    for url in servers:
        _forget_server(url)
    if credentials.forget():
        say("Signed out.")
    elif not servers:
        say("You were not signed in.")
    warn_of_variable()
    return 0


def _forget_server(url: str) -> None:
    from forecalld.connect.target import Target

    target = Target("http", url=url)
    target.check()
    if not sign_ins.folder_of(url).is_dir():
        say(f"You were not signed in to {target.shown()}.")
        return
    from forecalld.connect.oauth import SignIn

    fate = "revoked and deleted" if SignIn(target).forget() else "deleted, but were not revoked"
    say(f"Signed out of {target.shown()}. Its tokens are {fate}.")
