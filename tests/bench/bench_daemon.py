"""The hook, the daemon's intake and memory, and the quick commands."""

import json
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager
from multiprocessing import get_context
from pathlib import Path

from forecalld.daemon.lifecycle import TICK_SECONDS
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
from tests.support.fake_kb import FakeKb
from tests.support.home import BIN, Home
from tests.support.sensor import Sensor
from tests.support.waiting import wait_until

CLIENTS = 16
# The rest go in batches, as to a team's server, which spares ten minutes.
SENT_SINGLY = 30_000
RESULT_LINE = (
    '{{"id": {0}, "title": "Checkout fails when the basket is empty", "state": "open", '
    '"author": "user{0}@example.com", "url": "https://shop.example.com/issues/{0}", '
    '"body": "Steps: open the basket, remove the last item and press pay. See the log."}}\n'
)


def ordinary_event(number):
    """A 2 KB result; one in ten is a failure."""
    text = "".join(RESULT_LINE.format(number + line) for line in range(9))[:2048]
    outcome = {"error": f"502 Bad Gateway\n{text}"} if number % 10 == 0 else {"result": text}
    talk = f"talk-{number // 200}"
    return events.call(
        tool=f"tool{number % 23}", arguments={"page": number}, session_id=talk, **outcome
    )


@contextmanager
def sending_sensor():
    kb = FakeKb()
    with tempfile.TemporaryDirectory() as folder:
        home = Home(Path(folder))
        try:
            yield Sensor(home, kb), kb
        finally:
            home.close()
            kb.close()


def command(words, env, stdin=b""):
    return subprocess.run(words, input=stdin, env=env, capture_output=True, check=True).stdout


def empty_npx(home):
    package = {"name": "empty", "version": "1.0.0", "bin": "index.js"}
    home.write("empty/package.json", json.dumps(package))
    home.write("empty/index.js", "#!/usr/bin/env node\n").chmod(0o755)
    return [shutil.which("npx"), "--offline", "-y", str(home.path / "empty")]


def warm_hook():
    with sending_sensor() as (sensor, _):
        home, talks = sensor.home, iter(range(10**9))
        sensor.start()

        def hook(words=None):
            event = events.call(error="400 Bad Request: `since`", session_id=f"talk{next(talks)}")
            assert command(words or events.hook_command(home), home.env, events.as_bytes(event))

        hook()
        launcher = [home.state / "forecall-hook", "--sensor", "--hint"]
        actions = {"hook": hook, "bare": lambda: command(BARE_START, home.env)}
        times = interleaved(actions | {"launcher": lambda: hook(launcher)}, 500)
        bare = statistics.median(times["bare"])
        yield ratio(
            "Installed hook, warm, with a hint", statistics.median(times["hook"]), bare, 1.25
        )
        tails = (percentile(times[name], 0.99) for name in ("hook", "bare"))
        yield ratio("The same, p99", *tails, 2, against="bare start's p99")
        alone = statistics.median(times["launcher"])
        yield ratio("The same, without the client's shell", alone, bare)
        if node := shutil.which("node"):
            env = {**home.env, "PATH": os.environ["PATH"]}
            for name, words in {
                '`node -e ""`': [node, "-e", ""],
                "Empty `npx`": empty_npx(home),
            }.items():
                taken = [seconds(lambda words=words: command(words, env)) for _ in range(7)]
                yield ratio(name, statistics.median(taken), bare)


def cold_hook():
    with sending_sensor() as (sensor, _):
        taken = []
        for number in range(11):
            sensor.home.run("daemon", "stop")
            taken.append(seconds(lambda number=number: sensor.hook(ordinary_event(number * 10))))
        assert sensor.status()["calls"]["seen"] == len(taken)
        yield ratio("First hook with no daemon", statistics.median(taken), bare_start_seconds(), 25)


def flood(sensor, start, count):
    """Seconds that the daemon takes for that many events, from separate client processes."""

    def client(numbers, go):
        prepared = [events.as_bytes(ordinary_event(number)) for number in numbers]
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


def resting_megabytes(sensor, kb):
    wait_until(lambda: not sensor.status()["queue"]["waiting"], seconds=600)
    kb.requests.clear()
    kb.accepted.clear()
    # Rest is what is measured, and the daemon notices it at its next tick.
    time.sleep(TICK_SECONDS + 0.5)
    size = command(["ps", "-o", "rss=", "-p", str(sensor.home.daemon_pid())], None)
    return int(size) * 1024 / 1e6


def accept_all(request):
    items = request.body.get("observations", ())
    return 200, {}, {"results": [{"id": item["id"], "status": "accepted"} for item in items]}


def intake_and_memory():
    with sending_sensor() as (sensor, kb):
        sensor.start()
        rates, sizes = [], []
        for start in range(0, 200_000, 10_000):
            if start == SENT_SINGLY:
                kb.features, kb.respond = "batch", accept_all
            rates.append(10_000 / flood(sensor, start, 10_000))
            sizes.append(resting_megabytes(sensor, kb))
        assert sensor.status()["queue"]["sent"] == 200_000
        baseline, singly = f"bare start {bare_start_seconds() * 1000:.1f} ms", SENT_SINGLY // 10_000
        for how, rounds in {"one by one": rates[:singly], "in batches": rates[singly:]}.items():
            name = f"Intake of 2 KB events from {CLIENTS} clients, redacted and sent {how}"
            rate = statistics.median(rounds)
            yield Figure(name, f"{rate:,.0f} a second", baseline, "at least 1,000", rate >= 1000)
        yield Figure(
            "Daemon's memory at rest after 200,000 events",
            f"{sizes[-1]:.1f} MB",
            f"{sizes[1]:.1f} MB after 20,000, {sizes[9]:.1f} after 100,000",
            "at most 60 MB, and flat",
            sizes[-1] <= 60 and sizes[-1] <= sizes[9] * 1.05,
        )


def quick_commands():
    with sending_sensor() as (sensor, _):
        sensor.hook(ordinary_event(0))
        lines = {name: [BIN / "forecall", name] for name in ("status", "--help")} | {"": BARE_START}
        runs = {name: lambda w=words: command(w, sensor.home.env) for name, words in lines.items()}
        times = {name: statistics.median(taken) for name, taken in interleaved(runs, 40).items()}
        for name in ("status", "--help"):
            yield ratio(f"`forecall {name}`", times[name], times[""], 8)


def run():
    for part in (warm_hook, cold_hook, quick_commands, intake_and_memory):
        yield from part()
