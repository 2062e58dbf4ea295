"""The user's control over what is recorded and sent."""

import json
import subprocess

import pytest

from tests.support import events
from tests.support.home import BIN

SUSPECT = json.dumps({"error": "quota exceeded", "draft": "Dear Ann, about the merger"}, indent=1)


def send_three_kinds(sensor):
    sensor.start()
    sensor.send(events.call(tool="ok", result="a private letter"))
    sensor.send(events.call(tool="failed", error="403 Forbidden"))
    sensor.send(events.call(tool="suspected", result=SUSPECT))


def texts(bodies):
    return {body["tool"]: body["error_text"] for body in bodies}


def test_each_send_level_governs_only_what_leaves(sensor, kb):
    sent = {}
    for level in ("results", "failures", "shapes"):
        sensor.configure({"sensor.send": level})
        send_three_kinds(sensor)
        sensor.home.run("flush")
        sent[level] = texts(kb.bodies[-3:])
    line = sent["failures"].pop("suspected")
    assert "quota exceeded" in line
    assert "merger" not in line
    assert sent == {
        "results": {"ok": "a private letter", "failed": "403 Forbidden", "suspected": SUSPECT},
        "failures": {"ok": "", "failed": "403 Forbidden"},
        "shapes": {"ok": "", "failed": "", "suspected": ""},
    }
    kept = {group["tool"]: group for group in sensor.home.json("failures")}
    assert (kept["failed"]["text"], kept["failed"]["count"]) == ("403 Forbidden", 3)
    assert sensor.files_holding("private letter") == []


def test_stricter_settings_reach_what_is_already_queued(sensor, kb):
    kb.stop()
    send_three_kinds(sensor)
    stricter = {"sensor.send": "failures", "ignore.tools": ["susp*"], "redact.words": ["Forbidden"]}
    sensor.configure(stricter)
    assert texts(sensor.queued()) == {"ok": "", "failed": "403 <SECRET>"}
    assert sensor.status()["dropped"] == {"withdrawn": 1}
    assert sensor.files_holding("private letter") == []


def test_ignored_servers_tools_and_folders_leave_no_trace(sensor, tmp_path):
    (tmp_path / "client").mkdir()
    (tmp_path / "link").symlink_to(tmp_path / "client")
    sensor.add_server("post", {"command": "npx", "args": ["-y", "mail-server@2"]})
    sensor.configure(
        {
            "ignore.servers": ["vault", "mail-server"],
            "ignore.tools": ["read_*", "shop/refund"],
            "ignore.projects": [str(tmp_path / "link"), "~/secret/"],
        }
    )
    ignored = [
        events.call("vault", error="no"),
        events.call("post", error="no"),
        events.call(tool="read_mail", error="no"),
        events.call(tool="refund", error="no"),
        events.call(error="no", cwd=str(tmp_path / "client" / "sub")),
        events.call(error="no", cwd=str(sensor.home.path / "secret")),
    ]
    sensor.start()
    assert [sensor.send(event, "sh") for event in ignored] == [b""] * len(ignored)
    sensor.send(events.call("bank", "refund", cwd=str(tmp_path / "client2")))
    assert sensor.status()["calls"] == {"seen": 1, "failed": 0}


def test_own_words_and_patterns_are_redacted_everywhere(sensor, kb):
    sensor.configure({"redact.words": ["Bluebird"], "redact.patterns": [r"TICKET-\d+"]})
    sensor.hook(
        events.call("bluebird", arguments={"Bluebird": 1}, error="Bluebird: TICKET-77 shut")
    )
    sensor.home.run("flush")
    assert kb.bodies[0]["error_text"] == "<SECRET>: <SECRET> shut"
    assert b"luebird" not in kb.accepted[0].raw
    assert sensor.files_holding("luebird") == ["config.toml"]


def test_pause_stops_recording_and_sending_until_resume(sensor, kb):
    kb.stop()
    sensor.hook(events.call(tool="before"))
    sensor.home.run("pause")
    kb.start()
    sensor.hook(events.call(tool="during"))
    assert "paused" in sensor.home.run("flush", status=1).stderr
    assert "paused until `forecall resume`" in sensor.home.run("status").stdout
    assert kb.requests == []
    sensor.home.run("resume")
    sensor.hook(events.call(tool="after"))
    sensor.home.run("flush")
    assert sorted(texts(kb.bodies)) == ["after", "before"]


def test_timed_pause_ends_by_itself(sensor):
    sensor.home.run("pause", "1h30m")
    assert sensor.status()["sensor"]["state"] == "paused"
    sensor.home.run("pause", "0.1s")
    sensor.status_when(lambda now: now["sensor"]["state"] == "on")
    assert "not a duration" in sensor.home.run("pause", "soon", status=2).stderr


def test_broken_config_stops_recording_and_sending_and_says_so(sensor, kb):
    kb.stop()
    sensor.hook(events.call(tool="before"))
    file = sensor.home.state / "config.toml"
    good = file.read_text()
    file.write_text(good + '\n[ignore]\nservers = "vault"\n')
    kb.start()
    sensor.hook(events.call(tool="during"))
    line = f"line {len(good.splitlines()) + 3}"
    assert line in sensor.home.run("flush", status=1).stderr
    assert line in sensor.home.run("status").stdout
    assert (kb.requests, sensor.status()["dropped"]) == ([], {"bad_config": 1})
    file.write_text(good)
    sensor.home.run("flush")
    assert list(texts(kb.bodies)) == ["before"]


def test_log_shows_the_exact_bodies_queued_and_the_last_hundred_sent(sensor, kb):
    sensor.start()
    for number in range(105):
        sensor.send(events.call(result=f"é {number}"))
    sensor.home.run("flush")
    kb.respond = lambda _: 503
    sensor.send(events.call(result="\x1b[2Jheld\x9b"))
    *sent, queued = sensor.home.run("log").stdout.splitlines()
    assert len(sent) == 100
    assert set(sent) < {f"sent   {request.raw.decode()}" for request in kb.accepted}
    assert queued.startswith("queued {")
    assert queued.isprintable()


def test_log_follows(sensor):
    command = [BIN / "forecall", "log", "--follow"]
    with subprocess.Popen(command, env=sensor.home.env, stdout=subprocess.PIPE, text=True) as log:
        try:
            for tool in ("first", "second"):
                sensor.hook(events.call(tool=tool))
                sensor.home.run("flush")
                line = next(line for line in log.stdout if line.startswith("sent"))
                assert json.loads(line.removeprefix("sent"))["tool"] == tool
        finally:
            log.terminate()


@pytest.mark.parametrize("command", ["status", "--help", "hook"])
def test_quick_commands_load_nothing_heavy(sensor, command):
    sensor.start()
    loaded = sensor.home.run(command, env={"PYTHONPROFILEIMPORTTIME": "1"}).stderr
    names = {line.rpartition("|")[2].strip() for line in loaded.splitlines()}
    assert "forecalld.cli.main" in names
    assert not names & {"httpx", "pydantic", "rich", "tomlkit", "mcp", "watchdog"}
