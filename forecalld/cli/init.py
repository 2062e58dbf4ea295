"""`forecall init`: the guided setup, which always ends with a demonstration."""

from argparse import ArgumentParser, Namespace

from forecalld.cli import setup
from forecalld.cli.search import guided


def configure(parser: ArgumentParser) -> None:
    setup.configure(parser)
    guided.add_options(parser)
    parser.set_defaults(guided=True)


def run(args: Namespace) -> int:
    if not args.search or args.remove:
        return setup.run(args)
    if args.verify_only:
        from forecalld.cli.doctor import examine

        return examine(args.client, also=[guided.verify(args)])
    status = setup.run(args)
    return status if status or args.dry_run else guided.demonstrate(args)
