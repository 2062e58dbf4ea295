"""The review queue: what waits for an admin, and what approving or rejecting it does."""

import hashlib
import json
import os
import re
from collections.abc import Iterator, Sequence
from operator import attrgetter
from typing import NamedTuple

from forecalld.errors import ForecallError
from forecalld.failure import triggers
from forecalld.json_values import Json
from forecalld.kb.audience import Words
from forecalld.kb.exchange import shareable_text
from forecalld.kb.queries import MIN_ID_CHARS
from forecalld.kb.record import Record
from forecalld.kb.rights import Policy, read_policy, write_policy
from forecalld.kb.store import audit, episodes, groups, records, revisions, verdicts
from forecalld.kb.store.groups import Group
from forecalld.sharing import sightings
from forecalld.storage.database import Sql
from forecalld.team import keys
from forecalld.text import one_line, printable, storable

GROUPS_A_QUERY = 500
LIST_HINT = "`forecall kb pending` shows what waits now"
REVIEW_IS_OFF = ("review is off, so nothing waits", "`forecall kb serve --review` turns it on")
# What a person reads of an item, in this order, and the key of each in its JSON.
LABELS = {
    "Package": "identity",
    "Error": "error",
    "Trigger": "trigger",
    "When": "when",
    "Advice": "text",
    "In full": "whole_names",
    "Notes": "notes",
    "Worked": "worked",
    "Disputed": "reason",
}
# Joiners, fillers and variation selectors can carry a message, and piled accents can cover one.
_UNSEEN = re.compile(
    "[\u00ad\u034f\u115f\u1160\u180b-\u180f\u200c\u200d\u206a-\u206f\u3164\ufe00-\ufe0f\uffa0"
    "\U000e0100-\U000e01ef]|[\u0300-\u036f]{4,}"
)


class Item(NamedTuple):
    """A record, or a pitfall that has none, with every word that agents would be told."""

    group: Group
    record: Record | None
    author: str
    words: Words
    # What is told meanwhile, if an earlier version was approved.
    approved: str = ""
    # It stands for this version alone. Empty until `named` has given it one.
    id: str = ""

    @property
    def subject(self) -> str:
        return self.record.id if self.record else self.group.id

    @property
    def at(self) -> float:
        return self.record.created_at if self.record else self.group.first_at

    @property
    def kind(self) -> str:
        return self.record.kind if self.record else "pitfall"

    @property
    def version(self) -> str:
        # The short digest of ids would let an author search for two texts that share one.
        told = (self.subject, self.words, self.record and self.record.workaround)
        return hashlib.sha256(json.dumps(told).encode()).hexdigest()

    def as_json(self) -> Json:
        record, words = self.record, self.words
        notes = record.workaround.notes if record else ""
        trigger = triggers.describe(triggers.Feature(*words.trigger), {}) if words.trigger else ""
        text = str(record.workaround) if record else ""
        steps = record.workaround.steps if record else ()
        names = [
            *words.trigger[1:2],
            *(name for step in steps for name in (step.name, *step.paths, step.tool)),
        ]
        return {
            "id": self.id or self.subject,
            "record_id": record.id if record else None,
            "kind": self.kind,
            "author": self.author,
            "at": self.at,
            "server": words.server,
            "identity": words.identity,
            "tool": words.tool,
            "error": words.text,
            "trigger": trigger,
            "text": text,
            # A sentence cuts a long name short, but members are sent all of it.
            "whole_names": "\n".join(dict.fromkeys(n for n in names if n not in text + trigger)),
            "when": notes if self.group.is_note else "",
            "notes": "" if self.group.is_note else notes,
            "changed": bool(self.approved),
        }


def spelled_out(text: str) -> str:
    """An agent reads every character, so an admin must be able to see each one."""
    return _UNSEEN.sub(lambda found: ascii(found[0])[1:-1], printable(text))


def item_of(group: Group, record: Record) -> Item:
    words = _words(group, shareable_text(group))
    words = words._replace(wait_seconds=record.workaround.wait_seconds)
    return Item(group, record, record.author_name, words, record.approved)


def waiting(db: Sql) -> list[Item]:
    """Records before pitfalls, and the oldest first. Nothing waits while review is off."""
    if not read_policy(db).review:
        return []
    found = sorted(_waiting_records(db), key=attrgetter("at"))
    return found + sorted(_waiting_pitfalls(db), key=attrgetter("at"))


def named(db: Sql, items: Sequence[Item]) -> list[Item]:
    """With ids, for showing to an admin. A text's first version takes the id of its record."""
    with db.transaction():
        return [item._replace(id=_id_of(db, item)) for item in items]


def decide(db: Sql, ids: Sequence[str], actor: str, now: float, *, approve: bool) -> list[Item]:
    """All of them or, if one is unknown or has changed since it was shown, none."""
    with db.transaction():
        if not read_policy(db).review:
            raise ForecallError(*REVIEW_IS_OFF)
        queue = {item.subject: item for item in waiting(db)}
        chosen = {item.id: item for item in (_find(db, queue, name) for name in ids)}
        for item in chosen.values():
            if approve:
                _set_verdict(db, item, approved=item.words.encoded(), rejected="")
            else:
                _set_verdict(db, item, approved=item.approved, rejected=item.version)
            detail = audit.describe(item.kind, item.words.server, item.words.tool, item.author)
            audit.note(db, now, actor, "approved" if approve else "rejected", item.subject, detail)
    return list(chosen.values())


def restore(db: Sql, record: Record, actor: str, now: float) -> None:
    """Undoes a dispute or a rejection. What was never approved then waits again."""
    with db.transaction():
        records.lift_dispute(db, record.id)
        verdicts.set_for_record(db, record.id, record.approved, "")
        audit.note_record(db, now, actor, "restored", record)


def vouch_for(db: Sql, record: Record) -> None:
    """Approves what was written straight into the database, without an error that a key sent."""
    if group := groups.read(db, record.group_id):
        item = item_of(group, record)
        text = "" if verdicts.of_group(db, group.id).author else item.words.text
        _set_verdict(db, item, item.words._replace(text=text, trigger=()).encoded(), "")


def change_policy(db: Sql, policy: Policy, now: float) -> None:
    with db.transaction():
        before = read_policy(db)
        if policy == before:
            return
        write_policy(db, policy)
        detail = f"review {'on' if policy.review else 'off'}, send level at most {policy.max_send}"
        audit.note(db, now, audit.command_line(), "policy_changed", "", detail)
        if policy.review != before.review:
            _tell_members_anew(db)


def _tell_members_anew(db: Sql) -> None:
    key_ids = {key.id for key in keys.listed(db)}
    for record in records.revised_since(db, 0):
        if record.author in key_ids or record.approved or record.rejected:
            revisions.touch(db, record.id)
        else:
            vouch_for(db, record)
    sightings.start_edition(db)


def _waiting_records(db: Sql) -> Iterator[Item]:
    fresh = [record for record in records.unapproved(db) if not record.rejected]
    found = [one for one in (*fresh, *records.approved_without_error(db)) if not one.disputed]
    by_id = groups_by_id(db, [record.group_id for record in found])
    for record in found:
        if group := by_id.get(record.group_id):
            item = item_of(group, record)
            if not record.approved or (item.words.text and item.version != record.rejected):
                yield item


def _waiting_pitfalls(db: Sql) -> Iterator[Item]:
    found, names = verdicts.of_pitfalls(db), {key.id: key.name for key in keys.listed(db)}
    for group in groups_by_id(db, list(found)).values():
        verdict, words = found[group.id], _words(group, group.gist)
        item = Item(group, None, names.get(verdict.author, ""), words, verdict.approved)
        if verdict.approved:
            told = Words.decoded(verdict.approved)
            has_changed = (words.text, words.trigger) != (told.text, told.trigger)
            if has_changed and item.version != verdict.rejected:
                yield item
        elif not verdict.rejected:
            yield item


def groups_by_id(db: Sql, ids: Sequence[str]) -> dict[str, Group]:
    parts = (ids[start : start + GROUPS_A_QUERY] for start in range(0, len(ids), GROUPS_A_QUERY))
    return {group.id: group for part in parts for group in groups.read_many(db, part)}


def _words(group: Group, text: str) -> Words:
    trigger = next((tuple(one.feature) for one in episodes.triggers_of(group)), ())
    return Words(text, group.server, group.identity, group.tool, group.fingerprint, trigger)


def _set_verdict(db: Sql, item: Item, approved: str, rejected: str) -> None:
    if item.record:
        verdicts.set_for_record(db, item.record.id, approved, rejected)
        revisions.touch_sighted(db, item.group.id)
    else:
        verdicts.set_for_group(db, item.group.id, approved, rejected)


def _id_of(db: Sql, item: Item) -> str:
    version = item.version
    for (known,) in db.query("SELECT id FROM team_shown WHERE version = ?", (version,)):
        return str(known)
    is_taken = db.query("SELECT 1 FROM team_shown WHERE id = ?", (item.subject,))
    new_id = os.urandom(8).hex() if is_taken else item.subject
    db.execute("INSERT INTO team_shown VALUES (?, ?, ?)", (new_id, item.subject, version))
    return new_id


def _find(db: Sql, queue: dict[str, Item], name: str) -> Item:
    start, shown = storable(name).strip().lower(), one_line(name, 40)
    ids = {one: subject for one, subject in _subjects(db, queue, start).items() if subject in queue}
    if len(start) < MIN_ID_CHARS or not ids:
        raise ForecallError(f"nothing that waits for review has the id {shown!r}", LIST_HINT)
    if len(ids) > 1:
        raise ForecallError(f"more than one id starts with {shown}", "give more of the id")
    ((wanted, subject),) = ids.items()
    item = queue[subject]
    if _id_of(db, item) != wanted:
        raise ForecallError(
            f"the text of {wanted} has changed since it was shown, so nothing was decided",
            LIST_HINT,
        )
    return item._replace(id=wanted)


def _subjects(db: Sql, queue: dict[str, Item], start: str) -> dict[str, str]:
    """By id. A record that the queue has not shown yet may be named by its own id."""
    if whole := db.query("SELECT id, subject FROM team_shown WHERE id = ?", (start,)):
        return dict(whole)
    unshown = {subject: subject for subject in queue if subject.startswith(start)}
    sql = "SELECT id, subject FROM team_shown WHERE substr(id, 1, ?) = ?"
    return unshown | dict(db.query(sql, (len(start), start)))
