"""`forecall init`: the guided setup, which always ends with a demonstration."""

from argparse import ArgumentParser, Namespace

from forecalld.cli import search_init, setup


def configure(parser: ArgumentParser) -> None:
    setup.configure(parser)
    search_init.add_options(parser)
    parser.set_defaults(guided=True)


def run(args: Namespace) -> int:
    status = setup.run(args)
    if not args.search or args.remove or args.dry_run:
        return status
    if args.verify_only:
        return max(status, search_init.verify(args))
    return status or search_init.demonstrate(args)
