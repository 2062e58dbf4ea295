"""Turns each observed call into counts, and each recovery into evidence for a workaround."""

from collections.abc import Iterator

from forecalld.config_schema import SendLevel
from forecalld.failure.cause import Cause, Masking, cause_of
from forecalld.failure.steps import WAITED, Steps, types_in
from forecalld.kb.attempts import Lesson
from forecalld.kb.conversation import Conversation
from forecalld.kb.record import Record, Workaround
from forecalld.kb.store import groups, history, records, servers, usage
from forecalld.observation import Observation
from forecalld.sharing import member
from forecalld.storage.database import Sql


def count_call(db: Sql, observation: Observation, cause: Cause | None, *, own: bool) -> str:
    """Gives the group of a failure. The alias in one's `own` call becomes that group's name."""
    usage.count_call(db, observation)
    if cause is None:
        return ""
    group_id = groups.ensure(db, cause, observation.at)
    types = types_in(observation.args_shape)
    groups.count_failure(db, group_id, cause, types, observation.at, rename=own)
    history.note(db, group_id, history.FAILED, observation.at, client=observation.client)
    return group_id


def learn(
    db: Sql, conversation: Conversation, call: Observation, masking: Masking, send: SendLevel
) -> None:
    servers.note(db, call.project, call.server, call.identity)
    group_id = count_call(db, call, cause_of(call, masking) if call.failed else None, own=True)
    if group_id:
        servers.note_failure(db, call.project, group_id)
        trail = conversation.trail_of(call)
        _weigh(db, trail.fail(call, group_id), call, member.Consent(trail.destination, send))
    elif ended := conversation.end_trail(call):
        _weigh(db, ended.succeed(call), call, member.Consent(ended.destination, send))


def _weigh(db: Sql, lessons: list[Lesson], call: Observation, consent: member.Consent) -> None:
    weighed = set()
    for lesson in lessons:
        for record in _concerned(db, lesson, call.at):
            if record.id in weighed:
                continue
            weighed.add(record.id)
            witness = member.witness_for(db, consent, record, lesson)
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
