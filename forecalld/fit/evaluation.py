"""Runs every task several times, and compares two sets of such attempts."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass

from forecalld.fit.attempt import Agent, Attempt
from forecalld.fit.model import ModelFailed
from forecalld.fit.tasks import Task

Z_95 = 1.96


@dataclass(frozen=True)
class Rate:
    passed: int
    attempts: int
    low: float
    high: float

    @property
    def share(self) -> float:
        return self.passed / self.attempts


@dataclass(frozen=True)
class Comparison:
    before: Rate
    after: Rate
    tasks: int
    # The 95% interval of the change in the share that passed.
    low: float
    high: float


def attempts(
    agents: dict[str, Agent], tasks: list[Task], runs: int, progress: Callable[[str], None]
) -> Iterator[tuple[str, Attempt]]:
    """The agents take turns, so that they can be compared however early it stops.

    An attempt that the model's API broke off says nothing of the server, and is left out.
    """
    plan = ((run, task, name) for run in range(1, runs + 1) for task in tasks for name in agents)
    for number, (run, task, name) in enumerate(plan, 1):
        step = f"{name} [{number}/{runs * len(tasks) * len(agents)}] {task.task_id}"
        try:
            attempt = agents[name].attempt(task, run)
        except ModelFailed as failure:
            progress(f"{step}: left out, since {failure}")
            continue
        ending = "" if attempt.ending == "answered" else f" ({attempt.ending.replace('_', ' ')})"
        progress(f"{step}: {'pass' if attempt.passed else 'fail'}{ending}")
        yield name, attempt


def success_rate(made: list[Attempt]) -> Rate:
    """With Wilson's 95% interval. Runs of one task are alike, so the sample size is the tasks'."""
    passed, size = sum(attempt.passed for attempt in made), len({a.task.task_id for a in made})
    share, spread = passed / len(made), Z_95**2 / size
    margin = math.sqrt(spread * share * (1 - share) + spread**2 / 4)
    low, high = ((share + spread / 2 + sign * margin) / (1 + spread) for sign in (-1, 1))
    return Rate(passed, len(made), max(0, low), min(1, high))


def compare(before: list[Attempt], after: list[Attempt]) -> Comparison | None:
    """Over the attempts that both sides finished, with Newcombe's interval. None without any.

    A refusal on one side only is that side's failure, since nothing but the text differs.
    """
    sides = [{(a.task.task_id, a.run): a for a in side} for side in (before, after)]
    paired = sides[0].keys() & sides[1].keys()
    shared = [key for key in paired if any(side[key].ending != "refused" for side in sides)]
    if not shared:
        return None
    old, new = (success_rate([side[key] for key in shared]) for side in sides)
    change = new.share - old.share
    low = change - math.hypot(new.share - new.low, old.high - old.share)
    high = change + math.hypot(new.high - new.share, old.share - old.low)
    return Comparison(old, new, len({task for task, _ in shared}), low, high)
