"""Which KB a command is about: this machine's, or with `--team` or `--db` a server's."""

import os
from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from contextlib import contextmanager

from forecalld.storage import database
from forecalld.storage.database import Sql

DB_VARIABLE = "FORECALL_KB_DB"
DB_HELP = (
    f"a SQLite file or postgresql://… (default: ${DB_VARIABLE}, else team.db in the state folder)"
)


def add_options(parser: ArgumentParser) -> None:
    parser.add_argument("--team", action="store_true", help="use the database of `kb serve`")
    parser.add_argument("--db", metavar="URL", help=f"as --team, with {DB_HELP}")


def is_team(args: Namespace) -> bool:
    return bool(args.team or args.db is not None)


def address(args: Namespace) -> str:
    """Empty for the default file."""
    return os.environ.get(DB_VARIABLE, "") if args.db is None else str(args.db)


@contextmanager
def editing_team(args: Namespace, *, create: bool = False) -> Iterator[Sql]:
    """One transaction on the team's database, with its changes in the audit log."""
    from forecalld.team import direct_edits, team_database

    with team_database.opened(address(args), create=create) as db, direct_edits.audited(db):
        yield db


@contextmanager
def reading(args: Namespace) -> Iterator[Sql | None]:
    if is_team(args):
        from forecalld.team.team_database import opened

        with opened(address(args), create=False) as team:
            yield team
    else:
        with database.reading() as db:
            yield db
