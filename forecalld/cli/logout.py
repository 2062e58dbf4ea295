"""`forecall logout`: forget the Tool Search sign-in."""

from argparse import ArgumentParser, Namespace

from forecalld.cli.login import warn_of_variable
from forecalld.cli.output import say
from forecalld.search.service import credentials


def configure(parser: ArgumentParser) -> None:
    parser.epilog = "The saved token is deleted. The service is not told, so it is not revoked."


def run(args: Namespace) -> int:
    say("Signed out." if credentials.forget() else "You were not signed in.")
    warn_of_variable()
    return 0
