"""`forecall kb ban` and `unban`."""

import os
from argparse import ArgumentParser, Namespace

from forecalld.cli.output import print_json, say
from forecalld.control import daemon_client
from forecalld.json_values import Json
from forecalld.text import one_line


def _options(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("ids", nargs="+", metavar="ID", help="a note, a fix, or a pitfall with all of its fixes")
    add("--json", action="store_true", help="print JSON")


def _ban(args: Namespace) -> None:
    made = daemon_client.request("kb.ban", ids=args.ids, folder=os.getcwd())
    if args.json:
        print_json(made)
        return
    for ban in made:
        say(f"{'Already banned:' if ban['duplicate'] else 'Banned'} {_described(ban)}")
    say("A ban holds also if the same is learned again or arrives from a team.")
    say("`forecall kb unban ID` lifts it.")


def _unban(args: Namespace) -> None:
    lifted = daemon_client.request("kb.unban", ids=args.ids, folder=os.getcwd())
    if args.json:
        print_json(lifted)
        return
    for ban in lifted:
        say(f"Lifted the ban on {_described(ban)}")


def _described(ban: Json) -> str:
    return f"{ban['kind']} {ban['id']}: {one_line(ban['text'], 300)}"


ACTIONS = (
    ("ban", "never tell agents a note, a fix or a pitfall", _options, _ban),
    ("unban", "lift a ban", _options, _unban),
)
