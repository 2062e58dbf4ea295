"""Whatever a server and its client do, they cannot tell that `wrap` is between them."""

import os
import shutil
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest

from tests.support.outside import ROOT
from tests.support.waiting import wait_until
from tests.wrap.client import REFUSAL, RIGHT, SERVER, WRONG, Client, entry, run, teach

slow = pytest.mark.slow
ODD_LINES = [
    b'{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"a"}}\r\n',
    b'{ "id" : 1, "method": "roots/list", "n": 1.50, "big": 1e999, "s": "\\u00e9\xc3\xa9"}\n',
    b'{"method":"notifications/progress","params":null}\n\n',
    b'{"id":[],"method":{},"params":[]}\n[{"id":2,"method":"tools/list"},3]\n',
    b"\xff\xfe not JSON \x00\n" + b"[" * 100_000 + b"\n" + b"9" * 10_000 + b"\n",
    b'{"id":2,"result":{"tools":[1,{"name":7}]}}\n{"id":1,"result":{"isError":true,"content":0}}\n',
    b"a last line with no newline",
]


def is_alive(pid):
    state = subprocess.run(["ps", "-o", "stat=", "-p", str(pid)], capture_output=True).stdout
    return state.strip()[:1] not in (b"", b"Z")


def status_of(process):
    """A process that does not end is killed, or the test would wait for it for ever."""
    try:
        return process.wait(20)
    finally:
        process.kill()


def test_every_byte_and_the_exit_status_pass_and_wrap_alone_leaves_no_trace(home):
    given = b"".join(ODD_LINES)
    script = r"cat; printf 'log \377' >&2; exit 7"
    done = run(home, ["forecall", "wrap", "--name", "shop", "--", "sh", "-c", script], given)
    assert (done.returncode, done.stdout, done.stderr) == (7, given, b"log \xff")
    assert list(home.path.iterdir()) == []


@slow
def test_odd_and_very_large_lines_pass_with_the_sensor_on(local_sensor, home):
    given = b"".join([ODD_LINES[0], b"x" * 40_000_000 + b"\n", *ODD_LINES])
    done = run(home, entry(home, ["cat"]), given)
    assert (done.returncode, done.stderr, done.stdout == given) == (0, b"", True)


@slow
def test_the_server_gets_the_environment_folder_and_signals_that_it_would_get_bare(home):
    script = "env | sort; pwd; grep '^Sig[IB]' /proc/self/status; ls /proc/self/fd"
    probe = ["sh", "-c", script]
    home.env.pop("LANG")
    assert run(home, entry(home, probe)).stdout == run(home, probe).stdout


@pytest.mark.parametrize(
    ("words", "said"),
    [
        ([], "needs --name"),
        (["--name", "--", "cat"], "--name needs a value"),
        (["--name", "shop", "--"], "needs the command"),
        (["--nmae", "shop", "cat"], "no option --nmae"),
    ],
)
def test_a_wrong_command_line_is_explained(home, words, said):
    assert said in home.run("wrap", *words, status=2).stderr


@slow
def test_a_command_that_is_not_there_gives_the_shells_status_and_is_named(home):
    done = run(home, entry(home, ["no-such-server"]))
    assert done.returncode == 127
    assert done.stderr == b"forecall: cannot start no-such-server: No such file or directory\n"


@slow
def test_a_script_without_a_first_line_runs(home):
    script = home.write("serve", "echo served\n")
    script.chmod(0o700)
    assert run(home, entry(home, [str(script)])).stdout == b"served\n"


@slow
@pytest.mark.parametrize("name", ["TERM", "INT", "HUP", "USR1"])
def test_a_signal_reaches_the_server(home, name):
    script = f"trap 'echo got; exit 9' {name}; echo up; while :; do sleep 0.05; done"
    with subprocess.Popen(entry(home, ["sh", "-c", script]), stdout=subprocess.PIPE) as process:
        process.stdout.readline()
        process.send_signal(signal.Signals[f"SIG{name}"])
        assert (status_of(process), process.stdout.read()) == (9, b"got\n")


@slow
@pytest.mark.skipif(sys.platform != "linux", reason="only Linux gives threads ids for `kill`")
def test_a_signal_reaches_the_server_whichever_thread_takes_it(home):
    script = "trap 'exit 9' HUP; echo up; while :; do sleep 0.05; done"
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen(entry(home, ["sh", "-c", script]), **pipes) as process:
        process.stdout.readline()
        threads = Path(f"/proc/{process.pid}/task")
        wait_until(lambda: "(sleeping)" in (threads / str(process.pid) / "status").read_text())
        other = max({int(thread.name) for thread in threads.iterdir()} - {process.pid})
        os.kill(other, signal.SIGHUP)
        assert status_of(process) == 9


@slow
@pytest.mark.parametrize("name", ["KILL", "TERM", "PIPE", "SEGV"])
def test_a_server_that_a_signal_kills_is_seen_to_be_killed_by_it(home, name):
    done = run(home, entry(home, ["sh", "-c", f"ulimit -c 0; kill -{name} $$"]))
    assert done.returncode == -signal.Signals[f"SIG{name}"]


@slow
def test_a_client_that_stops_reading_breaks_the_servers_pipe(home):
    with subprocess.Popen(entry(home, ["yes"]), stdout=subprocess.PIPE) as process:
        process.stdout.readline()
        process.stdout.close()
        assert status_of(process) == -signal.SIGPIPE


@slow
def test_a_process_that_the_server_detached_does_not_keep_wrap_alive(home):
    detach = "subprocess.Popen(['sleep', '60'], start_new_session=True).pid"
    done = run(home, entry(home, [sys.executable, "-c", f"import subprocess; print({detach})"]))
    os.kill(int(done.stdout), signal.SIGKILL)
    assert done.returncode == 0


@slow
@pytest.mark.parametrize("end", ["close", "terminate", "kill", "kill the server"])
def test_no_child_outlives_it(local_sensor, home, end):
    with Client(home) as client:
        family = [int(pid) for pid in client.call("family")[0].split()]
        listed = subprocess.check_output(["pgrep", "-P", str(client.process.pid)])
        family += map(int, listed.split())
        wait_until(lambda: local_sensor.status()["calls"]["seen"])
        client.begin("tools/call", {"name": "hang"})
        client.ask("ping")
        if end == "kill the server":
            os.kill(family[0], signal.SIGKILL)
        elif end != "close":
            getattr(client.process, end)()
        if end != "close":
            client.process.wait(20)
    wait_until(lambda: not any(map(is_alive, family)), what="the children to end")
    failed = int(end == "kill the server")
    assert local_sensor.status()["calls"] == {"seen": 1 + failed, "failed": failed}


@slow
def test_calls_pass_a_hung_daemon_and_are_recorded_once_it_goes_on(local_sensor, home):
    teach(home)
    daemon = home.daemon_pid()
    with Client(home) as client:
        os.kill(daemon, signal.SIGSTOP)
        began = time.monotonic()
        results = [client.call("search", WRONG) for _ in range(100)]
        # Far less than if each had waited for its hint.
        assert time.monotonic() - began < 15
        os.kill(daemon, signal.SIGCONT)
        assert results == [[REFUSAL]] * 100
        local_sensor.status_when(lambda status: status["calls"]["seen"] == 104)


@slow
def test_calls_beyond_what_can_wait_for_a_hung_daemon_are_counted_as_dropped(local_sensor, home):
    local_sensor.start()
    daemon = home.daemon_pid()
    os.kill(daemon, signal.SIGSTOP)
    with Client(home) as client:
        for _ in range(10):
            client.call("big", {"size": 1_000_000})
        os.kill(daemon, signal.SIGCONT)
        status = local_sensor.status_when(lambda status: status["dropped"])
    assert (status["calls"]["seen"], status["dropped"]) == (5, {"queue_full": 5})


@slow
def test_each_call_counts_once_though_the_daemon_is_killed_again_and_again(local_sensor, home):
    with Client(home) as client:
        for number in range(60):
            assert client.call("search", RIGHT) == ["x"]
            if number % 20 == 10:
                wait_until(home.daemon_pid)
                home.kill_daemon()
        local_sensor.status_when(lambda status: status["calls"]["seen"] >= 60)
    assert local_sensor.status()["calls"]["seen"] == 60


@slow
def test_the_entry_works_when_the_state_folder_is_deleted_under_it_or_before_it(local_sensor, home):
    command = entry(home)
    with Client(home, command) as client:
        client.call("search", RIGHT)
        local_sensor.status_when(lambda status: status["calls"]["seen"])
        home.kill_daemon()
        shutil.rmtree(home.state)
        assert client.call("search", WRONG) == [REFUSAL]
    with Client(home, command) as client:
        assert client.call("search", WRONG) == [REFUSAL]
    assert not home.state.exists()


@slow
@pytest.mark.parametrize("gone", ["the package", "its Python"])
@pytest.mark.parametrize("fallback", ["none", "broken", "working"])
def test_the_entry_starts_its_server_after_we_are_deleted(local_sensor, home, gone, fallback):
    programs = {"none": [], "broken": ["/bin/false"], "working": [str(home.bin / "forecall")]}
    command = entry(home, SERVER, fallback=programs[fallback])
    launcher = Path(command[3])
    path = {"the package": "wrap/start.py", "its Python": sys.executable}[gone]
    launcher.write_text(launcher.read_text().replace(path, f"{path}.deleted"))
    with Client(home, command) as client:
        assert client.call("search", RIGHT) == ["x"]
    assert local_sensor.status()["calls"]["seen"] == int(fallback == "working")


@slow
def test_the_package_can_be_deleted_under_a_running_server(local_sensor, home):
    copy, command = home.path / "Zoë's packages", entry(home)
    for package in ("forecalld", "hook", "redaction"):
        shutil.copytree(ROOT / package, copy / package)
    write = "from forecalld.clients import wrap_launcher; wrap_launcher.write('shop', 'vscode')"
    subprocess.run([sys.executable, "-c", write], cwd=copy, env=home.env, check=True)
    with Client(home, command) as client:
        client.call("search", RIGHT)
        local_sensor.status_when(lambda status: status["calls"]["seen"])
        shutil.rmtree(copy)
        assert client.call("search", WRONG) == [REFUSAL]
    with Client(home, command) as client:
        assert client.call("search", RIGHT) == ["x"]
        running = subprocess.check_output(["ps", "-ww", "-o", "args=", str(client.process.pid)])
    assert running.decode().split() == " ".join(SERVER).split()


def test_it_loads_next_to_nothing(home):
    command = entry(home, ["cat"])
    launcher = Path(command[3])
    launcher.write_text(launcher.read_text().replace(" -I ", " -I -X importtime "))
    lines = run(home, command).stderr.decode().splitlines()
    loaded = {line.rpartition("|")[2].strip() for line in lines}
    assert "forecalld.wrap.traffic" in loaded
    assert not loaded & {"mcp", "typing", "pathlib", "subprocess", "sqlite3", "dataclasses"}
