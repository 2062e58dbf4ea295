"""`forecall kb keys`."""

import time
from argparse import ArgumentParser, ArgumentTypeError, Namespace
from datetime import date, datetime

from forecalld.cli.layout import Column, table
from forecalld.cli.options import duration_seconds, kb_location, whole_number
from forecalld.cli.options.kb_location import DB_HELP
from forecalld.cli.output import print_json, say, say_lines, warn
from forecalld.json_values import Json
from forecalld.kb.rights import MEMBER, ROLES
from forecalld.team import erasing, keys, team_database

MAX_RATE_LIMIT = 10**9


def _options(parser: ArgumentParser) -> None:
    parser.add_argument("--db", metavar="URL", help=DB_HELP)
    actions = parser.add_subparsers(metavar="ACTION", required=True)
    for name, summary, add_options, action in (
        ("create", "make a key, and show it this once", _create_options, _create),
        ("list", "list the keys, with their roles and last use", _json_option, _list),
        ("revoke", "stop a key at once", _revoke_options, _revoke),
    ):
        inner = actions.add_parser(name, help=summary, description=summary, allow_abbrev=False)
        inner.set_defaults(act_on_keys=action)
        add_options(inner)
        inner.add_argument("--db", metavar="URL", dest="inner_db", help=DB_HELP)


def _keys(args: Namespace) -> None:
    args.db = args.db if args.inner_db is None else args.inner_db
    args.act_on_keys(args)


def _json_option(parser: ArgumentParser) -> None:
    parser.add_argument("--json", action="store_true", help="print JSON")


def _create_options(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("name", metavar="NAME", help="whose key it is")
    add(
        "--role",
        choices=ROLES,
        help="default: a member that may also delete others' records, unless review is on",
    )
    add(
        "--expires",
        type=_expiry,
        default=0,
        metavar="WHEN",
        help="after a time such as 90d, or at the end of a day such as 2030-12-31",
    )
    add(
        "--rate-limit",
        type=whole_number(1, MAX_RATE_LIMIT),
        default=0,
        metavar="N",
        help="requests a minute (default: the server's limit)",
    )
    _json_option(parser)


def _expiry(text: str) -> float:
    try:
        last_day = date.fromisoformat(text.strip())
        end = datetime.combine(last_day, datetime.max.time()).replace(microsecond=0).timestamp()
    except (ValueError, OverflowError, OSError):
        try:
            return time.time() + duration_seconds(text)
        except ArgumentTypeError:
            wanted = "a time such as 12h or 90d, nor a day such as 2030-12-31"
            raise ArgumentTypeError(f"{text!r} is neither {wanted}") from None
    if end <= time.time():
        raise ArgumentTypeError(f"{last_day} is already over")
    return end


def _create(args: Namespace) -> None:
    with team_database.opened(kb_location.address(args)) as db:
        role = args.role or ""
        key = keys.create(db, args.name, args.rate_limit, time.time(), role, args.expires)
    if args.json:
        given = {"role": role or MEMBER, "expires_at": args.expires or None}
        print_json({"name": args.name, "key": key, **given})
    else:
        say(key)
    joining = "forecall setup --url https://HOST/mcp --key KEY --sensor --hook"
    warn(f"this key is not shown again; its holder runs `{joining}`")


def _list(args: Namespace) -> None:
    address, now = kb_location.address(args), time.time()
    known = []
    if address or team_database.default_file().exists():
        with team_database.opened(address, create=False) as db:
            known = keys.listed(db)
    if args.json:
        print_json([_as_json(key, now) for key in known])
    elif known:
        titles = ("Name", "Role", "Last use", "Standing")
        rows = ((key.name, key.shown_role, _day(key.used_at), _standing(key, now)) for key in known)
        say_lines(table([Column(title, overflow="break") for title in titles], rows))
    else:
        say("No keys yet; `forecall kb keys create NAME` makes one.")


def _as_json(key: keys.Key, now: float) -> Json:
    return {
        "name": key.name,
        "role": key.role or MEMBER,
        "role_given": bool(key.role),
        "state": key.state(now),
        "rate_limit": key.rate_limit or None,
        "created_at": key.created_at,
        "expires_at": key.expires_at or None,
        "last_used_at": key.used_at or None,
        "last_sync_at": key.synced_at or None,
        "revoked": bool(key.revoked_at),
        "revoked_at": key.revoked_at or None,
    }


def _standing(key: keys.Key, now: float) -> str:
    parts = [f"created {_day(key.created_at)}"]
    if key.rate_limit:
        parts.append(f"{key.rate_limit:,} requests a minute")
    if key.revoked_at:
        parts.append(f"revoked {_day(key.revoked_at)}")
    elif key.expires_at:
        parts.append(f"{'expires' if key.expires_at > now else 'expired'} {_day(key.expires_at)}")
    return ", ".join(parts)


def _day(at: float) -> str:
    return time.strftime("%Y-%m-%d", time.localtime(at)) if at else "never"


def _revoke_options(parser: ArgumentParser) -> None:
    parser.add_argument("name", metavar="NAME", help="whose key it is")
    erase = "also remove what keys of this name contributed, even if revoked already"
    parser.add_argument("--erase", action="store_true", help=erase)


def _revoke(args: Namespace) -> None:
    with team_database.opened(kb_location.address(args), create=False) as db:
        if args.erase:
            erased = erasing.revoke_and_erase(db, args.name, time.time())
            say(f"Revoked the key of {args.name}, and erased {erased}.")
        else:
            keys.revoke(db, args.name, time.time())
            say(f"Revoked the key of {args.name}.")


ACTIONS = (("keys", "create, list or revoke the keys of a team's KB", _options, _keys),)
