"""One request to a KB, from an agent or from a member's daemon, and the changes it may make."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from forecalld.failure.cause import Cause
from forecalld.failure.workaround import Workaround
from forecalld.kb.audience import Audience, Words
from forecalld.kb.cleaning import Intake
from forecalld.kb.note import Note
from forecalld.kb.pitfall_reader import PitfallReader
from forecalld.kb.record import Record
from forecalld.kb.rights import Rights
from forecalld.kb.store import audit, records, senders, verdicts
from forecalld.storage.database import Sql


@dataclass(frozen=True)
class KbCall:
    db: Sql
    intake: Intake
    # A conversation on a person's machine, and a key on a team's server.
    caller: str
    now: float
    rights: Rights = field(default_factory=Rights)
    # On a person's machine: the notes of the repository that the agent works in.
    repository_notes: Sequence[Note] = ()

    @property
    def audience(self) -> Audience:
        return Audience(self.db, self.rights.policy.review, self.caller)

    def reader(self) -> PitfallReader:
        """Its pitfalls hold only what the caller may be told, and has not banned."""
        return PitfallReader(self.db, self.now, self.audience)

    def add(self, group_id: str, cause: Cause, workaround: Workaround) -> Record:
        """The group's record of this workaround, new or not. An admin's own needs no approval."""
        is_new = records.read(self.db, records.id_for(group_id, workaround)) is None
        record = records.ensure(self.db, group_id, workaround, self.caller, self.now)
        if not self.rights.name:
            return record
        senders.note_text(self.db, self.caller, group_id, cause.text)
        if not is_new:
            return record
        records.name_author(self.db, record.id, self.rights.name)
        if self.rights.is_admin:
            names = (cause.server, cause.identity, cause.tool, cause.fingerprint)
            words = Words(cause.text, *names, wait_seconds=workaround.wait_seconds)
            verdicts.set_for_record(self.db, record.id, words.encoded(), "")
        record = records.require(self.db, record.id)
        audit.note_record(self.db, self.now, self.rights.name, "added", record)
        return record

    def dispute(self, record: Record, reason: str) -> None:
        if records.dispute_as(self.db, record.id, reason, self.caller):
            audit.note_record(self.db, self.now, self.rights.name, "disputed", record)

    def may_delete(self, record: Record) -> bool:
        is_own = record.author == self.caller and self.rights.may_write
        return is_own or self.rights.may_delete_any

    def delete(self, record: Record) -> None:
        audit.note_record(self.db, self.now, self.rights.name, "deleted", record)
        records.delete(self.db, record)
