"""`forecall kb pending`, `approve`, `reject` and `audit`."""

import time
from argparse import ArgumentParser, Namespace
from contextlib import AbstractContextManager

from forecalld.cli.layout import Column, fields, heading, table
from forecalld.cli.options import kb_location, whole_number
from forecalld.cli.output import print_json, say, say_lines, warn
from forecalld.cli.times import to_the_minute
from forecalld.json_values import Json
from forecalld.kb.rights import read_policy
from forecalld.kb.store import audit
from forecalld.storage.database import Sql
from forecalld.team import review, team_database
from forecalld.text import counted


def _opened(args: Namespace) -> AbstractContextManager[Sql]:
    return team_database.opened(kb_location.address(args), create=False)


def _listing_options(parser: ArgumentParser) -> None:
    parser.add_argument("--json", action="store_true", help="print JSON")
    kb_location.add_options(parser)


def _pending(args: Namespace) -> None:
    with _opened(args) as db:
        rows = [item.as_json() for item in review.named(db, review.waiting(db))]
        is_on = read_policy(db).review
    if not is_on:
        warn("; ".join(review.REVIEW_IS_OFF))
    if args.json:
        print_json(rows)
    elif rows:
        say(
            f"{counted(len(rows), 'item')} to review with `forecall kb approve ID` "
            "or `forecall kb reject ID`."
        )
        for row in rows:
            _show(row["id"], row)
    elif is_on:
        say("Nothing waits for review.")


def _show(title: str, row: Json) -> None:
    """Every word, on lines that a text cannot make look like those of another item."""
    about = f"{row['kind']} by {row['author'] or 'no key'}, {to_the_minute(row['at'])}"
    say(heading(title, about + (", changed since it was approved" if row["changed"] else "")))
    labels = {"Server": "server", "Tool": "tool", **review.LABELS}
    shown = ((label, row[name]) for label, name in labels.items() if row.get(name))
    say_lines(fields(((label, _on_one_line(text)) for label, text in shown), indent=2))


def _on_one_line(text: str) -> str:
    return review.spelled_out(text).replace("\n", "\\n")


def _verdict_options(parser: ArgumentParser) -> None:
    parser.add_argument("ids", nargs="+", metavar="ID", help="as `forecall kb pending` shows it")
    kb_location.add_options(parser)


def _approve(args: Namespace) -> None:
    _decide(args, "Approved", approve=True)
    say("\nMembers get it at their next sync.")


def _reject(args: Namespace) -> None:
    _decide(args, "Rejected", approve=False)


def _decide(args: Namespace, verb: str, *, approve: bool) -> None:
    with _opened(args) as db:
        decided = review.decide(db, args.ids, audit.command_line(), time.time(), approve=approve)
    for item in decided:
        _show(f"{verb} {item.id}", item.as_json())


def _audit_options(parser: ArgumentParser) -> None:
    most = "only the latest N entries"
    parser.add_argument("--limit", type=whole_number(), default=10**15, metavar="N", help=most)
    _listing_options(parser)


def _audit(args: Namespace) -> None:
    with _opened(args) as db:
        entries = audit.latest(db, args.limit)[::-1]
    if args.json:
        print_json([entry._asdict() for entry in entries])
    elif entries:
        heads = [
            *map(Column, ("When", "Who", "Action", "Subject")),
            Column("Detail", overflow="break"),
        ]
        rows = ((to_the_minute(e.at), e.actor, e.action, e.subject, e.detail) for e in entries)
        say_lines(table(heads, rows))
    else:
        say("The audit log is empty.")


ACTIONS = (
    ("pending", "list what waits for review in a team's KB", _listing_options, _pending),
    ("approve", "let a team's agents be told of it", _verdict_options, _approve),
    ("reject", "keep it from a team's agents", _verdict_options, _reject),
    ("audit", "list who changed what in a team's KB", _audit_options, _audit),
)
