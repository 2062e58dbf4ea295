"""`forecall kb serve`, and the list of the other commands for a team's KB."""

import sys
import time
from argparse import ArgumentParser, BooleanOptionalAction, Namespace

from forecalld.cli.kb import keys as key_commands
from forecalld.cli.kb import review as review_commands
from forecalld.cli.kb.keys import MAX_RATE_LIMIT
from forecalld.cli.options import kb_location, whole_number
from forecalld.cli.options.kb_location import DB_HELP
from forecalld.cli.output import say, warn
from forecalld.config_schema import SEND_LEVELS
from forecalld.kb.rights import Policy, read_policy
from forecalld.net import addresses
from forecalld.storage.database import Sql
from forecalld.team import keys, review, team_database
from forecalld.text import counted

DEFAULT_PORT = 8750
DEFAULT_RATE_LIMIT = 1200


def _serve_options(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("--host", default="127.0.0.1", help="the address to listen on (default: %(default)s)")
    add(
        "--port",
        type=whole_number(0, 65535),
        default=DEFAULT_PORT,
        metavar="P",
        help="default: %(default)s; 0 takes any free port",
    )
    add("--db", metavar="URL", help=DB_HELP)
    add(
        "--rate-limit",
        type=whole_number(1, MAX_RATE_LIMIT),
        default=DEFAULT_RATE_LIMIT,
        metavar="N",
        help="requests a minute for each key that has no limit of its own (default: %(default)s)",
    )
    add(
        "--review",
        action=BooleanOptionalAction,
        help="hold what members share until an admin approves it; it stays as last chosen",
    )
    add(
        "--max-send",
        choices=SEND_LEVELS,
        help="the highest send level that is taken from members; it stays as last chosen",
    )


def _serve(args: Namespace) -> None:
    with team_database.opened(kb_location.address(args)) as db:
        from forecalld.team import run

        with run.listen(args.host, args.port) as listener:
            last = read_policy(db)
            is_reviewed = last.review if args.review is None else args.review
            policy = Policy(is_reviewed, args.max_send or last.max_send)
            review.change_policy(db, policy, time.time())
            host = f"[{args.host}]" if ":" in args.host else args.host
            origin = f"http://{host}:{listener.getsockname()[1]}"
            say(f"Serving the team's KB at {origin}/mcp")
            _describe(db, origin, policy)
            sys.stdout.flush()
            if not any(not key.revoked_at for key in keys.listed(db)):
                warn("there is no key yet; `forecall kb keys create NAME` makes one")
            if not addresses.is_loopback(args.host):
                warn("this is plain HTTP; put a TLS proxy in front, since members need https")
            run.serve(listener, db, args.rate_limit)


def _describe(db: Sql, origin: str, policy: Policy) -> None:
    say(f"The team's page is at {origin}/")
    if policy.review:
        say(f"Review is on, with {counted(len(review.waiting(db)), 'item')} waiting.")
    else:
        say("Review is off: what a member shares reaches every agent. --review turns it on.")
    if policy.max_send != "results":
        say(f"The highest send level that members may use is {policy.max_send}.")


ACTIONS = (
    ("serve", "serve a team's KB over HTTP", _serve_options, _serve),
    *key_commands.ACTIONS,
    *review_commands.ACTIONS,
)
