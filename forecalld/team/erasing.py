"""Takes out of a team's KB what one member contributed."""

from typing import NamedTuple

from forecalld.kb.audience import Words
from forecalld.kb.store import audit, groups, records, senders, verdicts
from forecalld.sharing import sightings
from forecalld.storage.database import Database, Sql
from forecalld.team import keys
from forecalld.text import counted


class Erased(NamedTuple):
    records: int
    failures: int
    votes: int
    disputes: int

    def __str__(self) -> str:
        return (
            f"{counted(self.records, 'record')}, {counted(self.votes, 'vote')}, "
            f"{counted(self.disputes, 'dispute')} and its part in "
            f"{counted(self.failures, 'failure')}"
        )


def revoke_and_erase(db: Sql, name: str, now: float) -> Erased:
    """For every key that has had this name, also one that was revoked earlier."""
    with db.transaction():
        named = [key for key in keys.listed(db) if key.name == name]
        if not named or any(not key.revoked_at for key in named):
            keys.revoke(db, name, now)
        parts = [_erase(db, key.id, now) for key in named]
        erased = Erased(*map(sum, zip(*parts, strict=True)))
        sightings.start_edition(db)
        audit.note(db, now, audit.command_line(), "erased", name, str(erased))
    if isinstance(db, Database):
        db.scrub()
    return erased


def _erase(db: Sql, key_id: str, now: float) -> Erased:
    written = records.by_author(db, key_id)
    for record in written:
        audit.note_record(db, now, audit.command_line(), "deleted", record)
        records.delete(db, record)
        # Another key's ban goes on holding, by its marks, without its copy of the text.
        db.execute("UPDATE kb_bans SET text = '' WHERE id = ?", (record.id,))
    votes = records.voted_on(db, key_id)
    for record_id, witness in votes:
        records.set_evidence(db, record_id, witness, None)
    disputed = records.disputed_only_by(db, key_id)
    for record in disputed:
        records.lift_dispute(db, record.id)
    counted_in, worded = senders.take_back_counts(db, key_id), senders.worded_by(db, key_id)
    for group_id in counted_in:
        records.drop_if_empty(db, group_id)
    for group_id in worded:
        _take_back_text(db, group_id)
    for table in ("kb_servers", "kb_bans"):
        db.execute(f"DELETE FROM {table} WHERE owner = ?", (key_id,))
    return Erased(len(written), len({*counted_in, *worded}), len(votes), len(disputed))


def _take_back_text(db: Sql, group_id: str) -> None:
    """Others have met this failure too. With no fingerprint, their records need its text."""
    group, known = groups.read(db, group_id), records.of_groups(db, [group_id])
    if group is None or (known and not group.fingerprint):
        return
    senders.take_back_text(db, group_id)
    for record in known:
        approved = record.approved
        if approved:
            words = Words.decoded(approved)._replace(text="", fingerprint=group.fingerprint)
            approved = words.encoded()
        verdicts.set_for_record(db, record.id, approved, record.rejected)
