"""Turns each observed call into counts, and each recovery into evidence for a workaround."""

from collections.abc import Iterator

from forecalld.config_schema import Config
from forecalld.failure.cause import Cause, cause_of
from forecalld.failure.steps import WAITED, Steps, types_in
from forecalld.failure.workaround import Workaround
from forecalld.kb import attempts, offers
from forecalld.kb.attempts import Lesson, OpenFailures
from forecalld.kb.record import Record
from forecalld.kb.store import groups, history, records, servers, usage
from forecalld.observation import Observation
from forecalld.storage.database import Sql


def count_call(db: Sql, observation: Observation, cause: Cause | None, *, own: bool) -> str:
    """Gives the group of a failure. The alias in one's `own` call becomes that group's name."""
    return next(iter(_count(db, observation, cause, own)), "")


def _count(db: Sql, call: Observation, cause: Cause | None, own: bool) -> list[str]:
    usage.count_call(db, call)
    if cause is None:
        return []
    group_ids = groups.ensure_all(db, cause, call.at)
    groups.count_failure(db, group_ids[0], cause, types_in(call.args_shape), call.at, rename=own)
    history.note(db, group_ids[0], history.FAILED, call.at, client=call.client)
    return group_ids


def take(
    db: Sql, before: OpenFailures, call: Observation, config: Config
) -> tuple[OpenFailures, list[str]]:
    """Stores all that one of this machine's calls teaches.

    Gives the agent's open failures after it and, for a failure, its groups with the surest first.
    """
    servers.note(db, call.project, call.server, call.identity)
    group_ids = _count(db, call, cause_of(call) if call.failed else None, own=True)
    if group_ids:
        servers.note_failure(db, call.project, group_ids[0])
    after, lessons = attempts.learn(before, call, group_ids[0] if group_ids else "")
    _weigh(db, lessons, call, config)
    return after, group_ids


def _weigh(db: Sql, lessons: list[Lesson], call: Observation, config: Config) -> None:
    weighed = set()
    for lesson in lessons:
        for record in _concerned(db, lesson, call.at):
            if record.id in weighed:
                continue
            weighed.add(record.id)
            witness = offers.offer_try(db, record, lesson, config)
            records.add_try(db, record.id, witness, lesson.held, call.at)
            event = history.HELD if lesson.held else history.MISSED
            history.note(db, record.group_id, event, call.at, record.id, call.client)


def _concerned(db: Sql, lesson: Lesson, now: float) -> Iterator[Record]:
    group_id = lesson.failure.group_id
    # The group may have been forgotten since the failure.
    if not groups.read(db, group_id):
        return
    for steps in lesson.candidates:
        # Read each time, since a new record may have pushed the weakest out.
        known = records.of_groups(db, [group_id])
        tried = [record for record in known if _was_tried(record, steps, lesson)]
        if lesson.held and (steps == WAITED or not tried):
            waited = round(max(0.0, lesson.waited), 1) if steps == WAITED else 0.0
            workaround = Workaround("learned", steps, wait_seconds=waited)
            tried = [records.ensure(db, group_id, workaround, "", now)]
        yield from tried


def _was_tried(record: Record, steps: Steps, lesson: Lesson) -> bool:
    workaround = record.workaround
    # A retry far sooner than the wait that worked says nothing against waiting.
    if not lesson.held and lesson.waited < workaround.wait_seconds / 2:
        return False
    return bool(workaround.steps) and set(workaround.steps) <= set(steps)
