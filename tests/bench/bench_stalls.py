"""The hook's slowest answers while the daemon has a large file to read or queue to revise."""

import json
import os
import statistics
import time

from tests.bench.bench_daemon import command
from tests.bench.installed import installed
from tests.bench.measure import BARE_START, interleaved, percentile, ratio
from tests.support import events, rollouts
from tests.support.long_queue import count_holding, fill_queue

ROUNDS = 400
TRANSCRIPT_MEGABYTES = 200
QUEUED_EVENTS = 15_000


def hook_beside(name, sensor, disturb):
    """`disturb` runs before each round, and starts the slow work again."""
    home = sensor.home

    def hook():
        sensor.run_hook(events.call())

    hook()
    actions = {"disturb": disturb, "hook": hook, "bare": lambda: command(BARE_START, home.env)}
    times = interleaved(actions, ROUNDS)
    slowest = percentile(times["hook"], 0.99)
    yield ratio(f"Hook's p99 while {name}", slowest, statistics.median(times["bare"]), 3)
    yield ratio("The same", slowest, percentile(times["bare"], 0.99), against="bare start's p99")


def large_client_file():
    with installed() as sensor:
        file = sensor.home.path / ".claude.json"
        history = [{"display": "fix the thing please " * 8, "pastedContents": {}}] * 100
        projects = {f"/projects/{number}": {"history": history} for number in range(1900)}
        file.write_text(
            json.dumps({"projects": projects, **json.loads(file.read_text())}, indent=2)
        )
        name = f"a `.claude.json` of {file.stat().st_size / 1e6:.0f} MB keeps changing"
        sensor.start()
        yield from hook_beside(name, sensor, lambda: os.utime(file, (time.time(),) * 2))


def long_transcript():
    with installed() as sensor:
        turn = "".join(rollouts.FILLER * 10 + rollouts.line() for _ in range(TRANSCRIPT_MEGABYTES))
        original, rounds = sensor.home.write("turn.jsonl", turn), iter(range(ROUNDS))

        def end_a_turn():
            # A reading takes about twenty rounds.
            if (number := next(rounds)) % 20 == 0:
                transcript = original.with_name(f"rollout-{number}.jsonl")
                os.link(original, transcript)
                sensor.begin(rollouts.event("Stop", transcript, session_id=str(number))).close()

        sensor.start()
        name = f"transcripts of {TRANSCRIPT_MEGABYTES} MB are read"
        yield from hook_beside(name, sensor, end_a_turn)


def long_queue():
    with installed() as sensor:
        sensor.kb.respond = lambda _: 503
        fill_queue(sensor, QUEUED_EVENTS, "Bluebird")
        sensor.configure({"redact.words": ["Bluebird"]})
        sensor.start()
        name = f"each of {QUEUED_EVENTS:,} queued events is rewritten"
        figures = list(hook_beside(name, sensor, lambda: None))
        left = count_holding(sensor, "Bluebird")
        assert 0 < left < QUEUED_EVENTS, "the revision did not run beside all of the hooks"
        yield from figures


def run():
    yield from large_client_file()
    yield from long_transcript()
    yield from long_queue()
