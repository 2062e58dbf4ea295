"""The trial's tables, in Markdown."""

import random
from collections import defaultdict
from math import sqrt
from statistics import NormalDist, mean, quantiles

from tests.bench.trial.arms import ARMS

RESAMPLES = 10_000
Z_95 = NormalDist().inv_cdf(0.975)


def tables(rows):
    tricky = [row for row in rows if not row["plain"]]
    parts = {
        "With a pitfall": tricky,
        "Of those, held out": [row for row in tricky if row["held_out"]],
        "Of those, on published servers": [row for row in tricky if row["published"]],
        "With no pitfall": [row for row in rows if row["plain"]],
    }
    yield from _head("First calls that worked (95% interval)")
    for title, some in parts.items():
        if some:
            yield _line(title, [_share(_column(some, arm, "worked")) for arm in ARMS])
    bare = mean(_column(rows, "nothing", "input_tokens"))
    added = [f"{mean(_column(rows, arm, 'input_tokens')) - bare:.0f}" for arm in ARMS]
    yield _line("Tokens added, mean", added)
    yield _line("Today's gain over this arm", [_gain(tricky, arm) for arm in ARMS[:-1]] + [""])
    yield ""
    yield from _head("Pitfall")
    for name, some in _by_pitfall(tricky).items():
        columns = (_column(some, arm, "worked") for arm in ARMS)
        yield _line(name, [f"{sum(worked)} of {len(worked)}" for worked in columns])


def wilson(worked, tried):
    share, z_squared = worked / tried, Z_95**2
    middle = share + z_squared / (2 * tried)
    spread = Z_95 * sqrt(share * (1 - share) / tried + z_squared / (4 * tried**2))
    return tuple(max(0, (middle + side * spread) / (1 + z_squared / tried)) for side in (-1, 1))


def _share(worked):
    low, high = wilson(sum(worked), len(worked))
    return f"{sum(worked)} of {len(worked)} ({low:.0%} to {high:.0%})"


def _gain(rows, arm):
    """One pitfall's tasks stand or fall together, so whole pitfalls are resampled."""
    gains = [
        100 * (mean(_column(some, "today", "worked")) - mean(_column(some, arm, "worked")))
        for some in _by_pitfall(rows).values()
    ]
    chance = random.Random(0)
    means = [mean(chance.choices(gains, k=len(gains))) for _ in range(RESAMPLES)]
    low, *_, high = quantiles(means, n=40)
    return f"{mean(gains):+.0f} points ({low:+.0f} to {high:+.0f})"


def _by_pitfall(rows):
    grouped = defaultdict(list)
    for row in rows:
        grouped[row["pitfall"]].append(row)
    return grouped


def _column(rows, arm, field):
    return [row[field] for row in rows if row["arm"] == arm]


def _head(title):
    return [_line(title, [arm.capitalize() for arm in ARMS]), "|---" * (len(ARMS) + 1) + "|"]


def _line(title, cells):
    return f"| {title} | {' | '.join(cells)} |"
