"""Sharing pitfalls that have no fix: their gist, how often they were met, and their trigger.

The server counts them from the failures that members send. It gives out only the gist of an
error, and no trigger that holds a value.
"""

from contextlib import suppress

from forecalld.checked_json import BadField, Fields
from forecalld.failure import forms
from forecalld.failure.nature import Nature, nature_of
from forecalld.failure.outline import JSON_STRING
from forecalld.failure.steps import TYPES
from forecalld.failure.triggers import Feature, Trigger
from forecalld.json_values import Json
from forecalld.kb import exchange
from forecalld.kb.cleaning import MAX_PATH_CHARS, Intake
from forecalld.kb.store import episodes, groups, revisions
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


def count(db: Sql, group_id: str, is_first: bool, trigger: Feature | None) -> None:
    """On the server. `is_first` says that the member's conversation had not met it before."""
    group = groups.read(db, group_id)
    if not group or not group.gist or nature_of(group.gist) in (Nature.PASSING, Nature.ONE_OFF):
        return
    # A member of the first release does not say, and shows only that it was met at all.
    if is_first or not group.heard_conversations:
        _note(db, group_id, group.heard_conversations + 1, trigger)
        revisions.touch_group(db, group_id)


def page(db: Sql, after: int) -> Json:
    """On the server: what has changed since a member last asked."""
    changed = revisions.groups_changed_since(db, after, PAGE_PITFALLS)
    pitfalls = []
    for group in groups.read_many(db, [group_id for _, group_id in changed]):
        trigger = next((one.feature for one in episodes.triggers_of(group)), None)
        failure = exchange.group_as_json(group) | {"text": group.gist}
        pitfalls.append({**failure, "conversations": group.heard_conversations, "trigger": trigger})
    reached = changed[-1][0] if changed else after
    return {"items": pitfalls, "reached": reached, "more": len(changed) == PAGE_PITFALLS}


def take(db: Sql, answer: Fields, intake: Intake, now: float) -> None:
    """On a member. One that cannot be read holds up no other."""
    for item in answer.items("items", PAGE_PITFALLS):
        with suppress(BadField):
            given = Fields(item, "items")
            conversations, cause = given.count("conversations"), intake.cause(given)
            group_id = groups.ensure(db, cause, now)
            _note(db, group_id, conversations, read_trigger(given.values.get("trigger"), intake))


def _note(db: Sql, group_id: str, conversations: int, trigger: Feature | None) -> None:
    groups.raise_heard(db, group_id, conversations)
    group = groups.read(db, group_id)
    # What this machine has counted for itself is better evidence.
    if trigger and group and not group.conversations:
        episodes.write_summary(db, group_id, "", [Trigger(trigger, conversations, True)])
