import json
import re
import signal
import sqlite3
import subprocess
import time
from contextlib import closing

import pytest

from forecalld.clients.transcripts.model import time_of
from forecalld.storage import known_calls
from forecalld.storage.database import Database
from tests.released import release
from tests.support import events, rollouts, transcripts
from tests.support.transcripts import DAY, Conversation
from tests.support.waiting import wait_until

CALLS = {"claude-code": 12, "codex": 12, "gemini": 11}


def seen(home):
    return home.json("status")["calls"]["seen"]


def change_database(home, sql):
    home.run("daemon", "stop")
    with closing(sqlite3.connect(home.state / "forecall.db")) as db, db:
        db.execute(sql)


def hook_events(home, sample):
    """With the paths of this home, since Codex's failures are read from its transcript."""
    for event in transcripts.lines_of(sample, "hook-events.jsonl"):
        path = event["transcript_path"].replace("/home/dev", str(home.path))
        yield event | {"transcript_path": path}


def move_to(home, at):
    """Dates the transcripts as if they had begun at that time."""
    files = list(home.path.rglob("*.jsonl"))
    pattern = re.compile(r"\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d\.\d+Z")
    first = min(time_of(one) for file in files for one in pattern.findall(file.read_text()))

    def moved(found):
        return transcripts.stamp(time_of(found[0]) - first + at)

    for file in files:
        file.write_text(pattern.sub(moved, file.read_text()))


def test_the_next_agent_is_told_what_the_history_taught(home, local_sensor):
    talks = [Conversation(days_ago).recover() for days_ago in (30, 20)]
    for talk in talks:
        talk.call("Bash", result="another private text")
        talk.answer(talk.use("Read", {"file": "mcp__notes"}), "a private file")
        talk.save(home)
    said = home.run("history", "import").stdout
    assert "Imported 6 MCP calls from 2 transcripts, of which 2 failed." in said
    (failure,) = home.json("failures")
    assert failure["first_at"] == pytest.approx(time.time() - 30 * DAY, abs=60)
    assert "`since`" in events.hint_in(local_sensor.hook(events.load("mcp__shop__list_orders")))
    assert local_sensor.files_holding("private") == []


@pytest.mark.slow
def test_nothing_imported_is_queued_or_offered(home, sensor, kb):
    Conversation().recover().save(home)
    assert home.json("history", "import")["calls"] == 2
    home.run("flush")
    status = sensor.status()
    assert (status["queue"]["waiting"], status["queue"]["sent"], status["dropped"]) == (0, 0, {})
    with closing(Database(home.state / "forecall.db", read_only=True)) as db:
        assert db.query("SELECT * FROM kb_outgoing") == []


@pytest.mark.slow
def test_a_second_import_reads_only_what_is_new(home):
    talk = Conversation().recover()
    late = talk.use("mcp__shop__slow", {})
    unanswered = len(talk.lines[-1])
    file = talk.save(home)
    assert home.json("history", "import")["calls"] == 2
    size = file.stat().st_size
    talk.answer(late, "done")
    talk.save(home)
    again = home.json("history", "import")
    assert (again["calls"], again["bytes_read"]) == (1, file.stat().st_size - size + unanswered)
    assert home.json("history", "import")["bytes_read"] == 0
    home.write(".claude/projects/-shop/fork.jsonl", file.read_text().replace(talk.id, "fork"))
    assert home.json("history", "import")["known"] == seen(home) == 3


@pytest.mark.slow
def test_calls_made_during_any_pause_are_left_out(home):
    talk = Conversation().recover()
    for _ in range(2):
        home.run("pause")
        # A call takes two steps of a second each, and its time is that of the second.
        talk.at = time.time() - 2
        talk.call("get")
        home.run("resume")
    talk.save(home)
    imported = home.json("history", "import")
    assert (imported["calls"], imported["ignored"]) == (2, 2)


@pytest.mark.slow
def test_a_narrowed_import_leaves_the_rest_for_later(home):
    talk = Conversation(days_ago=30).recover()
    talk.at += 29 * DAY
    talk.recover().save(home)
    assert home.json("history", "import", "--since", "7d")["calls"] == 2
    assert home.json("history", "import")["calls"] == 2


@pytest.mark.slow
@pytest.mark.parametrize("sample", CALLS)
def test_calls_that_a_hook_recorded_long_ago_count_once(home, local_sensor, sample):
    transcripts.install(home, sample)
    move_to(home, time.time() - 200)
    local_sensor.start()
    for event in list(hook_events(home, sample))[:-4]:
        local_sensor.send(event)
    hooked = seen(home)
    assert 0 < hooked < CALLS[sample]
    change_database(home, "DELETE FROM event_ids")
    assert home.json("history", "import")["known"] == hooked
    assert seen(home) == CALLS[sample]


@pytest.mark.slow
def test_a_hook_does_not_count_what_an_import_has(home, local_sensor):
    file = home.write(".codex/sessions/rollout-1.jsonl", rollouts.line())
    assert home.json("history", "import")["calls"] == 1
    local_sensor.hook(rollouts.event("Stop", file))
    assert seen(home) == 1


@pytest.mark.slow
@pytest.mark.parametrize("ids_are_gone", [False, True])
@pytest.mark.parametrize("sample", CALLS)
def test_calls_that_the_release_recorded_count_once(home, tmp_path, sample, ids_are_gone):
    if not release.is_in_history():
        pytest.skip(f"needs commit {release.COMMIT}")
    source = release.unpack(tmp_path / "released", "forecalld", "hook", "redaction")
    old = {"PYTHONPATH": str(source)}
    transcripts.install(home, sample)
    move_to(home, time.time() - 200)
    home.write(".local/state/forecall/config.toml", "version = 1\n[sensor]\nenabled = true\n")
    home.run("daemon", "start", env=old)
    for event in hook_events(home, sample):
        home.run("hook", "--sensor", stdin=json.dumps(event), env=old)
    recorded = home.json("failures", env=old)
    assert recorded
    home.run("daemon", "stop", env=old)
    with closing(sqlite3.connect(home.state / "forecall.db")) as db, db:
        assert db.execute("PRAGMA user_version").fetchone() == (1,)
        db.execute("DELETE FROM event_ids WHERE ?", (ids_are_gone,))
    unhooked = Conversation(days_ago=0.01)
    unhooked.call("list_orders", error="No such status: opne", server="faulty")
    unhooked.save(home)
    home.run("history", "import")
    assert seen(home) == CALLS[sample] + 1
    counts = {failure["id"]: failure["count"] for failure in home.json("failures")}
    assert [counts.pop(one["id"]) for one in recorded] == [one["count"] for one in recorded]
    assert list(counts.values()) == [1]


@pytest.mark.slow
def test_calls_whose_marks_were_given_up_for_room_are_not_taken_again(home):
    talk = Conversation().recover().recover()
    file = talk.save(home)
    home.run("history", "import")
    home.run("daemon", "stop")
    with closing(Database(home.state / "forecall.db")) as db:
        known_calls.keep_within(db, 3 * known_calls.ROW_BYTES)
    file.rename(file.with_name("moved.jsonl"))
    again = home.json("history", "import")
    assert (again["calls"], again["too_old"], again["known"]) == (0, 2, 2)


@pytest.mark.slow
@pytest.mark.parametrize("ending", ["interrupt", "killed command", "killed daemon"])
def test_an_import_that_is_stopped_keeps_its_work_and_can_go_on(home, ending):
    talk = Conversation()
    for number in range(1500):
        talk.call("get", {"n": number}, error="No such thing " * 50 if number % 3 else None)
    talk.save(home)
    home.run("daemon", "start")
    words = [home.bin / "forecall", "history", "import"]
    with subprocess.Popen(words, env=home.env, stderr=subprocess.PIPE, text=True) as job:
        done = wait_until(lambda: seen(home), what="the first batch")
        if ending == "killed daemon":
            home.kill_daemon()
        else:
            job.send_signal(signal.SIGINT if ending == "interrupt" else signal.SIGKILL)
        complaint = job.communicate()[1]
    assert "Traceback" not in complaint
    if ending == "interrupt":
        assert (job.returncode, f"kept {seen(home):,} calls" in complaint) == (130, True)
    assert done <= seen(home)
    home.run("history", "import")
    assert home.json("status")["calls"] == {"seen": 1500, "failed": 1000}


@pytest.mark.slow
def test_what_was_ignored_is_imported_once_it_no_longer_is(home):
    talk = Conversation().recover()
    talk.call("read", server="mail")
    talk.save(home)
    for ignored, new_calls in (('"mail"', 2), ('"mail"', 0), ("", 1), ("", 0)):
        home.write(".local/state/forecall/config.toml", f"[ignore]\nservers = [{ignored}]\n")
        assert home.json("history", "import")["calls"] == new_calls
    assert seen(home) == 3


@pytest.mark.slow
def test_an_import_says_so_if_no_agent_will_hear_of_it(home):
    Conversation().recover().save(home)
    assert "forecall setup --recommended" in home.run("history", "import").stderr
    home.run("setup", "--local", "--no-hook")
    assert "hints are off" in home.run("history", "import").stderr
    home.run("setup", "--hook")
    assert home.run("history", "import").stderr == ""
    home.run("pause", "--all")
    assert "advice is paused" in home.run("history", "import").stderr
