"""Commands that change a team's database themselves, with no key and no server."""

import time
from collections.abc import Iterator
from contextlib import contextmanager

from forecalld.kb.rights import read_policy
from forecalld.kb.store import audit, records, revisions
from forecalld.sharing import sightings
from forecalld.storage.database import Sql
from forecalld.team import review


@contextmanager
def audited(db: Sql) -> Iterator[None]:
    """Logs what the block adds, disputes and deletes. What it adds is an admin's, so approved."""
    with db.transaction():
        revision, now = revisions.latest(db), time.time()
        before = {record.id: record for record in records.revised_since(db, 0)}
        sighted = revisions.sighted_groups(db)
        yield
        if revisions.sighted_groups(db) < sighted:
            sightings.start_edition(db)
        for record in records.revised_since(db, revision):
            if record.id not in before:
                audit.note_record(db, now, audit.command_line(), "added", record)
                if read_policy(db).review:
                    review.vouch_for(db, record)
            elif record.disputed and not before[record.id].disputed:
                audit.note_record(db, now, audit.command_line(), "disputed", record)
        for record_id in revisions.buried_since(db, revision):
            if gone := before.get(record_id):
                detail = gone.kind + (f", by {gone.author_name}" if gone.author_name else "")
                audit.note(db, now, audit.command_line(), "deleted", record_id, detail)
