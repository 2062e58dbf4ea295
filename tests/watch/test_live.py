import json
import shlex
import signal
import subprocess
import sys
from contextlib import contextmanager

import pytest

from tests.connect import wire_server
from tests.lint.lists import server_command
from tests.support.home import BIN
from tests.support.outside import program
from tests.support.waiting import wait_until
from tests.watch.test_watching import BLANK, STRONG, WEAK, replace


@contextmanager
def watching(home, *words):
    """Gives a function that returns the next line."""
    command = [BIN / "forecall", "watch", *words]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen(command, env=home.env, cwd=home.path, **pipes) as process:
        try:
            yield process.stdout.readline
        finally:
            process.send_signal(signal.SIGTERM)
        rest, errors = process.communicate()
    assert (rest, len(errors.splitlines()), process.returncode) == ("", 1, 130)


def test_piped_it_prints_a_line_a_change(home):
    file = home.write("src/tools.json", STRONG)
    with watching(home, "src") as line:
        assert line() == "~/src/tools.json  80.0 / 100, 1 tool, 0 issues\n"
        replace(file, STRONG)
        replace(file, BLANK)
        assert line().endswith("(-55.0), 1 tool, 1 issue; new: find_book: no_description\n")
        replace(file, "{")
        assert "25.0 / 100 at the last good save; error: invalid JSON at line 1" in line()
        replace(file, STRONG)
        assert line().endswith("resolved: find_book: no_description\n")
        file.unlink()
        assert "no such file" in line()
    assert not home.state.exists()


def test_undoing_a_bad_save_does_not_repeat_the_change_before_it(home):
    file = home.write("tools.json", STRONG)
    with watching(home, "tools.json") as line:
        line()
        replace(file, BLANK)
        assert "(-55.0)" in line()
        for spoil in (lambda: replace(file, "{"), file.unlink):
            spoil()
            assert "error:" in line()
            replace(file, BLANK)
            assert line() == "~/tools.json  25.0 / 100, 1 tool, 1 issue\n"


@pytest.mark.slow
def test_dump_takes_the_environment_and_the_folder(home, tmp_path):
    home.write("src/a", "")
    server = wire_server.command(tmp_path, variable=["GIVEN"])
    options = ["--env", "GIVEN=a=b", "--cwd", "src"]
    with watching(home, "--dump", "-o", "out.json", "src", *options, "--", *server) as line:
        assert "1 tool" in line()
    tools = json.loads((home.path / "out.json").read_text())["tools"]
    assert tools == [{"name": "a=b", "cwd": str(home.path / "src")}]


@pytest.mark.slow
def test_dump_takes_the_timeout(home, tmp_path):
    home.write("src/a", "")
    server = wire_server.command(tmp_path, faults={"tools/list": "ignore"})
    with watching(home, "--dump", "-o", "out.json", "--timeout", "1", "src", "--", *server) as line:
        assert "timed out after 1 s" in line()


@pytest.mark.slow
def test_dump_names_the_source_file_that_broke(home):
    source = home.write("src/server.py", "def (")
    with watching(home, "--dump", "-o", "out.json", "src", "--", sys.executable, source) as line:
        assert 'File "~/src/server.py", line 1' in line()


@pytest.mark.parametrize(
    "words",
    [
        ["typo"],
        [".", "--dump"],
        [".", "-o", "a"],
        ["-"],
        [".", "--env", "A=b"],
        [".", "--dump", "-o", "a", "--cwd", "missing", "--", "true"],
    ],
)
def test_a_watch_that_cannot_work_is_refused(home, words):
    assert home.run("watch", *words, status=2).stdout == ""


@pytest.mark.slow
def test_dump_follows_the_source_and_outlives_a_broken_server(home):
    source = home.write("src/spec.json", WEAK)
    with watching(
        home, "--dump", "-o", "src/tools.json", "src", "--", *server_command(source)
    ) as line:
        assert "38.0 / 100" in line()
        replace(source, "{")
        assert "38.0 / 100 at the last good save; error:" in line()
        replace(source, STRONG)
        assert "80.0 / 100 (+42.0)" in line()
    assert home.json("lint", "src/tools.json")["scoreAvg"] == 80


@pytest.mark.slow
def test_a_server_that_writes_into_its_source_is_not_dumped_for_ever(home):
    source = home.write("src/spec.json", WEAK)
    noisy = ["sh", "-c", 'echo >> src/runs; exec "$@"', "sh", *server_command(source)]
    with watching(home, "--dump", "-o", "tools.json", "src", "--", *noisy) as line:
        assert all("38.0 / 100" in line() for _ in range(4))
        replace(source, STRONG)
        assert all("80.0 / 100" in line() for _ in range(4))


@pytest.mark.slow
@pytest.mark.real
def test_a_terminal_is_redrawn_with_only_the_last_change(home):
    def tmux(*words):
        command = [program("tmux"), "-S", "tmux.sock", *words]
        return subprocess.check_output(command, env=home.env, cwd=home.path, text=True)

    def screen_with(text):
        return wait_until(lambda: text in (screen := tmux("capture-pane", "-p")) and screen)

    file = home.write("tools.json", STRONG)
    tmux("new-session", "-d", "-x100", "-y30", shlex.join([str(BIN / "forecall"), "watch", "."]))
    try:
        screen_with("80.0 / 100")
        replace(file, BLANK)
        assert "25.0 / 100 (-55.0)" in screen_with("There is no description.")
        replace(file, WEAK)
        screen = screen_with("38.0 / 100 (+13.0)")
        assert (screen.count("/ 100"), screen.count("Watching")) == (1, 1)
    finally:
        tmux("kill-server")
