"""Follows an agent from a failure to a success, and says what each attempt taught.

These are pure functions: the caller keeps the open failures, and may throw new ones away. They
hold digests of argument values, so they live in memory only.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from forecalld.failure.steps import (
    MAX_STEPS,
    WAITED,
    Arguments,
    Step,
    Steps,
    difference,
    is_named_in,
    ordered,
    types_in,
)
from forecalld.observation import Observation

# A success later than this is other work, not a recovery.
RECOVERY_SECONDS = 30 * 60
MAX_FAILURES = 8
MAX_OPEN_FAILURES = 24
MAX_TOOLS_BETWEEN = 3


@dataclass(frozen=True)
class Failure:
    """A failed call, standing also for its unchanged repeats."""

    group_id: str
    observation: Observation
    arguments: Arguments
    last_at: float
    # The server's other tools that have worked since, the latest last.
    between: Sequence[str] = ()
    # Where its lessons may be sent: nowhere, unless every call since was bound for one place.
    destination: str = ""


class Lesson(NamedTuple):
    failure: Failure
    # For a success, each is a likely fix. For a repeat, the one entry is all that was tried.
    candidates: list[Steps]
    held: bool
    waited: float


# The failures that an agent has not yet put right, the latest last.
OpenFailures = tuple[Failure, ...]


def learn(
    before: OpenFailures, call: Observation, group_id: str
) -> tuple[OpenFailures, list[Lesson]]:
    """`group_id` is the group of a failed call, and "" for a success."""
    recent = [_after(one, call) for one in before if call.at - one.last_at <= RECOVERY_SECONDS]
    of_tool = [one for one in recent if _is_same_tool(one.observation, call)]
    others = [one for one in recent if not _is_same_tool(one.observation, call)]
    if not group_id:
        return tuple(others), _recoveries(of_tool, call)
    of_tool, lessons = _fail(of_tool, call, group_id)
    return (*others, *of_tool[-MAX_FAILURES:])[-MAX_OPEN_FAILURES:], lessons


def _is_same_tool(one: Observation, other: Observation) -> bool:
    return (one.server, one.tool) == (other.server, other.tool)


def _after(failure: Failure, call: Observation) -> Failure:
    """The failure, having taken note of a later call."""
    if call.server != failure.observation.server:
        return failure
    if call.destination != failure.destination:
        failure = replace(failure, destination="")
    if call.failed or call.tool == failure.observation.tool:
        return failure
    earlier = [tool for tool in failure.between if tool != call.tool]
    return replace(failure, between=(*earlier, call.tool)[-MAX_FAILURES:])


def _fail(
    failures: list[Failure], call: Observation, group_id: str
) -> tuple[list[Failure], list[Lesson]]:
    """The same failure again is evidence against whatever was tried in between."""
    latest = Failure(group_id, call, arguments_of(call), call.at, (), call.destination)
    if not failures or failures[-1].group_id != group_id:
        return [*failures, latest], []
    previous = failures[-1]
    changes = difference(previous.arguments, latest.arguments)
    tried = ordered([*changes, *_calls(previous)]) or WAITED
    lesson = Lesson(previous, [tried], False, call.at - previous.last_at)
    if changes:
        return [*failures, latest], [lesson]
    return [*failures[:-1], replace(previous, last_at=call.at, between=())], [lesson]


def _recoveries(failures: list[Failure], call: Observation) -> list[Lesson]:
    """Learns from the first and the last attempt of each cause on the way."""
    lessons = []
    for group_id in dict.fromkeys(failure.group_id for failure in failures):
        success = arguments_of(call)
        places = [n for n, failure in enumerate(failures) if failure.group_id == group_id]
        past = failures[places[-1] + 1 : places[-1] + 2]
        for place in dict.fromkeys((places[0], places[-1])):
            failure = failures[place]
            fixes = _fixes(failure, past[0].arguments if past else success, success)
            lessons.append(Lesson(failure, fixes, True, call.at - failure.observation.at))
    return lessons


def arguments_of(observation: Observation) -> Arguments:
    return Arguments(types_in(observation.args_shape), observation.args_digests)


def _fixes(failure: Failure, first_past: Arguments, success: Arguments) -> list[Steps]:
    """`first_past` is the first call that no longer failed in this way."""
    text = failure.observation.text
    changes = difference(failure.arguments, success)
    early = {step.name for step in difference(failure.arguments, first_past)}
    changes = _essential([step for step in changes if step.name in early] or changes, text)
    calls = _calls(failure)
    named_calls = [call for call in calls if is_named_in(call, text)]
    # A tool called on the way often supplies a value, but seldom explains a new argument.
    reshaped = any(step.kind != "changed" for step in changes)
    calls = (named_calls or ([] if reshaped else calls))[-MAX_TOOLS_BETWEEN:]
    fixes = [ordered([call, *changes]) for call in calls] or [ordered(changes) or WAITED]
    return [fix for fix in fixes if len(fix) <= MAX_STEPS]


def _essential(changes: list[Step], text: str) -> list[Step]:
    """Values differ from call to call anyway, so one counts only where nothing explains more."""
    likely = [step for step in changes if step.kind != "changed" or is_named_in(step, text)]
    if len(likely) > MAX_STEPS:
        likely = [step for step in likely if is_named_in(step, text)]
    return likely or changes


def _calls(failure: Failure) -> list[Step]:
    return [Step("called", tool) for tool in failure.between]
