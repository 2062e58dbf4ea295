"""Percentiles of the durations that the daily rollups keep."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Sequence

from forecalld.kb.store.usage import ToolDay, milliseconds

# Sorted durations, and how many calls each of them stands for.
Run = tuple[list[int], float]
# Sums of weights are floats, and must not miss a whole number of calls by a rounding.
_SLACK = 1e-6


def sorted_runs(days: Iterable[ToolDay]) -> list[Run]:
    """A sampled day is a run of its own, so that it weighs as much as all its calls."""
    whole, runs = [], []
    for day in days:
        # A duration is kept as eight hexadecimal digits.
        sampled = len(day.durations) // 8
        if sampled == day.timed:
            whole.append(day.durations)
        elif sampled:
            runs.append((sorted(milliseconds(day.durations)), day.timed / sampled))
    if every := milliseconds("".join(whole)):
        runs.append((sorted(every), 1.0))
    return runs


def median_and_p95(runs: Sequence[Run]) -> tuple[int | None, int | None]:
    if not runs:
        return None, None
    calls = sum(len(values) * weight for values, weight in runs)
    below, above = _reaching(runs, calls / 2 - _SLACK), _reaching(runs, calls / 2 + _SLACK)
    return round((below + above) / 2), _reaching(runs, calls * 0.95 - _SLACK)


def _reaching(runs: Sequence[Run], calls: float) -> int:
    """The shortest duration that this many calls did not exceed. No run has to be merged."""
    if len(runs) == 1:
        values, weight = runs[0]
        return values[min(int(calls / weight), len(values) - 1)]

    def calls_within(limit: int) -> float:
        return sum([bisect_right(values, limit) * weight for values, weight in runs])

    return bisect_left(range(max(values[-1] for values, _ in runs)), calls, key=calls_within)
