"""The local KB with 1,000,000 calls stored: a fifth failed, in 10,000 groups, over 30 days."""

import statistics
import subprocess
import tempfile
import time
import uuid
from contextlib import closing
from dataclasses import replace
from pathlib import Path

from forecalld.kb.store import usage
from forecalld.storage import counters
from forecalld.storage.database import Database
from tests.bench.kb_faults import error_text
from tests.bench.measure import BARE_START, Figure, duration, interleaved, ratio, seconds
from tests.support import events
from tests.support.home import Home
from tests.support.kb_machine import DATE, Machine
from tests.support.sensor import Sensor

CALLS, GROUPS, FAILURES_A_GROUP = 1_000_000, 10_000, 20
SPAN_SECONDS = 30 * 86_400


def names(number):
    return {"server": f"server{number % 20}", "tool": f"tool{number // 20 % 25}"}


def fill(db):
    """Every failure goes through the learner, and every other group gets a workaround."""
    machine = Machine(db)
    failures = [machine.observe(error=error_text(n), **names(n)) for n in range(GROUPS)]
    successes = [machine.observe(DATE, duration_ms=n % 900, **names(n)) for n in range(GROUPS)]
    calls, start = 0, time.time() - SPAN_SECONDS
    for turn in range(FAILURES_A_GROUP):
        with db.transaction():
            for number, (failure, success) in enumerate(zip(failures, successes, strict=True)):
                at = start + SPAN_SECONDS * calls / CALLS
                talk = f"{turn} {number}"
                when = {"at": at, "id": uuid.uuid4().hex, "conversation": talk, "agent": talk}
                machine.record(replace(failure, **when))
                # A call that began before the failure ended would be no recovery.
                success = replace(success, **when | {"at": at + 1})
                recovers = turn % 10 == 9 and number % 2 == 0
                if recovers:
                    machine.record(success)
                for _ in range(4 - recovers):
                    usage.count_call(db, success)
                calls += 5
    db.execute(
        """WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < ?)
        INSERT INTO event_ids SELECT randomblob(16), ? FROM n""",
        (counters.MAX_IDS * 4 // 5, int(time.time())),
    )
    db.scrub()
    return machine


def in_process(machine):
    def record_and_advise():
        machine.hint(error=error_text(0), **names(0))

    taken = statistics.median(seconds(record_and_advise) for _ in range(300))
    return duration("Mask, record and advise on a known failure", taken)


def hooks(sensor):
    def run(words, event):
        given = events.as_bytes(event | {"session_id": uuid.uuid4().hex})
        return subprocess.run(words, input=given, env=sensor.home.env, capture_output=True).stdout

    def hinted(event):
        assert b"since" in run(events.hook_command(sensor.home), event)

    def failure(number):
        return events.call(error=error_text(number), **names(number))

    # Of the kinds of failure, the first is one that a fix is told for.
    for number in range(0, 500, 10):
        hinted(failure(number))
    opening = events.captured("claude-code-session-start", cwd=failure(0)["cwd"])
    actions = {
        "bare": lambda: run(BARE_START, failure(0)),
        "a success": lambda: run(events.hook_command(sensor.home), events.call()),
        "a known failure": lambda: hinted(failure(0)),
        "a loaded tool": lambda: hinted(events.load("mcp__{server}__{tool}".format(**names(0)))),
        "a conversation's start": lambda: run(events.hook_command(sensor.home), opening),
    }
    medians = {name: statistics.median(t) for name, t in interleaved(actions, 101).items()}
    bare = medians.pop("bare")
    for name, taken in medians.items():
        yield ratio(f"Hook on {name}, 1,000,000 calls stored", taken, bare, at_most=1.5)


def commands(home):
    assert len(home.json("failures")) == GROUPS
    lines = ("failures", "failures --json", "failures --since 7d --text scope", "report")
    actions = {line: lambda line=line: home.run(*line.split()) for line in lines}
    for line, taken in interleaved(actions, 5).items():
        yield duration(f"`{line}`, 1,000,000 calls stored", statistics.median(taken), 1000)


def run():
    with tempfile.TemporaryDirectory() as folder, closing(Home(Path(folder))) as home:
        sensor = Sensor(home)
        sensor.start()
        home.run("daemon", "stop")
        with closing(Database(home.state / "forecall.db")) as db:
            machine = fill(db)
            megabytes = db.file.stat().st_size / 1e6
            yield Figure(
                "Database, 1,000,000 calls",
                f"{megabytes:.0f} MB",
                "",
                "under 200 MB",
                megabytes < 200,
            )
            yield in_process(machine)
        sensor.start()
        yield from hooks(sensor)
        yield from commands(home)
