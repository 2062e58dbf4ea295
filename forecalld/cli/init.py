"""`forecall init`: the guided setup, which always ends with a demonstration."""

import io
from argparse import ArgumentParser, Namespace
from contextlib import redirect_stdout

from forecalld.cli import search_init, setup


def configure(parser: ArgumentParser) -> None:
    setup.configure(parser)
    search_init.add_options(parser)
    parser.set_defaults(guided=True)


def run(args: Namespace) -> int:
    if not args.search or args.remove:
        return setup.run(args)
    if args.verify_only:
        return _verify(args)
    status = setup.run(args)
    return status if status or args.dry_run else search_init.demonstrate(args)


def _verify(args: Namespace) -> int:
    """The setup's verdict is held back until the search has been checked too."""
    with redirect_stdout(io.StringIO()) as printed:
        status = setup.run(args)
    findings, _, verdict = printed.getvalue().rstrip().rpartition("\n\n")
    print(findings, flush=True)
    if failed := search_init.verify(args):
        verdict = (
            f"{verdict} The search check failed too." if status else "The search check failed."
        )
    print(f"\n{verdict}")
    return max(status, failed)
