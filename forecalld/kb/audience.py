"""What of a team's KB may be told to whom. Every way out of a team's server passes `Audience`.

A record's own words never change, but those of its group do: any member can fill in an error text
that was missing, or send another trigger. So an approval keeps a copy of the words that the admin
saw, and under review that copy is told, never the group as it now stands.
"""

import json
from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple

from forecalld.failure.cause import alias_key
from forecalld.failure.gist import gist_of_text
from forecalld.kb.record import Record
from forecalld.kb.rights import read_policy
from forecalld.kb.store import verdicts
from forecalld.kb.store.groups import Group
from forecalld.storage.database import Sql


class Words(NamedTuple):
    """All that is told with a record or a pitfall, and that a member could change afterwards."""

    text: str
    server: str
    identity: str
    tool: str
    fingerprint: str
    # The kind, path and detail of the best trigger, or nothing.
    trigger: tuple[str, ...] = ()
    wait_seconds: float = 0.0

    def encoded(self) -> str:
        return json.dumps(self)

    @classmethod
    def decoded(cls, stored: str) -> "Words":
        words = cls(*json.loads(stored))
        return words._replace(trigger=tuple(words.trigger))

    def put_on(self, group: Group) -> Group:
        triggers = [(self.trigger, group.heard_conversations, True)] if self.trigger else []
        return _with_text(group, self.text)._replace(
            server=self.server,
            alias=alias_key(self.server),
            identity=self.identity,
            tool=self.tool,
            fingerprint=self.fingerprint,
            triggers=json.dumps(triggers),
        )


@dataclass(frozen=True)
class Audience:
    db: Sql
    review: bool
    # The key that asks, which also sees its own work while that waits for approval.
    key_id: str = ""

    @classmethod
    def for_export(cls, db: Sql) -> "Audience":
        return cls(db, read_policy(db).review)

    def may_see(self, record: Record) -> bool:
        is_own = bool(self.key_id) and record.author == self.key_id
        return bool(record.approved) or (not record.rejected and (is_own or not self.review))

    def knows(self, group: Group) -> bool:
        """Whether the group may be told of by itself, with no record."""
        verdict = verdicts.of_group(self.db, group.id)
        return bool(verdict.approved) or not (self.review or verdict.rejected)

    def see(self, group: Group, known: Iterable[Record]) -> tuple[Group, list[Record]]:
        """The records that may be told, and their group with only the words that may."""
        seen = [self._as_approved(record) for record in known if self.may_see(record)]
        if not self.review:
            return (group if seen or self.knows(group) else _with_text(group, "")), seen
        verdict = verdicts.of_group(self.db, group.id)
        approvals = [*(record.approved for record in seen), verdict.approved]
        copies = [Words.decoded(stored) for stored in approvals if stored]
        if copies:
            return max(copies, key=lambda words: bool(words.text)).put_on(group), seen
        is_own = bool(self.key_id) and verdict.author == self.key_id and not verdict.rejected
        return _with_text(group, group.text if is_own else ""), seen

    def _as_approved(self, record: Record) -> Record:
        if not (self.review and record.approved):
            return record
        waited = Words.decoded(record.approved).wait_seconds
        return record._replace(workaround=record.workaround._replace(wait_seconds=waited))


def _with_text(group: Group, text: str) -> Group:
    gist = gist_of_text(text)
    return group._replace(text=text, gist=gist, wording="", triggers="[]", arguments="{}")
