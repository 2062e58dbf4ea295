"""Follows one tool from a failure to a success, and says what each attempt taught.

A trail holds digests of argument values, so it lives in memory only.
"""

from dataclasses import dataclass, field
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
MAX_TOOLS_BETWEEN = 3


@dataclass
class Failure:
    """A failed call, standing also for its unchanged repeats."""

    group_id: str
    observation: Observation
    arguments: Arguments
    last_at: float
    # The server's other tools that have worked since, the latest last.
    between: list[str] = field(default_factory=list)


class Lesson(NamedTuple):
    failure: Failure
    # For a success, each is a likely fix. For a repeat, the one entry is all that was tried.
    candidates: list[Steps]
    held: bool
    waited: float


class Trail:
    def __init__(self, destination: str) -> None:
        # Where its lessons may be sent: nowhere, unless every call in it was bound for one place.
        self.destination = destination
        self._failures: list[Failure] = []

    def note_other_tool(self, observation: Observation) -> None:
        self._see(observation)
        for failure in self._failures:
            others = [tool for tool in failure.between if tool != observation.tool]
            failure.between = [*others, observation.tool][-MAX_FAILURES:]

    def fail(self, observation: Observation, group_id: str) -> list[Lesson]:
        """The same failure again is evidence against whatever was tried in between."""
        self._see(observation)
        latest = Failure(group_id, observation, arguments_of(observation), observation.at)
        previous = self._failures[-1] if self._failures else None
        if previous is None or previous.group_id != group_id:
            self._failures = [*self._failures, latest][-MAX_FAILURES:]
            return []
        changes = difference(previous.arguments, latest.arguments)
        tried = ordered([*changes, *_calls(previous)]) or WAITED
        lesson = Lesson(previous, [tried], False, observation.at - previous.last_at)
        if changes:
            self._failures = [*self._failures, latest][-MAX_FAILURES:]
        else:
            previous.last_at, previous.between = observation.at, []
        return [lesson]

    def succeed(self, observation: Observation) -> list[Lesson]:
        """Learns from the first and the last attempt of each cause on the way."""
        self._see(observation)
        success = arguments_of(observation)
        lessons = []
        for group_id in dict.fromkeys(failure.group_id for failure in self._failures):
            places = [n for n, f in enumerate(self._failures) if f.group_id == group_id]
            past = self._failures[places[-1] + 1 : places[-1] + 2]
            for place in dict.fromkeys((places[0], places[-1])):
                failure = self._failures[place]
                fixes = _fixes(failure, past[0].arguments if past else success, success)
                lessons.append(
                    Lesson(failure, fixes, True, observation.at - failure.observation.at)
                )
        return lessons

    def _see(self, observation: Observation) -> None:
        self._failures = [
            failure
            for failure in self._failures
            if observation.at - failure.last_at <= RECOVERY_SECONDS
        ]
        if observation.destination != self.destination:
            self.destination = ""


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
