"""`forecall kb`: decide what agents are told, move it between machines, and serve a team."""

from argparse import ArgumentParser, Namespace
from itertools import chain

from forecalld.cli.kb import bans, listing, notes, records, team


def configure(parser: ArgumentParser) -> None:
    actions = parser.add_subparsers(metavar="ACTION", required=True)
    parts = (listing.ACTIONS, notes.ACTIONS, bans.ACTIONS, records.ACTIONS, team.ACTIONS)
    for name, summary, add_options, action in chain(*parts):
        inner = actions.add_parser(name, help=summary, description=summary, allow_abbrev=False)
        add_options(inner)
        inner.set_defaults(act=action)


def run(args: Namespace) -> int:
    args.act(args)
    return 0
