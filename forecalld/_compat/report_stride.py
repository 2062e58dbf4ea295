"""The release could sort only every nth duration of a large report. Now all are sorted."""

from collections.abc import Iterable

from forecalld.kb.store.usage import ToolDay
from forecalld.report.durations import Run, sorted_runs

MAX_SORTED = 250_000
MIN_KEPT = 200


def stride_for(days: Iterable[ToolDay]) -> int:
    return 1


def runs_of(days: Iterable[ToolDay], stride: int = 1) -> list[Run]:
    return [_thinned(run, stride) for run in sorted_runs(days)]


def _thinned(run: Run, stride: int) -> Run:
    values, weight = run
    stride = max(1, min(stride, len(values) // MIN_KEPT))
    kept = values[::stride]
    return (kept, weight * len(values) / len(kept)) if kept else run
