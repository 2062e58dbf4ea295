"""`forecall kb serve` and `forecall kb keys`."""

import sys
import time
from argparse import ArgumentParser, Namespace

from forecalld.cli.options import kb_location, whole_number
from forecalld.cli.options.kb_location import DB_HELP
from forecalld.cli.output import print_json, say, warn
from forecalld.net import addresses
from forecalld.team import keys, team_database
from forecalld.text import one_line

DEFAULT_PORT = 8750
DEFAULT_RATE_LIMIT = 1200
MAX_RATE_LIMIT = 10**9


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


def _serve(args: Namespace) -> None:
    with team_database.opened(kb_location.address(args)) as db:
        from forecalld.team import run

        with run.listen(args.host, args.port) as listener:
            host = f"[{args.host}]" if ":" in args.host else args.host
            say(f"Serving the team's KB at http://{host}:{listener.getsockname()[1]}/mcp")
            sys.stdout.flush()
            if not any(not key.revoked_at for key in keys.listed(db)):
                warn("there is no key yet; `forecall kb keys create NAME` makes one")
            if not addresses.is_loopback(args.host):
                warn("this is plain HTTP; put a TLS proxy in front, since members need https")
            run.serve(listener, db, args.rate_limit)


def _keys_options(parser: ArgumentParser) -> None:
    parser.add_argument("--db", metavar="URL", help=DB_HELP)
    actions = parser.add_subparsers(metavar="ACTION", required=True)
    for name, summary, action in (
        ("create", "make a key, and show it this once", _create),
        ("list", "list the keys' names", _list),
        ("revoke", "stop a key at once", _revoke),
    ):
        inner = actions.add_parser(name, help=summary, description=summary, allow_abbrev=False)
        inner.set_defaults(act_on_keys=action)
        inner.add_argument("--db", metavar="URL", dest="inner_db", help=DB_HELP)
        if name != "list":
            inner.add_argument("name", metavar="NAME", help="whose key it is")
        if name != "revoke":
            inner.add_argument("--json", action="store_true", help="print JSON")
        if name == "create":
            inner.add_argument(
                "--rate-limit",
                type=whole_number(1, MAX_RATE_LIMIT),
                default=0,
                metavar="N",
                help="requests a minute (default: the server's limit)",
            )


def _keys(args: Namespace) -> None:
    args.db = args.db if args.inner_db is None else args.inner_db
    args.act_on_keys(args)


def _create(args: Namespace) -> None:
    with team_database.opened(kb_location.address(args)) as db:
        key = keys.create(db, args.name, args.rate_limit, time.time())
    if args.json:
        print_json({"name": args.name, "key": key})
    else:
        say(key)
    joining = "forecall setup --url https://HOST/mcp --key KEY --sensor --hook"
    warn(f"this key is not shown again; its holder runs `{joining}`")


def _list(args: Namespace) -> None:
    address = kb_location.address(args)
    known = []
    if address or team_database.default_file().exists():
        with team_database.opened(address, create=False) as db:
            known = keys.listed(db)
    if args.json:
        print_json([_as_json(key) for key in known])
        return
    width = max((len(key.name) for key in known), default=0)
    for key in known:
        say(f"{one_line(key.name):<{width}}  {_standing(key)}")
    if not known:
        say("No keys yet; `forecall kb keys create NAME` makes one.")


def _as_json(key: keys.Key) -> dict[str, object]:
    return {
        "name": key.name,
        "rate_limit": key.rate_limit or None,
        "created_at": key.created_at,
        "revoked": bool(key.revoked_at),
        "revoked_at": key.revoked_at or None,
    }


def _standing(key: keys.Key) -> str:
    parts = [f"created {_day(key.created_at)}"]
    if key.rate_limit:
        parts.append(f"{key.rate_limit:,} requests a minute")
    if key.revoked_at:
        parts.append(f"revoked {_day(key.revoked_at)}")
    return ", ".join(parts)


def _day(at: float) -> str:
    return time.strftime("%Y-%m-%d", time.localtime(at))


def _revoke(args: Namespace) -> None:
    with team_database.opened(kb_location.address(args), create=False) as db:
        keys.revoke(db, args.name, time.time())
    say(f"Revoked the key of {args.name}.")


ACTIONS = (
    ("serve", "serve a team's KB over HTTP", _serve_options, _serve),
    ("keys", "create, list or revoke the keys of a team's KB", _keys_options, _keys),
)
