"""The daemon's CPU and memory and the hook's time, each beside the released version's."""

import statistics
import subprocess
import time
import uuid
from concurrent.futures import ThreadPoolExecutor
from itertools import count

from forecalld.daemon.lifecycle import TICK_SECONDS
from tests.bench import traffic
from tests.bench.installed import hook_figures, installed
from tests.bench.measure import Figure
from tests.support import events

CPU_ROUNDS, EVENTS_A_ROUND = 11, 600
MEMORY_STEPS = (20_000, 100_000, 200_000)


def send(version, make_event, numbers):
    """Each event once the last is acknowledged, as in one client. Returns when all are sent on."""
    for number in numbers:
        assert version.send(make_event(number), "sh") is not None
    version.wait_until_sent()


def cpu():
    def milliseconds_an_event(version, first):
        before = version.cpu_seconds()
        send(version, traffic.ordinary_event, range(first, first + EVENTS_A_ROUND))
        assert len(version.kb.accepted) == first + EVENTS_A_ROUND
        return (version.cpu_seconds() - before) * 1000 / EVENTS_A_ROUND

    with installed() as today, installed(released=True) as released:
        firsts = range(0, CPU_ROUNDS * EVENTS_A_ROUND, EVENTS_A_ROUND)
        rounds = [[milliseconds_an_event(one, n) for one in (today, released)] for n in firsts]
    # The first round loads modules and compiles patterns.
    ours, theirs = map(statistics.mean, zip(*rounds[1:], strict=True))
    yield Figure(
        "Daemon's CPU for an ordinary event, sent one by one",
        f"{ours:.2f} ms, {ours / theirs:.2f}x",
        f"released {theirs:.2f} ms",
        "at most 0.7x",
        ours / theirs <= 0.7,
    )


def hooks():
    numbers = count()

    def success():
        return events.call(result=traffic.issues(next(numbers), 2000))

    def failure():
        # In a new conversation, which costs the most.
        text = traffic.failure_text(next(numbers))
        return events.call(tool="list", error=text, session_id=uuid.uuid4().hex)

    cases = {
        "a success of one word": (events.call, 1.2),
        "a success of 2 KB": (success, 1.2),
        "a failure of 1 KB": (failure, 1.35),
    }
    with installed() as today, installed(released=True) as released:
        yield from hook_figures(today, released, cases, rounds=300)


def memory():
    with installed() as today, installed(released=True) as released, ThreadPoolExecutor() as pool:
        ours, theirs = pool.map(resting_sizes, (today, released))
    earlier = (f"{size:.1f} after {n:,}" for size, n in zip(ours, MEMORY_STEPS[:-1], strict=False))
    yield Figure(
        f"Daemon's memory at rest after {MEMORY_STEPS[-1]:,} varied events",
        f"{ours[-1]:.1f} MB ({', '.join(earlier)})",
        f"released {theirs[-1]:.1f} MB",
        "at most 60 MB, and flat",
        ours[-1] <= 60 and ours[-1] <= ours[-2] * 1.05,
    )


def resting_sizes(version):
    """In MB. Events go on in batches, as to a team's server, which spares minutes."""
    traffic.take_batches(version.kb)
    sizes = []
    for first, end in zip((0, *MEMORY_STEPS), MEMORY_STEPS, strict=False):
        send(version, traffic.varied_event, range(first, end))
        assert not version.status()["dropped"]
        # The daemon notices that it is at rest at its next tick.
        time.sleep(TICK_SECONDS + 0.5)
        size = subprocess.check_output(["ps", "-o", "rss=", "-p", str(version.home.daemon_pid())])
        sizes.append(int(size) * 1024 / 1e6)
    return sizes


def run():
    for part in (cpu, hooks, memory):
        yield from part()
