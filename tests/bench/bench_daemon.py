"""The hook, the daemon's intake, and the quick commands."""

import json
import os
import shutil
import statistics
import subprocess
import sys
import time
from multiprocessing import get_context

from tests.bench import traffic
from tests.bench.installed import installed
from tests.bench.measure import (
    BARE_START,
    Figure,
    bare_start_seconds,
    interleaved,
    percentile,
    ratio,
    seconds,
)
from tests.support import events
from tests.support.home import BIN

CLIENTS = 16
INTAKE_ROUNDS, EVENTS_A_ROUND = 3, 5_000


def small_event(number):
    """A 2 KB result; one in ten is a failure."""
    text = traffic.issues(number, 2048)
    outcome = {"error": f"502 Bad Gateway\n{text}"} if number % 10 == 0 else {"result": text}
    talk = f"talk-{number // traffic.CALLS_A_CONVERSATION}"
    return events.call(
        tool=f"tool{number % 23}", arguments={"page": number}, session_id=talk, **outcome
    )


def command(words, env, stdin=b""):
    return subprocess.run(words, input=stdin, env=env, capture_output=True, check=True).stdout


def empty_npx(home):
    package = {"name": "empty", "version": "1.0.0", "bin": "index.js"}
    home.write("empty/package.json", json.dumps(package))
    home.write("empty/index.js", "#!/usr/bin/env node\n").chmod(0o755)
    return [shutil.which("npx"), "--offline", "-y", str(home.path / "empty")]


def warm_hook():
    with installed() as sensor:
        home, talks = sensor.home, iter(range(10**9))

        def hook():
            event = events.call(error="400 Bad Request: `since`", session_id=f"talk{next(talks)}")
            assert sensor.run_hook(event)

        times = interleaved({"hook": hook, "bare": lambda: sensor.run(BARE_START, b"")}, 500)
        bare = statistics.median(times["bare"])
        yield ratio("Installed hook, warm, with a hint", statistics.median(times["hook"]), bare)
        tails = (percentile(times[name], 0.99) for name in ("hook", "bare"))
        yield ratio("The same, p99", *tails, 2, against="bare start's p99")
        if node := shutil.which("node"):
            env = {**home.env, "PATH": os.environ["PATH"]}
            for name, words in {
                '`node -e ""`': [node, "-e", ""],
                "Empty `npx`": empty_npx(home),
            }.items():
                taken = [seconds(lambda words=words: command(words, env)) for _ in range(7)]
                yield ratio(name, statistics.median(taken), bare)


def cold_hook():
    with installed() as sensor:
        taken = []
        for number in range(11):
            sensor.home.run("daemon", "stop")
            taken.append(seconds(lambda number=number: sensor.run_hook(small_event(number * 10))))
        assert sensor.status()["calls"]["seen"] == len(taken)
        yield ratio("First hook with no daemon", statistics.median(taken), bare_start_seconds(), 25)


def flood(sensor, start, count):
    """Seconds that the daemon takes for that many events, from separate client processes."""

    def client(numbers, go):
        prepared = [events.as_bytes(small_event(number)) for number in numbers]
        go.wait()
        sys.exit(any(sensor.send(event, "sh") is None for event in prepared))

    forking = get_context("fork")
    go = forking.Barrier(CLIENTS + 1)
    shares = (range(start + first, start + count, CLIENTS) for first in range(CLIENTS))
    clients = [forking.Process(target=client, args=(share, go)) for share in shares]
    for one in clients:
        one.start()
    go.wait()
    began = time.perf_counter()
    for one in clients:
        one.join()
    assert not any(one.exitcode for one in clients)
    return time.perf_counter() - began


def intake():
    for how in ("one by one", "in batches"):
        with installed() as sensor:
            if how == "in batches":
                traffic.take_batches(sensor.kb)
            rates, total = [], INTAKE_ROUNDS * EVENTS_A_ROUND
            for start in range(0, total, EVENTS_A_ROUND):
                rates.append(EVENTS_A_ROUND / flood(sensor, start, EVENTS_A_ROUND))
                sensor.wait_until_sent()
            assert sensor.status()["queue"]["sent"] == total
        name = f"Intake of 2 KB events from {CLIENTS} clients, redacted and sent {how}"
        rate, baseline = (
            statistics.median(rates),
            f"bare start {bare_start_seconds() * 1000:.1f} ms",
        )
        yield Figure(name, f"{rate:,.0f} a second", baseline, "at least 1,000", rate >= 1000)


def quick_commands():
    with installed() as sensor:
        sensor.run_hook(small_event(0))
        lines = {name: [BIN / "forecall", name] for name in ("status", "--help")} | {"": BARE_START}
        runs = {name: lambda w=words: command(w, sensor.home.env) for name, words in lines.items()}
        times = {name: statistics.median(taken) for name, taken in interleaved(runs, 40).items()}
        for name in ("status", "--help"):
            yield ratio(f"`forecall {name}`", times[name], times[""], 8)


def run():
    for part in (warm_hook, cold_hook, quick_commands, intake):
        yield from part()
