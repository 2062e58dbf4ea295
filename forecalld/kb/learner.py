"""Turns each observed call into counts, and each recovery into evidence for a workaround."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

from forecalld.config_schema import Config
from forecalld.failure import triggers
from forecalld.failure.cause import Cause, cause_of
from forecalld.failure.gist import OMITTED
from forecalld.failure.observation import Observation
from forecalld.failure.steps import WAITED, Steps, is_named_in, types_in
from forecalld.failure.triggers import VALUE_KINDS, Episode, Feature, Trigger
from forecalld.failure.workaround import Workaround
from forecalld.kb import attempts, offers
from forecalld.kb.attempts import Lesson, OpenFailures
from forecalld.kb.record import Record
from forecalld.kb.store import (
    episodes,
    groups,
    history,
    records,
    servers,
    unrated,
    usage,
    uses,
    values,
)
from forecalld.storage.database import Sql

# Marks an episode that ended when the unchanged call worked.
UNCHANGED = "unchanged"
_QUANTITY = re.compile(r"(?<![\w.])(?![45]\d\d\b)\d[\d,.]*(?<![,.])")


def count_call(db: Sql, observation: Observation, cause: Cause | None, *, own: bool) -> str:
    """Gives the group of a failure. The alias in one's `own` call becomes that group's name."""
    return next(iter(_count(db, observation, cause, own)), "")


def _count(db: Sql, call: Observation, cause: Cause | None, own: bool) -> list[str]:
    usage.count_call(db, call)
    if call.is_unrated:
        unrated.count_call(db, call)
    if cause is None:
        return []
    group_ids = groups.ensure_all(db, cause, call.at)
    groups.count_failure(db, group_ids[0], cause, types_in(call.args_shape), call.at, rename=own)
    history.note(
        db, group_ids[0], history.FAILED, call.at, client=call.client, project=call.project
    )
    return group_ids


class Learned(NamedTuple):
    # The call, with what is known of it now that it is stored.
    call: Observation
    # For a failure: its groups, the surest first.
    group_ids: list[str]
    open_failures: OpenFailures


def take(db: Sql, before: OpenFailures, call: Observation, config: Config) -> Learned:
    """Stores all that one of this machine's calls teaches."""
    servers.note(db, call.project, call.server, call.identity)
    group_ids = _count(db, call, cause_of(call) if call.failed else None, own=True)
    # Calls that name no conversation cannot be related, so each is only counted.
    if not call.conversation:
        return Learned(call, group_ids, ())
    features = triggers.features_of(call.outline)
    uses.note(db, call, features)
    if group_ids:
        call = _note_failure(db, group_ids[0], call, features)
    after, lessons = attempts.learn(before, call, group_ids[0] if group_ids else "")
    for lesson in lessons:
        _weigh(db, lesson, call, config)
    # A recovery may be the first call that shows what the failing ones lacked.
    recovered = {one.failure.group_id: one.failure for one in lessons if one.held}
    for group_id, failure in recovered.items():
        _sum_up(db, group_id, failure.observation)
    return Learned(call, group_ids, after)


def _note_failure(
    db: Sql, group_id: str, call: Observation, features: list[Feature]
) -> Observation:
    servers.note_failure(db, call.project, group_id)
    episode = Episode(features, triggers.named_features(call.outline, call.wording))
    if not episodes.add(db, group_id, call, episode):
        if episodes.extend(db, group_id, call.conversation, episode):
            _sum_up(db, group_id, call)
        return call
    stated = (one.feature for one in _sum_up(db, group_id, call) if one.is_stated)
    # A trigger of one operation would be false of the others, and its operation stays here.
    sharable = (one for one in stated if one.kind not in VALUE_KINDS and not call.outline.operation)
    return replace(call, is_first=True, trigger=next(sharable, ()))


def _sum_up(db: Sql, group_id: str, failure: Observation) -> list[Trigger]:
    """Works out the group's triggers and wording now, so that advice has only to read them."""
    latest, wordings = episodes.latest(db, group_id)
    if not latest:
        return []
    outline = failure.outline
    server = uses.server_key(failure.server, failure.identity)
    worked = uses.worked(db, server, failure.tool, outline.operation)
    found = triggers.find_triggers(latest, worked, failure.gist)
    episodes.write_summary(db, group_id, _common_wording(wordings, failure.gist), found)
    recurring = [one.feature.detail for one in found if one.is_stated and one.failed > 1]
    values.keep(db, group_id, [outline.operation, *recurring], outline.spellings)
    return found


def _common_wording(wordings: list[str], gist: str) -> str:
    """The one that most conversations read, or else the gist without what varied."""
    commonest, count = Counter(wordings).most_common(1)[0]
    if 2 * count > len(wordings):
        return commonest
    steady = set.intersection(*(set(_QUANTITY.findall(wording)) for wording in wordings))
    return _QUANTITY.sub(lambda number: number[0] if number[0] in steady else OMITTED, gist)


def _weigh(db: Sql, lesson: Lesson, call: Observation, config: Config) -> None:
    """Each conversation counts once for a workaround, and once against it."""
    group_id = lesson.failure.group_id
    # The group may have been forgotten since the failure.
    if not groups.read(db, group_id):
        return
    for record in _concerned(db, _without_chance_calls(db, lesson, call), call.at):
        mark = episodes.held_mark(record.id) if lesson.held else f"-{record.id}"
        if not episodes.mark_once(db, group_id, call.conversation, mark):
            continue
        witness = offers.offer_try(db, record, lesson, config)
        records.add_try(db, record.id, witness, lesson.held, call.at)
        event = history.HELD if lesson.held else history.MISSED
        history.note(db, group_id, event, call.at, record.id, call.client)
        if record.workaround.holds_values:
            digests = [one for step in record.workaround.steps for one in (step.old, step.other)]
            spellings = {**lesson.failure.observation.outline.spellings, **call.outline.spellings}
            values.keep(db, group_id, digests, spellings)


def _without_chance_calls(db: Sql, lesson: Lesson, call: Observation) -> Lesson:
    """A tool that the error does not name is a first step only if every recovery had it."""
    failure = lesson.failure
    error = failure.observation.text
    if not lesson.held or not any(_is_guessed_call(steps, error) for steps in lesson.candidates):
        return lesson
    is_first = UNCHANGED not in episodes.marks_of(db, failure.group_id)
    episodes.mark_once(db, failure.group_id, call.conversation, UNCHANGED)
    known = records.of_groups(db, [failure.group_id])
    for record in known:
        steps = record.workaround.steps
        is_ours = record.evidence.confirmations == 0 and not record.disputed
        if is_ours and _is_guessed_call(steps, error) and steps not in lesson.candidates:
            records.delete(db, record)
    if is_first:
        return lesson
    earlier = [record.workaround.steps for record in known]
    return lesson._replace(candidates=[steps for steps in lesson.candidates if steps in earlier])


def _is_guessed_call(steps: Steps, error: str) -> bool:
    return [step.kind for step in steps] == ["called"] and not is_named_in(steps[0], error)


def _concerned(db: Sql, lesson: Lesson, now: float) -> Iterator[Record]:
    group_id = lesson.failure.group_id
    for steps in lesson.candidates:
        # Read each time, since a new record may have pushed the weakest out.
        known = records.of_groups(db, [group_id])
        tried = [record for record in known if _was_tried(record, steps, lesson)]
        is_known = any(record.workaround.steps == steps for record in tried)
        if lesson.held and (steps == WAITED or not (is_known or _is_added_to(tried, steps))):
            waited = round(max(0.0, lesson.waited), 1) if steps == WAITED else 0.0
            workaround = Workaround("learned", steps, wait_seconds=waited)
            tried = [*tried, records.ensure(db, group_id, workaround, "", now)]
        yield from tried


def _is_added_to(known: list[Record], steps: Steps) -> bool:
    """A known fix was applied, and whatever else was added merely came along."""
    taken = {step for record in known for step in record.workaround.steps}
    return bool(known) and all(step.kind == "added" for step in set(steps) - taken)


def _was_tried(record: Record, steps: Steps, lesson: Lesson) -> bool:
    workaround = record.workaround
    # A retry far sooner than the wait that worked says nothing against waiting.
    if not lesson.held and lesson.waited < workaround.wait_seconds / 2:
        return False
    return bool(workaround.steps) and set(workaround.steps) <= set(steps)
