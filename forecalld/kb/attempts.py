"""Follows an agent from a failure to the same attempt put right, and says what that taught.

These are pure functions: the caller keeps the open failures, and may throw new ones away.
"""

from collections.abc import Sequence
from typing import NamedTuple

from forecalld.failure import fixes
from forecalld.failure.differences import difference
from forecalld.failure.fixes import Between
from forecalld.failure.observation import Observation
from forecalld.failure.steps import Step, Steps

# A success later than this is other work, not a recovery.
RECOVERY_SECONDS = 30 * 60
# So is one that comes after this many other successes of the same tool.
MAX_OTHER_WORK = 3
MAX_FAILURES = 8
MAX_OPEN_FAILURES = 16
MAX_TOOLS_BETWEEN = 4
# A call's start is known only from its end and its duration, and hooks arrive a little late.
CLOCK_SLACK_SECONDS = 0.1


class Failure(NamedTuple):
    """A failed call, standing also for its unchanged repeats."""

    group_id: str
    observation: Observation
    last_at: float
    # The server's other tools that have worked since, the latest last.
    between: tuple[Between, ...] = ()
    # Where its lessons may be sent: nowhere, unless every call since was bound for one place.
    destination: str = ""
    other_work: int = 0
    # Another tool that was given the same values, and worked.
    taken_over_by: str = ""


class Lesson(NamedTuple):
    failure: Failure
    # For a success, each is a likely fix. Otherwise the one entry is all that was tried.
    candidates: list[Steps]
    held: bool
    waited: float


# The failures that an agent has not yet put right, the latest last.
OpenFailures = tuple[Failure, ...]


def awaits(failures: OpenFailures, server: str, at: float) -> bool:
    """Whether a call to this server may put one of them right."""
    return any(one.observation.server == server and _is_open(one, at) for one in failures)


def awaits_value(failures: OpenFailures, server: str, tool: str, at: float) -> bool:
    """Whether this tool's result may hold the value that puts one of them right."""
    return any(
        one.observation.server == server
        and one.observation.tool != tool
        and _is_open(one, at)
        and fixes.may_be_looked_up(one.observation)
        for one in failures
    )


def learn(
    before: OpenFailures, call: Observation, group_id: str
) -> tuple[OpenFailures, list[Lesson]]:
    """`group_id` is the group of a failed call, and "" for a success."""
    recent = [_bound_as(one, call) for one in before if _is_open(one, call.at)]
    if group_id:
        return _fail(recent, call, group_id)
    if not recent:
        return (), []
    still_open, lessons, as_between = [], list[Lesson](), fixes.between_of(call)
    for failure in recent:
        after, lesson = _succeed(failure, call, as_between)
        still_open += [after] if after else []
        lessons += lesson
    return tuple(still_open), lessons


def _is_open(failure: Failure, at: float) -> bool:
    return at - failure.last_at <= RECOVERY_SECONDS


def _bound_as(failure: Failure, call: Observation) -> Failure:
    is_elsewhere = call.destination != failure.destination
    if is_elsewhere and call.server == failure.observation.server:
        return failure._replace(destination="")
    return failure


def _is_same_operation(one: Observation, other: Observation) -> bool:
    same_tool = (one.server, one.tool) == (other.server, other.tool)
    return same_tool and one.outline.operation == other.outline.operation


def _began_after(call: Observation, failure: Failure) -> bool:
    """A call that the model sent along with the failed one is no reaction to it."""
    if call.began_at is not None:
        return call.began_at >= failure.last_at
    return call.at - (call.duration_ms or 0) / 1000 >= failure.last_at - CLOCK_SLACK_SECONDS


def _fail(
    failures: list[Failure], call: Observation, group_id: str
) -> tuple[OpenFailures, list[Lesson]]:
    """The same failure again is evidence against whatever was tried in between."""
    latest = Failure(group_id, call, call.at, destination=call.destination)
    attempts = [one for one in failures if _is_same_operation(one.observation, call)]
    lessons = []
    if attempts and attempts[-1].group_id == group_id and _began_after(call, attempts[-1]):
        previous = attempts[-1]
        tried = fixes.steps_tried(previous.observation, call, previous.between)
        lessons.append(Lesson(previous, [tried], False, call.at - previous.last_at))
        if difference(previous.observation.outline, call.outline).is_none:
            failures = [one for one in failures if one is not previous]
            latest = previous._replace(last_at=call.at, between=())
    surplus = attempts[:-MAX_FAILURES]
    kept = [one for one in failures if not any(one is old for old in surplus)]
    return (*kept, latest)[-MAX_OPEN_FAILURES:], lessons


def _succeed(
    failure: Failure, call: Observation, as_between: Between
) -> tuple[Failure | None, Sequence[Lesson]]:
    """The failure as it stays open, if it does, and what the success teaches about it."""
    failed = failure.observation
    if call.server != failed.server or not _began_after(call, failure):
        return failure, ()
    waited = call.at - failed.at
    if call.tool == failed.tool:
        found = fixes.fixes_in(failed, call, failure.between)
        if found is not None:
            return None, [Lesson(failure, found, True, waited), *_retraction(failure)]
        if _is_same_operation(failed, call):
            failure = failure._replace(other_work=failure.other_work + 1)
        return (failure if failure.other_work <= MAX_OTHER_WORK else None), ()
    earlier = [one for one in failure.between if one.tool != call.tool]
    after = failure._replace(between=(*earlier, as_between)[-MAX_TOOLS_BETWEEN:])
    if failure.taken_over_by or not fixes.took_over(failed, call):
        return after, ()
    lesson = Lesson(failure, [(Step("used_instead", call.tool),)], True, waited)
    return after._replace(taken_over_by=call.tool), [lesson]


def _retraction(failure: Failure) -> list[Lesson]:
    """The agent came back to the first tool, so the other one had not done its work."""
    if not failure.taken_over_by:
        return []
    return [Lesson(failure, [(Step("used_instead", failure.taken_over_by),)], False, 0.0)]
