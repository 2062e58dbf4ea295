"""The local KB with 1,000,000 calls stored: a fifth failed, in 10,000 groups, over 30 days."""

import statistics
import subprocess
import sys
import time
import uuid
from contextlib import closing
from dataclasses import replace

from forecalld.config_schema import Config
from forecalld.kb.store import usage
from forecalld.pipeline import tidying
from forecalld.storage import counters
from forecalld.storage.database import Database
from tests.bench import traffic
from tests.bench.installed import hook_figures, installed
from tests.bench.kb_faults import error_text
from tests.bench.measure import Figure, duration, interleaved
from tests.support import events
from tests.support.kb_machine import DATE, Machine

CALLS, GROUPS, FAILURES_A_GROUP = 1_000_000, 10_000, 20
SPAN_SECONDS = 30 * 86_400
FILL_RELEASED = """import pathlib, sys
from tests.bench import bench_kb
bench_kb.fill(bench_kb.Database(pathlib.Path(sys.argv[1])))"""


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
    _add_accounts(db)
    db.scrub()


def _add_accounts(db):
    """What the recorder keeps of each call beside the KB."""
    numbers = "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < ?)"
    now = int(time.time())
    ids = f"{numbers} INSERT INTO event_ids SELECT randomblob(16), ? FROM n"
    db.execute(ids, (counters.MAX_IDS * 4 // 5, now))
    keys = f"{numbers} INSERT INTO known_calls SELECT random(), ? - i, 1 FROM n"
    db.execute(keys, (CALLS, now))
    db.execute("INSERT INTO project_days SELECT 'project', * FROM tool_days")


def fill_both(today, released):
    """The released version fills its own database with the same calls, by its own benchmark."""
    for version in (today, released):
        version.home.run("daemon", "stop")
    words = [sys.executable, "-c", FILL_RELEASED, released.home.state / "forecall.db"]
    source = released.home.env["PYTHONPATH"]
    with (
        subprocess.Popen(words, cwd=source, env=released.home.env) as filling,
        closing(Database(today.home.state / "forecall.db")) as db,
    ):
        fill(db)
        untidied = db.file.stat().st_size / 1e6
        # As the daemon does after every few thousand calls.
        tidying.tidy(db, Config(), time.time())
    assert filling.returncode == 0
    ours, theirs = ((v.home.state / "forecall.db").stat().st_size / 1e6 for v in (today, released))
    return Figure(
        "Database, 1,000,000 calls",
        f"{ours:.0f} MB ({untidied:.0f} if never tidied)",
        f"released {theirs:.0f} MB",
        "under 200 MB",
        ours < 200,
    )


def hooks(today, released):
    def in_new_conversation(event):
        return event | {"session_id": uuid.uuid4().hex}

    def success():
        return in_new_conversation(events.call(result=traffic.issues(0, 2000), **names(1)))

    def failure(number=0):
        text = f"{error_text(number)}\n{traffic.issues(0, 1024)}"[:1024]
        return in_new_conversation(events.call(error=text, **names(number)))

    def load():
        return events.load("mcp__{server}__{tool}".format(**names(0)))

    def start():
        return in_new_conversation(events.captured("claude-code-session-start", cwd=load()["cwd"]))

    today.start()
    released.start()
    # Of the kinds of failure, the first is one that a fix is told for.
    for event in [*map(failure, range(0, 500, 10)), load()]:
        assert b"since" in today.run_hook(event)
        released.run_hook(event)
    cases = {
        "a conversation's first success": success,
        "a known failure of 1 KB": failure,
        "a loaded tool": load,
        "a conversation's start": start,
    }
    at_that_size = {f"{name}, 1,000,000 calls stored": (make, 1.45) for name, make in cases.items()}
    yield from hook_figures(today, released, at_that_size, rounds=150)
    assert b"since" in today.run_hook(failure())


def commands(home):
    assert len(home.json("failures")) == GROUPS
    lines = ("failures", "failures --json", "failures --since 7d --text scope", "report")
    actions = {line: lambda line=line: home.run(*line.split()) for line in lines}
    for line, taken in interleaved(actions, 5).items():
        yield duration(f"`{line}`, 1,000,000 calls stored", statistics.median(taken), 1000)


def run():
    with installed(sending=False) as today, installed(released=True, sending=False) as released:
        yield fill_both(today, released)
        yield from hooks(today, released)
        yield from commands(today.home)
