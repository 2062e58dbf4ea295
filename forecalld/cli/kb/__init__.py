"""`forecall kb`: edit records, move them between machines, and serve a team's KB."""

from argparse import ArgumentParser, Namespace

from forecalld.cli.kb import records, team


def configure(parser: ArgumentParser) -> None:
    actions = parser.add_subparsers(metavar="ACTION", required=True)
    for name, summary, add_options, action in (*records.ACTIONS, *team.ACTIONS):
        inner = actions.add_parser(name, help=summary, description=summary, allow_abbrev=False)
        add_options(inner)
        inner.set_defaults(act=action)


def run(args: Namespace) -> int:
    args.act(args)
    return 0
