"""One daemon, which leaves when it should and survives damage to its files."""

import os
import shutil
import signal
import socket
import sqlite3
import subprocess
import sys
from contextlib import closing

import pytest

from forecalld.posix import at_socket
from hook import frame
from tests.support import events
from tests.support.home import BIN
from tests.support.outside import ROOT
from tests.support.waiting import wait_until


def installed_copy(folder):
    """Our packages as another installation; gives the command line of its `forecall`."""
    for package in ("forecalld", "hook", "redaction"):
        shutil.copytree(ROOT / package, folder / package)
    program = "import sys; sys.path.insert(0, sys.argv.pop(1)); import forecalld.__main__"
    return [sys.executable, "-c", program, folder]


def test_start_stop_and_restart(home):
    assert home.json("status")["daemon"] == {"running": False, "pid": None}
    assert not home.state.exists()
    home.run("daemon", "start")
    first = home.json("status")["daemon"]["pid"]
    assert str(first) in home.run("daemon", "start").stdout
    home.run("daemon", "restart")
    assert home.daemon_pid() not in (first, None)
    home.run("daemon", "stop")
    assert home.daemon_pid() is None
    assert not (home.state / frame.SOCKET).exists()
    assert "not running" in home.run("daemon", "stop").stdout


def test_forecall_home_moves_all_state(home, tmp_path):
    home.state = tmp_path / "moved"
    home.run("daemon", "start", env={"FORECALL_HOME": str(home.state)})
    assert (home.state / "forecall.db").exists()
    assert list(home.path.iterdir()) == []


def test_forecalld_runs_in_the_foreground_and_a_second_one_yields(home):
    with subprocess.Popen([BIN / "forecalld"], env=home.env) as daemon:
        try:
            wait_until(lambda: home.json("status")["daemon"]["pid"] == daemon.pid)
            assert "already running" in home.run("daemon", "run").stderr
        finally:
            daemon.terminate()
        assert daemon.wait() == 0


def test_leaving_daemon_answers_its_backlog_and_spares_its_successors_socket(local_sensor):
    local_sensor.start()
    home, payload = local_sensor.home, events.as_bytes(events.call())
    old = home.daemon_pid()
    with socket.socket(socket.AF_UNIX) as slow:
        at_socket(str(home.state), slow.connect)
        slow.sendall(frame.header(frame.EVENT, "s", "1", len(payload)))
        os.kill(old, signal.SIGTERM)
        wait_until(lambda: not (home.state / frame.SOCKET).exists())
        slow.sendall(payload)
        assert slow.recv(10) == frame.pack_answer(b"")
    local_sensor.hook(events.call())
    status = local_sensor.status_when(lambda now: now["calls"]["seen"] == 2)
    assert status["daemon"]["pid"] not in (old, None)


def test_idle_daemon_leaves_unless_it_has_something_to_send(sensor, kb):
    kb.respond = lambda _: 503
    sensor.configure({"daemon.idle_minutes": 1e-6})
    sensor.hook(events.call())
    wait_until(lambda: len(kb.requests) >= 2)
    assert sensor.home.daemon_pid()
    kb.respond = lambda _: 202
    wait_until(lambda: sensor.home.daemon_pid() is None)
    assert len(kb.accepted) == 1


def test_daemon_leaves_when_its_folder_is_deleted(local_sensor):
    home = local_sensor.home
    with subprocess.Popen([BIN / "forecalld"], env=home.env) as old:
        try:
            wait_until(lambda: home.json("status")["daemon"]["running"])
            shutil.rmtree(home.state)
            home.run("daemon", "start")
            assert old.wait(timeout=20) == 0
        finally:
            old.kill()
    assert home.json("status")["daemon"]["running"]


def test_upgrade_under_a_running_daemon_hands_its_queue_to_the_new_one(sensor, kb, tmp_path):
    forecall = installed_copy(tmp_path / "site")
    kb.stop()
    subprocess.run([*forecall, "daemon", "start"], env=sensor.home.env, check=True)
    old = sensor.home.daemon_pid()
    sensor.send(events.call())
    (tmp_path / "site/forecalld/__init__.py").write_text('__version__ = "9.0.0"\n')
    wait_until(lambda: sensor.home.daemon_pid() not in (old, None))
    kb.start()
    kb.wait_for(1)
    assert kb.accepted[0].headers["user-agent"] == "forecall/9.0.0"


def test_command_replaces_the_daemon_of_another_installation(home, tmp_path):
    subprocess.run(
        [*installed_copy(tmp_path / "site"), "daemon", "start"], env=home.env, check=True
    )
    old = home.daemon_pid()
    home.run("flush")
    assert home.daemon_pid() not in (old, None)


def test_newer_database_is_refused_untouched(local_sensor):
    home, file = local_sensor.home, local_sensor.home.state / "forecall.db"
    with closing(sqlite3.connect(file)) as db:
        db.executescript("CREATE TABLE future (x); PRAGMA user_version = 99")
    before = file.read_bytes()
    assert "newer Forecall" in home.run("daemon", "start", status=2).stderr
    assert "newer Forecall" in home.run("status").stdout
    assert "newer Forecall" in home.run("failures", status=2).stderr
    assert file.read_bytes() == before


@pytest.mark.parametrize("spared_bytes", [0, 8192], ids=["header", "tables"])
def test_corrupt_database_is_set_aside_and_reported(local_sensor, spared_bytes):
    home, file = local_sensor.home, local_sensor.home.state / "forecall.db"
    local_sensor.hook(events.call())
    home.run("daemon", "stop")
    damaged = file.read_bytes()[:spared_bytes].ljust(file.stat().st_size, b"?")
    file.write_bytes(damaged)
    local_sensor.hook(events.call())
    local_sensor.status_when(lambda now: now["calls"]["seen"] == 1)
    assert [aside.read_bytes() for aside in home.state.glob("*.corrupt-*[!lm]")] == [damaged]
    assert "set aside" in home.run("status").stdout


def test_damage_met_while_running_loses_no_event(local_sensor):
    home, file = local_sensor.home, local_sensor.home.state / "forecall.db"
    local_sensor.hook(events.call())
    home.run("daemon", "stop")
    with closing(sqlite3.connect(file)) as db:
        [(page,)] = db.execute("SELECT rootpage FROM sqlite_master WHERE name = 'event_ids'")
    with file.open("r+b") as opened:
        opened.seek((page - 1) * 4096)
        opened.write(b"?" * 4096)
    local_sensor.hook(events.call(tool="after"))
    status = local_sensor.status_when(lambda now: (now["lastEvent"] or {}).get("tool") == "after")
    assert "set aside" in status["problems"][0]["message"]
