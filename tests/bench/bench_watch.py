"""How soon the daemon has linted a save, and what 100 watched files cost while idle."""

import statistics
import tempfile
import time
from contextlib import closing
from pathlib import Path

from forecalld.storage.database import Database
from forecalld.watch.store import read_watches
from tests.bench.measure import Figure, duration
from tests.bench.tool_lists import tool_list
from tests.support.home import Home

SAVES = 15
FILES = 100
SETTLE_SECONDS = 7
IDLE_SECONDS = 30


def run():
    with tempfile.TemporaryDirectory() as folder, closing(Home(Path(folder))) as home:
        for count in (14, 200):
            yield duration(f"A save of {count} tools, re-linted", _relint_seconds(home, count), 300)
        if Path("/proc/self/schedstat").exists():
            yield from _idle(home)


def _relint_seconds(home, count):
    """The median, from the start of the write until the new score is in the database."""
    versions = [tool_list(count - number, seed=number) for number in (0, 1)]
    file = home.write("tools.json", versions[0])
    home.run("watch", "add", file)
    times = []
    with closing(Database(home.state / "forecall.db", read_only=True)) as db:
        for number in range(1, SAVES + 1):
            time.sleep(0.1)
            began = time.perf_counter()
            file.write_text(versions[number % 2])
            while read_watches(db)[0]["toolCount"] != count - number % 2:
                assert time.perf_counter() - began < 20, "the save went unnoticed"
                time.sleep(0.004)
            times.append(time.perf_counter() - began)
    home.run("watch", "remove", file)
    return statistics.median(times)


def _idle(home):
    content = tool_list(14)
    home.run("watch", "add", *(home.write(f"p{n}/tools.json", content) for n in range(FILES)))
    process = Path("/proc", str(home.daemon_pid()))
    time.sleep(SETTLE_SECONDS)
    before = _cpu_seconds(process)
    time.sleep(IDLE_SECONDS)
    percent = 100 * (_cpu_seconds(process) - before) / IDLE_SECONDS
    name = f"Idle daemon, {FILES} watched files in {FILES} folders"
    yield Figure(
        name, f"{percent:.3f}% of a core", f"over {IDLE_SECONDS} s", "under 0.1%", percent < 0.1
    )
    megabytes = int((process / "status").read_text().partition("VmRSS:")[2].split()[0]) / 1024
    yield Figure("Its memory", f"{megabytes:.1f} MB", "resident", "at most 60 MB", megabytes <= 60)


def _cpu_seconds(process):
    """From the scheduler's nanoseconds: clock ticks are too coarse for so little."""
    return sum(int(file.read_text().split()[0]) for file in process.glob("task/*/schedstat")) / 1e9
