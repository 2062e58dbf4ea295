"""Which of a member's records its teammates do not get, and why, as of the last sync."""

import json
from collections.abc import Iterable

from forecalld.checked_json import Fields
from forecalld.json_values import items_of, text_of
from forecalld.kb.store import notes, outgoing
from forecalld.storage.database import Sql

PENDING, REJECTED, DISCARDED = "pending", "rejected", "discarded"
EXPLANATIONS = {
    PENDING: "pending, until an admin approves it",
    REJECTED: "rejected by an admin",
    DISCARDED: "discarded, as it was sent with a reader's key",
}


def reasons(db: Sql, origin: str) -> dict[str, str]:
    """One of `EXPLANATIONS` for each such record, by our id of it."""
    return dict(json.loads(notes.read(db, f"withheld {origin}") or "{}"))


def is_read_only(db: Sql, origin: str) -> bool:
    """Whether that server discards what our key sends."""
    return bool(notes.read(db, f"read only {origin}"))


def take_answer(db: Sql, origin: str, offered: Iterable[str], answer: Fields) -> None:
    """`offered` are our ids of the records in the request. The answer's ids must be linked."""
    read_only = answer.flag("read_only")
    if read_only != is_read_only(db, origin):
        notes.write(db, f"read only {origin}", "yes" if read_only else "")
    before = reasons(db, origin)
    after = dict.fromkeys(offered if read_only else (), DISCARDED) | before
    told = answer.inner("withheld").values
    if not (after or told):
        return
    ours = outgoing.linked(db, origin)
    # A change is sent only of a record that everyone gets, or that is gone.
    for change in items_of(answer.values, "changes"):
        after.pop(ours.get(text_of(change, "id"), ""), None)
    for team_id, reason in told.items():
        if team_id in ours and reason in (PENDING, REJECTED):
            after[ours[team_id]] = reason
    on_server = set(ours.values())
    after = {
        record_id: reason
        for record_id, reason in after.items()
        if outgoing.is_offered(db, origin, record_id) and _holds(reason, record_id in on_server)
    }
    if after != before:
        notes.write(db, f"withheld {origin}", json.dumps(after))


def _holds(reason: str, is_on_server: bool) -> bool:
    return not is_on_server if reason == DISCARDED else is_on_server
