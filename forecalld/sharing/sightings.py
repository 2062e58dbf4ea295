"""Sharing pitfalls that have no fix: their gist, how often they were met, and their trigger.

The server counts them from the failures that members send. It gives out only the gist of an
error, and no trigger that holds a value. To take one back it starts a new edition, and a member
that meets a new edition forgets what it has heard and asks for all of it again.
"""

import os
from contextlib import suppress

from forecalld.checked_json import BadField, Fields
from forecalld.failure import forms
from forecalld.failure.nature import Nature, nature_of
from forecalld.failure.outline import JSON_STRING
from forecalld.failure.steps import TYPES
from forecalld.failure.triggers import Feature, Trigger
from forecalld.json_values import Json
from forecalld.kb import exchange
from forecalld.kb.audience import Audience
from forecalld.kb.cleaning import MAX_PATH_CHARS, Intake
from forecalld.kb.store import episodes, groups, notes, outgoing, records, revisions
from forecalld.privacy.excerpt import safe_name
from forecalld.storage.database import Sql

PAGE_PITFALLS = 100
# What the detail of each kind of trigger may be. These go into sentences for agents.
_DETAILS = {
    "missing": ("",),
    "path": ("",),
    "type": (*TYPES, JSON_STRING),
    "form": (forms.EMPTY, forms.LONG, *forms.WANTED),
}


def read_trigger(given: object, intake: Intake) -> Feature | None:
    """None for anything but a trigger that holds no value."""
    match given:
        case [str(kind), str(path), str(detail)] if detail in _DETAILS.get(kind, ()):
            return Feature(kind, safe_name(path[:MAX_PATH_CHARS], intake.rules), detail)
    return None


def count(db: Sql, group_id: str, is_first: bool, trigger: Feature | None) -> bool:
    """On the server. `is_first` says that the member's conversation had not met it before.

    True if that made one more conversation.
    """
    group = groups.read(db, group_id)
    if not group or not group.gist or nature_of(group.gist) in (Nature.PASSING, Nature.ONE_OFF):
        return False
    # A member of the first release does not say, and shows only that it was met at all.
    if not is_first and group.heard_conversations:
        return False
    _note(db, group_id, group.heard_conversations + 1, trigger)
    revisions.touch_group(db, group_id)
    return True


def start_edition(db: Sql) -> None:
    """On the server, when members may have heard of a pitfall that must no longer be told."""
    notes.write(db, "pitfalls edition", os.urandom(8).hex())


def page(audience: Audience, after: int) -> Json:
    """On the server: what has changed since a member last asked."""
    db, pitfalls = audience.db, []
    # Read first: a pitfall that is taken back meanwhile then belongs to an edition that is over.
    edition = notes.read(db, "pitfalls edition")
    changed = revisions.groups_changed_since(db, after, PAGE_PITFALLS)
    for stored in groups.read_many(db, [group_id for _, group_id in changed]):
        group, _ = audience.see(stored, records.of_groups(db, [stored.id]))
        if group.gist and group.heard_conversations:
            trigger = next((one.feature for one in episodes.triggers_of(group)), None)
            failure = exchange.group_as_json(group) | {"text": group.gist}
            met = {"conversations": group.heard_conversations, "trigger": trigger}
            pitfalls.append(failure | met)
    return {
        "items": pitfalls,
        "reached": changed[-1][0] if changed else after,
        "more": len(changed) == PAGE_PITFALLS,
        "edition": edition,
    }


def reached(db: Sql, origin: str) -> int:
    """On a member: how far it has heard."""
    return int(notes.read(db, f"pitfalls {origin}") or 0)


def take(db: Sql, origin: str, answer: Fields, intake: Intake, now: float) -> bool:
    """On a member. True if there is more to ask for. One that cannot be read holds up no other."""
    edition = answer.text("edition", 100)
    if edition != notes.read(db, f"edition {origin}"):
        notes.write(db, f"edition {origin}", edition)
        notes.write(db, f"pitfalls {origin}", "0")
        for group_id in outgoing.forget_heard(db, origin):
            records.drop_if_empty(db, group_id)
        return True
    for item in answer.items("items", PAGE_PITFALLS):
        with suppress(BadField):
            given = Fields(item, "items")
            conversations, cause = given.count("conversations"), intake.cause(given)
            group_id = groups.ensure(db, cause, now)
            outgoing.note_heard(db, origin, group_id)
            _note(db, group_id, conversations, read_trigger(given.values.get("trigger"), intake))
    notes.write(db, f"pitfalls {origin}", str(answer.count("reached")))
    return answer.flag("more")


def _note(db: Sql, group_id: str, conversations: int, trigger: Feature | None) -> None:
    groups.raise_heard(db, group_id, conversations)
    group = groups.read(db, group_id)
    # What this machine has counted for itself is better evidence.
    if trigger and group and not group.conversations:
        episodes.write_summary(db, group_id, "", [Trigger(trigger, conversations, True)])
