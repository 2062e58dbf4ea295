"""A team's audit log. It holds no record's text, so deleting a record leaves none behind."""

import getpass
import os
from functools import cache
from typing import Literal, NamedTuple

from forecalld.kb.record import Record
from forecalld.kb.store import groups
from forecalld.storage.database import Sql
from forecalld.text import one_line

Action = Literal[
    "added",
    "approved",
    "rejected",
    "disputed",
    "restored",
    "deleted",
    "key_created",
    "key_revoked",
    "erased",
    "policy_changed",
    "signed_in",
]
# No key's name can start with this.
COMMAND_LINE = "(command line"


class Entry(NamedTuple):
    number: int
    at: float
    # A key's name, or `command_line()` for whoever can open the database.
    actor: str
    action: Action
    # The id of a record or a pitfall, or a key's name.
    subject: str
    detail: str


@cache
def command_line() -> str:
    """The actor of a command, with the login name that its own environment gives."""
    try:
        user = os.environ.get("SUDO_USER") or getpass.getuser()
    except (KeyError, OSError):
        # A container may run as a user who has no name.
        return f"{COMMAND_LINE})"
    return f"{COMMAND_LINE}: {one_line(user, 64)})"


def note(db: Sql, at: float, actor: str, action: Action, subject: str, detail: str = "") -> None:
    """To be called in the transaction of the change. A person's own KB has no actor, and no log."""
    if actor:
        db.execute(
            "INSERT INTO team_audit SELECT COALESCE(MAX(number), 0) + 1, ?, ?, ?, ?, ? "
            "FROM team_audit",
            (at, actor, action, subject, detail),
        )


def note_record(db: Sql, at: float, actor: str, action: Action, record: Record) -> None:
    if actor and (group := groups.read(db, record.group_id)):
        detail = describe(record.kind, group.server, group.tool, record.author_name)
        note(db, at, actor, action, record.id, detail)


def describe(kind: str, server: str, tool: str, author: str) -> str:
    return f"{kind} for {tool} on {server}" + (f", by {author}" if author else "")


def latest(db: Sql, limit: int, skip: int = 0) -> list[Entry]:
    """The newest first."""
    sql = "SELECT * FROM team_audit ORDER BY number DESC LIMIT ? OFFSET ?"
    return list(map(Entry._make, db.query(sql, (limit, skip))))
