"""Records, and the evidence that each witness gave for them."""

from collections.abc import Sequence
from typing import NamedTuple

from forecalld.errors import ForecallError
from forecalld.failure.cause import digest
from forecalld.failure.workaround import Workaround, decode_steps, encode_steps
from forecalld.kb.record import (
    Evidence,
    Record,
    combined,
    ranked,
)
from forecalld.kb.store import groups, revisions
from forecalld.kb.store.schema import marks
from forecalld.storage.database import Row, Sql

MAX_RECORDS_A_GROUP = 20
_EVIDENCE = ", ".join(Evidence._fields)
_COLUMNS = f"""id, group_id, source, steps, text, notes, wait_seconds, {_EVIDENCE},
    author, created_at, disputed, dispute_reason, author_name, approved, rejected"""


class Witness(NamedTuple):
    """Who gives evidence. Each distinct `voter` but the author is one confirmation."""

    name: str
    voter: str = ""


class UnknownRecord(ForecallError):
    def __init__(self) -> None:
        super().__init__("there is no record with that id", "take one from kb_lookup's answer")


def read(db: Sql, record_id: str) -> Record | None:
    return next(iter(_select(db, "id = ?", (record_id,))), None)


def require(db: Sql, record_id: str) -> Record:
    record = read(db, record_id)
    if record is None:
        raise UnknownRecord
    return record


def starting_with(db: Sql, prefix: str) -> list[Record]:
    return _select(db, "substr(id, 1, ?) = ? LIMIT 2", (len(prefix), prefix))


def of_groups(db: Sql, ids: Sequence[str]) -> list[Record]:
    return _select(db, f"group_id IN ({marks(len(ids))})", ids) if ids else []


def with_written_one(db: Sql, group_ids: Sequence[str]) -> set[str]:
    """Those of the groups that have a record which someone wrote, and so has no steps."""
    sql = f"""SELECT group_id FROM kb_records
        WHERE group_id IN ({marks(len(group_ids))}) AND steps = '[]'"""
    return {group_id for (group_id,) in db.query(sql, group_ids)} if group_ids else set()


def undisputed(db: Sql) -> list[Record]:
    return _select(db, "disputed = 0", ())


def holding_values(db: Sql) -> list[Record]:
    return _select(db, "steps LIKE ?", ('%["replaced",%',))


def count(db: Sql) -> int:
    return int(db.query("SELECT COUNT(*) FROM kb_records")[0][0])


def newest(db: Sql, limit: int, skip: int) -> list[Record]:
    return _select(db, "1 = 1 ORDER BY created_at DESC, id LIMIT ? OFFSET ?", (limit, skip))


def by_author(db: Sql, author: str) -> list[Record]:
    return _select(db, "author = ?", (author,))


def revised_since(db: Sql, revision: int) -> list[Record]:
    return _select(db, "revision > ?", (revision,))


def unapproved(db: Sql) -> list[Record]:
    return _select(db, "approved = ''", ())


def approved_without_error(db: Sql) -> list[Record]:
    """The error's text comes first in the stored `Words`."""
    return _select(db, "approved LIKE ?", ('["",%',))


def id_for(group_id: str, workaround: Workaround) -> str:
    return digest(group_id, workaround.signature)


def ensure(db: Sql, group_id: str, workaround: Workaround, author: str, at: float) -> Record:
    """The group's record of this workaround, new or not. A wait takes the latest length."""
    record_id = id_for(group_id, workaround)
    sql = "UPDATE kb_records SET wait_seconds = ? WHERE id = ?"
    if not db.execute(sql, (workaround.wait_seconds, record_id)):
        _make_room(db, group_id, author, at)
        db.execute(
            f"""INSERT INTO kb_records (id, group_id, source, steps, text, notes, wait_seconds,
            author, created_at) VALUES ({marks(9)})""",
            (
                *(record_id, group_id, workaround.source, encode_steps(workaround.steps)),
                *(workaround.text, workaround.notes, workaround.wait_seconds, author, at),
            ),
        )
        revisions.unbury(db, record_id)
        revisions.touch(db, record_id)
        groups.mark_helped(db, group_id, max(at, 1.0))
    return require(db, record_id)


def _make_room(db: Sql, group_id: str, author: str, now: float) -> None:
    """The weakest goes. A disputed one is kept while it can be, or it could be learned again."""
    known = ranked(of_groups(db, [group_id]), now)
    if len(known) < MAX_RECORDS_A_GROUP:
        return
    # In a team, a flood of records must not push out what is approved, or what others wrote.
    known = [record for record in known if not record.approved] or known
    own = [record for record in known if record.author_name and record.author == author]
    known = own or known
    standing = [record for record in known if not record.disputed]
    is_crowded = 2 * len(standing) <= len(known)
    delete(db, known[-1] if is_crowded else standing[-1])


def evidence_by_witness(db: Sql, record_id: str) -> dict[Witness, Evidence]:
    sql = f"SELECT witness, voter, {_EVIDENCE} FROM kb_evidence WHERE record_id = ?"
    return {Witness(*row[:2]): Evidence(*row[2:]) for row in db.query(sql, (record_id,))}


def evidence_of(db: Sql, record_id: str, witness: Witness) -> Evidence:
    sql = f"SELECT {_EVIDENCE} FROM kb_evidence WHERE record_id = ? AND witness = ?"
    rows = db.query(sql, (record_id, witness.name))
    return Evidence(*rows[0]) if rows else Evidence()


def voted_on(db: Sql, voter: str) -> list[tuple[str, Witness]]:
    rows = db.query("SELECT record_id, witness FROM kb_evidence WHERE voter = ?", (voter,))
    return [(record_id, Witness(name, voter)) for record_id, name in rows]


def add_try(db: Sql, record_id: str, witness: Witness, held: bool, at: float) -> None:
    set_evidence(db, record_id, witness, evidence_of(db, record_id, witness).after(held, at))


def set_evidence(db: Sql, record_id: str, witness: Witness, evidence: Evidence | None) -> None:
    """Replaces all that this witness has said, so that saying it twice counts once."""
    sql = "DELETE FROM kb_evidence WHERE record_id = ? AND witness = ?"
    db.execute(sql, (record_id, witness.name))
    if evidence is not None:
        db.execute(
            f"INSERT INTO kb_evidence (record_id, witness, voter, {_EVIDENCE}) VALUES ({marks(9)})",
            (record_id, *witness, *evidence),
        )
    _sum_up(db, require(db, record_id))


def _sum_up(db: Sql, record: Record) -> None:
    given = evidence_by_witness(db, record.id)
    total = combined(given.values())
    voters = {witness.voter for witness, evidence in given.items() if evidence.held}
    confirmations = total.confirmations + len(voters - {"", record.author})
    db.execute(
        f"UPDATE kb_records SET ({_EVIDENCE}) = ({marks(6)}) WHERE id = ?",
        (*total._replace(confirmations=confirmations), record.id),
    )
    revisions.touch(db, record.id)
    groups.mark_helped(db, record.group_id, max(total.tried_at, record.created_at, 1.0))


def dispute(db: Sql, record_id: str, reason: str) -> None:
    sql = "UPDATE kb_records SET disputed = 1, dispute_reason = ? WHERE id = ? AND disputed = 0"
    if db.execute(sql, (reason, record_id)):
        revisions.touch(db, record_id)


def dispute_as(db: Sql, record_id: str, reason: str, disputer: str) -> bool:
    """False if this disputer is known to have disputed it already."""
    sql = """UPDATE kb_records SET disputed_by = CASE WHEN disputed = 0 THEN ? ELSE '' END
        WHERE id = ? AND (disputed = 0 OR disputed_by != ?)"""
    is_new = db.execute(sql, (disputer, record_id, disputer)) > 0
    dispute(db, record_id, reason)
    return is_new


def disputed_only_by(db: Sql, disputer: str) -> list[Record]:
    return _select(db, "disputed = 1 AND disputed_by = ?", (disputer,))


def lift_dispute(db: Sql, record_id: str) -> None:
    sql = "UPDATE kb_records SET disputed = 0, dispute_reason = '', disputed_by = '' WHERE id = ?"
    db.execute(sql, (record_id,))
    revisions.touch(db, record_id)


def name_author(db: Sql, record_id: str, name: str) -> None:
    db.execute("UPDATE kb_records SET author_name = ? WHERE id = ?", (name, record_id))


def delete(db: Sql, record: Record) -> None:
    """A group that was only ever this record's heading goes with it."""
    for table in ("kb_evidence", "kb_outgoing", "kb_team_ids"):
        db.execute(f"DELETE FROM {table} WHERE record_id = ?", (record.id,))
    db.execute("DELETE FROM kb_records WHERE id = ?", (record.id,))
    revisions.bury(db, record.id)
    if not of_groups(db, [record.group_id]):
        groups.mark_helped(db, record.group_id, 0)
        drop_if_empty(db, record.group_id)


def drop_if_empty(db: Sql, group_id: str) -> None:
    group = groups.read(db, group_id)
    if (
        group
        and not (group.failures or group.heard_conversations)
        and not of_groups(db, [group_id])
    ):
        groups.delete(db, group_id)


def delete_group(db: Sql, group_id: str) -> None:
    for record in of_groups(db, [group_id]):
        delete(db, record)
    groups.delete(db, group_id)


def _select(db: Sql, condition: str, params: Sequence[object]) -> list[Record]:
    return list(
        map(_made, db.query(f"SELECT {_COLUMNS} FROM kb_records WHERE {condition}", params))
    )


def _made(row: Row) -> Record:
    workaround = Workaround(row[2], decode_steps(row[3]), *row[4:7])
    author, created_at, disputed = row[13:16]
    evidence = Evidence(*row[7:13])
    return Record(
        row[0], row[1], workaround, evidence, author, created_at, bool(disputed), *row[16:]
    )
