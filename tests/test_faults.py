"""Real hooks, a daemon that is killed at random, and a KB that misbehaves: nothing is lost.

FORECALL_FAULT_SCALE=10 runs the long form, 10,000 events and 100 kills; FORECALL_FAULT_SEED
draws other moments and faults.
"""

import os
import random
import shutil
import signal
import subprocess
import threading
import time
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.support import events
from tests.support.fake_kb import CUT
from tests.support.home import BIN
from tests.support.waiting import wait_until

SCALE = int(os.environ.get("FORECALL_FAULT_SCALE", "1"))
SEED = int(os.environ.get("FORECALL_FAULT_SEED", "1"))
EVENTS, KILLS = 1000 * SCALE, 10 * SCALE
SECRET = "Zq81" + "xLmT4vB7nR2k"


def misbehaviour(seed):
    chance = random.Random(seed)

    def slow(_):
        time.sleep(0.2)
        return 202

    def drip(stream):
        for byte in b"HTTP/1.1 202 Accepted\r\nContent-":
            stream.write(bytes([byte]))
            time.sleep(0.01)

    faults = [500, 503, 408, (429, {"Retry-After": "0.2"}), CUT, drip, slow, 202]

    def respond(request):
        if request.body["tool"].endswith("00"):
            return 400
        [fault] = chance.choices(faults, weights=[2, 2, 1, 0.3, 2, 0.5, 0.5, 92])
        return slow(request) if fault is slow else fault

    return respond


def probe_event(number):
    """A failure whose hint, like any answer, shows that the daemon acknowledged it."""
    error = f"refused: token={SECRET}"
    return events.call(tool=f"tool{number}", error=error, session_id=f"talk{number % 50}")


@pytest.mark.slow
@pytest.mark.timeout(300 * SCALE)
def test_every_acknowledged_event_arrives_and_counts_once(sensor, kb):
    kb.respond = misbehaviour(SEED)
    chance = random.Random(SEED)
    kill_at = {number: chance.random() / 50 for number in chance.sample(range(EVENTS - 20), KILLS)}
    acknowledged, killing = set(), threading.Lock()

    def kill_soon(delay):
        with killing:
            wait_until(sensor.home.daemon_pid, what="a daemon to kill")
            time.sleep(delay)
            sensor.home.kill_daemon()

    def run(number):
        if sensor.hook(probe_event(number)):
            acknowledged.add(f"tool{number}")
        if number in kill_at:
            kill_soon(kill_at[number])

    with ThreadPoolExecutor(4) as hooks:
        list(hooks.map(run, range(EVENTS)))
    sensor.home.run("flush", "--timeout", 120 * SCALE, timeout=130 * SCALE)

    keys = defaultdict(set)
    for request in kb.requests:
        keys[request.body["tool"]].add(request.headers["idempotency-key"])
    arrived = {body["tool"] for body in kb.bodies}
    refused = {tool for tool in keys if tool.endswith("00")}
    status = sensor.status()
    print(f"{len(acknowledged)} acknowledged, {len(kb.accepted) - len(arrived)} repeats, {status}")
    assert len(acknowledged) >= EVENTS * 0.9
    assert acknowledged <= arrived | refused
    assert all(len(used) == 1 for used in keys.values())
    assert status["queue"] == {"waiting": 0, "sent": len(arrived)}
    assert status["dropped"] == {"rejected": len(refused)}
    assert status["calls"]["seen"] == len(arrived) + len(refused)
    assert sum(group["count"] for group in sensor.home.json("failures")) == status["calls"]["seen"]
    assert sensor.files_holding(SECRET) == []


@pytest.fixture
def small_disk(home):
    """The state folder on a disk of its own, which can be filled or made read-only."""
    home.state.mkdir(parents=True)
    mount = ["mount", "-t", "tmpfs", "-o", "size=4m,mode=700", "tmpfs", home.state]
    if not shutil.which("mount") or subprocess.run(mount, capture_output=True).returncode:
        pytest.skip("needs the right to mount a tmpfs")
    yield home.state
    home.kill_daemon()
    subprocess.run(["umount", "--lazy", home.state], check=True)


def diagnosis(home):
    return home.run("doctor", status=1).stdout


def fill(folder):
    with pytest.raises(OSError, match="No space"):
        (folder / "filler").write_bytes(bytes(5_000_000))


@pytest.mark.slow
def test_full_disk_drops_are_counted_and_recording_resumes(small_disk, local_sensor):
    home = local_sensor.home
    local_sensor.hook(events.call())
    fill(small_disk)
    for _ in range(50):
        assert local_sensor.send(events.call(error="boom")) == b""
    assert "is full" in diagnosis(home)
    (small_disk / "filler").unlink()
    local_sensor.hook(events.call())
    home.run("daemon", "restart")
    status = local_sensor.status()
    assert status["dropped"]["storage_error"] + status["calls"]["seen"] == 52
    assert status["problems"] == []


@pytest.mark.slow
def test_full_disk_with_no_daemon_leaves_the_hook_harmless(small_disk, local_sensor):
    fill(small_disk)
    assert local_sensor.hook(events.call(error="boom")) == ""
    assert "is full" in diagnosis(local_sensor.home)


@pytest.mark.slow
def test_read_only_folder_leaves_the_hook_harmless(small_disk, local_sensor):
    subprocess.run(["mount", "-o", "remount,ro", small_disk], check=True)
    assert local_sensor.hook(events.call(error="boom")) == ""
    assert "read-only" in diagnosis(local_sensor.home)


@pytest.mark.slow
def test_stopped_daemon_is_named_and_a_restart_replaces_it(local_sensor):
    home = local_sensor.home
    local_sensor.start()
    stopped = home.daemon_pid()
    os.kill(stopped, signal.SIGSTOP)
    assert f"(pid {stopped}) is stopped" in diagnosis(home)
    home.run("daemon", "restart")
    assert home.daemon_pid() not in (stopped, None)


def with_clock_moved(home, days):
    """Runs the daemon with `time.time` that far off."""
    program = (
        "import sys, time, posix; from hook import spawn; from forecalld.daemon import boot; "
        f"real = time.time; time.time = lambda: real() + {days} * 86400; "
        "posix.dup2(spawn.take_lock(sys.argv[1]), 3); boot.main(sys.argv[1])"
    )
    daemon = subprocess.Popen([BIN / "python", "-c", program, home.state], env=home.env)
    wait_until(lambda: home.json("status")["daemon"]["running"])
    return daemon


@pytest.mark.slow
def test_clock_jumps_lose_nothing_and_are_named(sensor, kb):
    kb.stop()
    sensor.hook(events.call(tool="before"))
    sensor.status_when(lambda now: now["lastDeliveryError"])
    sensor.home.run("daemon", "stop")
    kb.start()
    with with_clock_moved(sensor.home, days=400) as daemon:
        sensor.hook(events.call(tool="during"))
        kb.wait_for(2)
        daemon.terminate()
    assert "clock" in diagnosis(sensor.home)
    sensor.hook(events.call(tool="after"))
    sensor.home.run("flush")
    assert {body["tool"] for body in kb.bodies} == {"before", "during", "after"}
    assert sensor.status()["problems"] == []
