"""The agent is never harmed: the hook exits 0, prints only an answer, and does not linger."""

import json
import os
import shutil
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest

from hook import deliver, frame
from tests.support import events
from tests.support.outside import ROOT
from tests.support.sensor import Sensor
from tests.support.waiting import wait_until

linux_only = pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")


def start_hook(home, **options):
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    return subprocess.Popen(events.hook_command(home), env=home.env, **pipes, **options)


def daemons_of(home):
    found = []
    for process in Path("/proc").glob("[0-9]*"):
        try:
            command = (process / "cmdline").read_bytes()
        except OSError:
            continue
        if b"daemon.boot" in command and os.fsencode(home.state) in command:
            found.append(int(process.name))
    return found


def test_warm_hook_loads_nothing_but_its_socket_module(local_sensor):
    local_sensor.start()
    program = (
        "import sys, posix; before = set(sys.modules); sys.path.append(sys.argv[1]); import hook; "
        "hook.HURRIED_SECONDS = 30; "
        "posix._exit = lambda _: print(sorted(set(sys.modules) - before)); "
        "hook.main(sys.argv[2], ['--sensor'])"
    )
    command = [sys.executable, "-I", "-S", "-c", program, ROOT, local_sensor.home.state]
    done = subprocess.run(command, input=events.as_bytes(events.call()), capture_output=True)
    assert done.stdout.decode().strip() == "['_socket', 'hook', 'hook.frame']"
    assert local_sensor.status()["calls"]["seen"] == 1


@linux_only
def test_twenty_hooks_from_cold_share_one_daemon_and_lose_nothing(sensor, kb):
    secret = "hunter" + "2-Zq81xLm"
    hooks = [start_hook(sensor.home) for _ in range(20)]
    for number, hook in enumerate(hooks):
        event = events.call(tool=f"tool{number}", error=f"refused: password={secret}")
        hook.stdin.write(events.as_bytes(event))
        hook.stdin.close()
    for hook in hooks:
        with hook:
            assert hook.wait() == 0
    assert sorted(body["tool"] for body in kb.wait_for(20)) == sorted(f"tool{n}" for n in range(20))
    assert daemons_of(sensor.home) == [sensor.status()["daemon"]["pid"]]
    assert sensor.status()["calls"] == {"seen": 20, "failed": 20}
    assert sensor.files_holding(secret) == []


@linux_only
def test_daemon_keeps_no_pipe_secret_or_folder_of_the_hook(local_sensor):
    home = local_sensor.home
    # `cat` ends only once every copy of the pipe is closed, descriptor 3 included.
    done = subprocess.run(
        ["/bin/sh", "-c", '"$0" --sensor 3>&1 7>&1 2>&1 | cat', home.state / "forecall-hook"],
        input=events.as_bytes(events.call()),
        env={**home.env, "ANTHROPIC_API_KEY": "the client's own"},
        cwd=home.path,
        capture_output=True,
        timeout=20,
    )
    pid = local_sensor.status_when(lambda now: now["calls"]["seen"] == 1)["daemon"]["pid"]
    process = Path(f"/proc/{pid}")
    assert done.stdout == b""
    assert b"ANTHROPIC" not in (process / "environ").read_bytes()
    assert os.readlink(process / "cwd") == "/"
    assert os.getsid(pid) != os.getsid(0)
    limits = (process / "limits").read_text().splitlines()
    assert next(line for line in limits if "core file" in line).split()[4:6] == ["0", "0"]


@pytest.mark.parametrize("sent", [b"", events.as_bytes(events.call())], ids=["nothing", "event"])
def test_hook_ends_though_stdin_stays_open(local_sensor, sent):
    local_sensor.start()
    with start_hook(local_sensor.home) as hook:
        hook.stdin.write(sent)
        hook.stdin.flush()
        assert hook.wait(timeout=20) == 0
    local_sensor.status_when(lambda now: now["calls"]["seen"] == bool(sent))


def test_hook_gives_up_on_a_stopped_daemon_once_and_later_recovers(local_sensor):
    local_sensor.start()
    state, pid = local_sensor.home.state, local_sensor.home.daemon_pid()
    os.kill(pid, signal.SIGSTOP)
    assert local_sensor.hook(events.call(error="first")) == ""
    marked = (state / frame.GAVE_UP).stat().st_mtime_ns
    assert local_sensor.hook(events.call(error="second")) == ""
    # Only a hook that waited out its whole deadline writes the mark.
    assert (state / frame.GAVE_UP).stat().st_mtime_ns == marked
    os.kill(pid, signal.SIGCONT)
    status = local_sensor.status_when(lambda now: now["calls"]["seen"] == 2)
    assert status["hookLastGaveUp"] == pytest.approx(marked / 1e9)
    wait_until(lambda: local_sensor.hook(events.call()) or not (state / frame.GAVE_UP).exists())
    assert local_sensor.status()["hookLastGaveUp"] == pytest.approx(marked / 1e9)


def test_hurried_hook_still_starts_a_missing_daemon(local_sensor):
    (local_sensor.home.state / frame.GAVE_UP).touch()
    local_sensor.hook(events.call())
    local_sensor.status_when(lambda now: now["daemon"]["running"])


def test_hook_replaces_a_killed_daemon_and_its_stale_socket(local_sensor):
    local_sensor.hook(events.call())
    local_sensor.home.kill_daemon()
    assert (local_sensor.home.state / frame.SOCKET).exists()
    local_sensor.hook(events.call())
    local_sensor.status_when(lambda now: now["calls"]["seen"] == 2)


def test_hook_is_silent_and_makes_nothing_once_the_state_is_deleted(local_sensor):
    shutil.rmtree(local_sensor.home.state)
    assert local_sensor.hook(events.call(error="boom")) == ""
    assert not local_sensor.home.state.exists()


def test_very_long_home_with_quotes_and_spaces_works(make_home):
    sensor = Sensor(make_home(f"o'neil é {'x' * 120}/{'y' * 120}"))
    sensor.hook(events.call())
    assert sensor.status_when(lambda now: now["calls"]["seen"] == 1)["daemon"]["running"]


def test_flags_choose_between_recording_and_the_hint(sensor):
    def hook(*flags, tool):
        event = json.dumps(events.call(tool=tool, error="boom"))
        return sensor.home.run("hook", *flags, stdin=event).stdout

    sensor.start()
    bare = events.hint_in(hook("--unknown-option", tool="first"))
    assert all(word in bare for word in ("kb_lookup", "shop", "first"))
    assert sensor.status()["calls"]["seen"] == 0
    assert hook("--sensor", tool="second") == ""
    assert "third" in events.hint_in(hook("--sensor", "--hint", tool="third"))
    assert sensor.status()["calls"]["seen"] == 2


def test_a_process_that_lives_on_gets_an_answer_or_none_and_no_error(sensor, monkeypatch):
    # `deliver` changes the working directory, which this puts back.
    monkeypatch.chdir(sensor.home.path)
    event = events.as_bytes(events.call(tool="list_orders", error="boom"))
    message = frame.header(frame.EVENT, frame.HINT, "", len(event)) + event
    answer = deliver(str(sensor.home.state), message, time.monotonic() + 30)
    assert "list_orders" in events.hint_in(answer.decode())
    os.kill(sensor.home.daemon_pid(), signal.SIGSTOP)
    for state in (sensor.home.state, sensor.home.path / "deleted"):
        assert deliver(str(state), message, time.monotonic() + 0.02) is None
