"""`forecall history` and its import, on 2 GB of transcripts of which one file has 1 GB."""

import json
import os
import random
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from tests.bench.measure import Figure, percentile, ratio, seconds
from tests.support import events, rollouts
from tests.support.home import Home
from tests.support.sensor import Sensor
from tests.support.transcripts import SINCE, Conversation

GIGABYTE = int(float(os.environ.get("FORECALL_BENCH_SCALE", "1")) * 1e9)
# One MCP call in this much of a transcript, and one call in twelve fails.
BYTES_A_CALL = 400_000
CLAUDE_FILES = 200
MAX_MEGABYTES = 150
READ_LINES = """import sys
for name in sys.argv[1:]:
    with open(name, encoding="utf-8") as file:
        for line in file:
            pass"""


def run():
    with tempfile.TemporaryDirectory() as folder:
        home = Home(Path(folder) / "home")
        try:
            yield from _figures(home, _write_history(home))
        finally:
            home.close()


def _figures(home, files):
    sensor = Sensor(home)
    sensor.start()
    read_lines = [sys.executable, "-c", READ_LINES, *files]
    baseline = statistics.median(seconds(lambda: subprocess.run(read_lines)) for _ in range(3))
    for name, words in (("History", ()), ("Import", ("import",)), ("Second import", ("import",))):
        taken, megabytes, printed = _measured(home, "history", *words, "--json")
        title = f"{name} of 2 GB, {printed['calls']:,} calls"
        yield ratio(title, taken, baseline, 4, against="reading the lines")
        target = f"under {MAX_MEGABYTES} MB"
        yield Figure(
            f"{name}, memory", f"{megabytes:.0f} MB", "", target, megabytes < MAX_MEGABYTES
        )
    yield from _hooks_meanwhile(home, sensor)


def _measured(home, *words):
    began = time.perf_counter()
    job = subprocess.Popen([home.bin / "forecall", *words], env=home.env, stdout=subprocess.PIPE)
    printed = json.loads(job.stdout.read())
    usage = os.wait4(job.pid, 0)[2]
    return time.perf_counter() - began, usage.ru_maxrss / 1000, printed


def _hooks_meanwhile(home, sensor):
    talk = Conversation()
    for _ in range(6000):
        talk.recover()
    talk.save(home)

    def hook():
        return seconds(lambda: sensor.hook(events.call()))

    quiet, busy = [hook() for _ in range(100)], []
    words = [home.bin / "forecall", "history", "import"]
    with subprocess.Popen(words, env=home.env, stdout=subprocess.DEVNULL) as job:
        while job.poll() is None:
            busy.append(hook())
    for name, share in (("median", 0.5), ("p99", 0.99)):
        during, without = percentile(busy, share), percentile(quiet, share)
        yield ratio(f"Hook during an import, {name}", during, without, against="without")


def _write_history(home):
    chance = random.Random(1)
    filler = _filler(chance)
    opening = {"type": "session_meta", "payload": {"id": "talk", "cwd": "/projects/shop"}}
    files = [home.write(".codex/sessions/rollout-1.jsonl", json.dumps(opening) + "\n")]
    with files[0].open("a") as file:
        calls = GIGABYTE // BYTES_A_CALL
        for number in range(calls):
            failed = number % 12 == 0
            text = SINCE if failed else _text(chance, 2000)
            file.write(filler + rollouts.line(text, failed=failed, ago=(calls - number) * 600))
    for number in range(CLAUDE_FILES):
        talk = Conversation(days_ago=1 + number / 10).load("list_orders").recover()
        for _ in range(GIGABYTE // CLAUDE_FILES // BYTES_A_CALL):
            talk.lines.append(filler)
            talk.call("get", {"id": chance.randrange(1000)}, result=_text(chance, 2000))
        files.append(talk.save(home))
    return files


def _filler(chance):
    """Other tools' calls and the client's own lines: many short ones, and a few long."""
    talk, size = Conversation(), 0
    while size < BYTES_A_CALL:
        result = _text(chance, chance.choice((100, 500, 2000, 2000, 20_000)))
        talk.answer(talk.use("Bash", {"command": "ls"}), result)
        talk.lines += [json.dumps({"type": "api-request", "id": _text(chance, 150)}) + "\n"] * 3
        size += sum(map(len, talk.lines[-5:]))
    return "".join(talk.lines)


def _text(chance, length):
    words = ("order", "the", "customer_id", "def", "return", '"name":', "tool", "call", "42\n")
    return " ".join(chance.choices(words, k=length // 6))
