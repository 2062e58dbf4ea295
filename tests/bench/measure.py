"""Timing for the benchmarks. Each `bench_*.py` has `run()`, which yields `Figure`s."""

import statistics
import subprocess
import sys
import time
from dataclasses import dataclass

BARE_START = [sys.executable, "-I", "-S", "-c", "pass"]


@dataclass(frozen=True)
class Figure:
    name: str
    measured: str
    baseline: str
    target: str = ""
    met: bool | None = None


def seconds(action):
    start = time.perf_counter()
    action()
    return time.perf_counter() - start


def interleaved(actions, rounds):
    """Times each action in turn, so that a busy spell hits all alike. Gives sorted seconds."""
    times = {name: [] for name in actions}
    for _ in range(rounds):
        for name, action in actions.items():
            times[name].append(seconds(action))
    return {name: sorted(taken) for name, taken in times.items()}


def percentile(times, share):
    return sorted(times)[min(len(times) - 1, int(len(times) * share))]


def bare_start():
    subprocess.run(BARE_START, input=b"", capture_output=True, check=True)


def bare_start_seconds():
    return statistics.median(seconds(bare_start) for _ in range(21))


def ratio(name, taken, baseline, at_most=None, against="bare start"):
    times = taken / baseline
    return Figure(
        name,
        f"{taken * 1000:.1f} ms, {times:.2f}x",
        f"{against} {baseline * 1000:.1f} ms",
        f"at most {at_most}x" if at_most else "",
        times <= at_most if at_most else None,
    )


def duration(name, taken, at_most_ms=None):
    """A time with a target in milliseconds, beside a bare start that shows the machine's speed."""
    baseline = bare_start_seconds()
    return Figure(
        name,
        f"{taken * 1000:.2f} ms, {taken / baseline:.2f}x",
        f"bare start {baseline * 1000:.1f} ms",
        f"at most {at_most_ms:,} ms" if at_most_ms else "",
        taken * 1000 <= at_most_ms if at_most_ms else None,
    )
