"""What a team has decided for its KB, and what one caller may do there."""

from typing import NamedTuple, cast

from forecalld.config_schema import SendLevel
from forecalld.errors import ForecallError
from forecalld.kb.store import notes
from forecalld.storage.database import Sql

READER, MEMBER, ADMIN = ROLES = ("reader", "member", "admin")


class Policy(NamedTuple):
    """It is kept in the database, so that every server and every export obeys the same one."""

    review: bool = False
    max_send: SendLevel = "results"


class Rights(NamedTuple):
    """The defaults are those of a person's own KB."""

    # The name of the caller's key, on a team's server.
    name: str = ""
    # Empty for a key that was given no role.
    role: str = ""
    policy: Policy = Policy()

    @property
    def is_admin(self) -> bool:
        return self.role == ADMIN

    @property
    def may_write(self) -> bool:
        return self.role != READER

    @property
    def may_delete_any(self) -> bool:
        """Before there were roles every key could, and a key with none still can without review."""
        return self.is_admin or not (self.role or self.policy.review)

    def require_admin(self) -> None:
        if not self.is_admin:
            raise Forbidden("this is only for admins", "sign in with an admin's key")

    def require_writer(self) -> None:
        if not self.may_write:
            raise Forbidden("this key may only read", "ask an admin for a member's key")


class Forbidden(ForecallError):
    pass


def read_policy(db: Sql) -> Policy:
    review, _, max_send = notes.read(db, "policy").partition(" ")
    return Policy(review == "review", cast(SendLevel, max_send or "results"))


def write_policy(db: Sql, policy: Policy) -> None:
    notes.write(db, "policy", f"{'review' if policy.review else 'open'} {policy.max_send}")
