"""What `forecall wrap` adds to a server's start, to its calls and to the memory in use."""

import statistics
import subprocess
import tempfile
import time
from contextlib import closing
from pathlib import Path

from tests.bench.measure import Figure, bare_start, percentile, seconds
from tests.support.home import Home
from tests.support.sensor import Sensor
from tests.wrap.client import RIGHT, SERVER, WRONG, Client, entry, teach

STARTS = 60
CALLS = 1000
# An agent's calls do not follow each other at once, so the daemon is idle when one comes.
PAUSE_SECONDS = 0.01


def run():
    with tempfile.TemporaryDirectory() as folder, closing(Home(Path(folder))) as home:
        Sensor(home).start()
        teach(home)
        by_hand = [home.bin / "forecall", "wrap", "--name", "shop", "--", *SERVER]
        yield from _starts(home, {"entry from setup": entry(home), "`forecall wrap`": by_hand})
        with Client(home, SERVER) as bare, Client(home) as wrapped:
            yield from _calls(bare, wrapped)
            yield _memory("Memory after those calls, entry from setup", wrapped)
        with Client(home, by_hand) as wrapped:
            wrapped.descriptions()
            yield _memory("Memory, `forecall wrap`", wrapped)


def _starts(home, commands):
    """Until the answer to `initialize`, with a server that starts as quickly as Python can."""
    times = {name: [] for name in ("python", "bare", *commands)}
    for _ in range(STARTS):
        times["python"].append(seconds(bare_start))
        for name, command in {"bare": SERVER, **commands}.items():
            began = time.perf_counter()
            with Client(home, command):
                times[name].append(time.perf_counter() - began)
    python, bare = (statistics.median(times[name]) for name in ("python", "bare"))
    for name in commands:
        added = statistics.median(times[name]) - bare
        yield Figure(
            f"Added to a server's start, {name}",
            f"{added * 1000:.1f} ms, {added / python:.2f}x",
            f"bare start {python * 1000:.1f} ms, bare server {bare * 1000:.1f} ms",
            "under 3x",
            added < 3 * python,
        )


def _calls(bare, wrapped):
    def call(arguments):
        return ("tools/call", {"name": "search", "arguments": arguments})

    for name, request, rounds, pause, target in (
        ("a successful call of 2 KB", call(RIGHT | {"size": 2000}), CALLS, PAUSE_SECONDS, 1),
        ("the same, with no pause between calls", call(RIGHT | {"size": 2000}), CALLS, 0, 1),
        ("a successful call of 100 KB", call(RIGHT | {"size": 100_000}), 200, PAUSE_SECONDS, 1),
        ("a failed call, which waits for its hint", call(WRONG), 200, PAUSE_SECONDS, None),
    ):
        wrapped.call("search", WRONG)
        time.sleep(2)
        times = {bare: [], wrapped: []}
        for _ in range(rounds):
            for client, taken in times.items():
                time.sleep(pause)
                taken.append(seconds(lambda: client.ask(*request)))  # noqa: B023
        usual, slow = (
            (percentile(times[wrapped], share) - percentile(times[bare], share)) * 1000
            for share in (0.5, 0.99)
        )
        yield Figure(
            f"Added to {name}",
            f"{usual:.2f} ms; at p99, {slow:.2f} ms",
            f"bare server {statistics.median(times[bare]) * 1000:.2f} ms",
            f"under {target} ms" if target else "",
            usual < target if target else None,
        )


def _memory(name, client):
    """Of the relay and of the shell that waits to end its children."""
    relay = client.process.pid
    reaper = int(subprocess.check_output(["pgrep", "-P", str(relay), "-x", "sh"]))
    sizes = subprocess.check_output(["ps", "-o", "rss=", "-p", f"{relay},{reaper}"])
    megabytes = sum(map(int, sizes.split())) * 1024 / 1e6
    return Figure(name, f"{megabytes:.1f} MB", "", "under 20 MB", megabytes < 20)
