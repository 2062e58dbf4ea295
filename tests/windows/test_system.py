"""What Windows does differently, as far as Wine can show it.

Wine stores a pipe's access list but does not enforce it, so no test here claims that another
user is kept out. Its Task Scheduler runs nothing, so no test claims that the task starts.
"""

import json
import subprocess
from xml.etree import ElementTree

import pytest

from tests.support.waiting import wait_until
from tests.windows import wine

pytestmark = pytest.mark.real


def test_the_pipes_access_list_names_only_its_owner(profile):
    profile.run("daemon", "start")
    found = profile.python("pipe_access")
    assert found["descriptor"] == "O:{user}D:P(A;;FA;;;{user})".format(**found)


@pytest.mark.parametrize(
    ("owner", "received"), [("me", "raw text"), ("S-1-5-21-1-2-3-4444", "Broken pipe.")]
)
def test_the_hook_writes_only_to_a_pipe_that_this_user_owns(profile, owner, received):
    assert profile.python("stand_in_pipe", owner) == received


def test_the_state_folder_loses_the_entry_for_everyone(profile):
    # Wine keeps a folder's access list as its mode, with Everyone as "others".
    profile.state.mkdir()
    profile.state.chmod(0o777)
    profile.run("daemon", "start")
    assert profile.state.stat().st_mode & 0o007 == 0


@pytest.mark.parametrize(("breakaway", "survives"), [("allowed", True), ("forbidden", False)])
def test_the_daemon_starts_in_a_clients_job_and_leaves_it_if_it_may(local, breakaway, survives):
    local.run("daemon", "stop")
    assert local.python("hook_in_job", breakaway, *local.hook_words()) == [True, survives]


def test_the_daemon_is_started_without_the_clients_secrets(profile):
    kept = profile.python("daemons_variables")
    assert "ANTHROPIC_API_KEY" not in kept
    assert "USERPROFILE" in kept


def test_the_scheduled_tasks_command_runs_the_daemon(profile):
    moved = {"FORECALL_HOME": wine.windows_path(profile.path / "work" / "a & b")}
    printed = profile.run("service", "install", "--dry-run", env=moved).stdout
    task = ElementTree.fromstring(printed.encode("utf-16"))
    assert task.findtext(".//{*}LogonTrigger/{*}UserId").endswith(wine.USER)
    line = f"{task.findtext('.//{*}Command')} {task.findtext('.//{*}Arguments')}"
    starter = "import subprocess, sys; sys.exit(subprocess.call(sys.argv[1]))"
    with wine.start(wine.PYTHON, "-c", starter, line, stdin=subprocess.DEVNULL) as running:
        try:
            wait_until((profile.path / "work" / "a & b" / "daemon.sock").exists, 60)
        finally:
            profile.run("daemon", "stop", env=moved)
        assert running.wait(timeout=60) == 0


def test_the_tasks_file_is_written_for_schtasks_and_goes_with_the_removal(local):
    local.run("service", "install")
    file = local.state / "forecall-task.xml"
    assert "pythonw.exe" in file.read_text("utf-16")
    assert "Removed the Task Scheduler service" in local.run("setup", "--remove", "--yes").stdout
    assert not file.exists()


def test_claude_codes_hook_moves_to_git_bash_once_that_is_installed(local):
    def hooks():
        settings = json.loads((local.path / ".claude" / "settings.json").read_bytes())
        return [hook for group in settings["hooks"]["PostToolUse"] for hook in group["hooks"]]

    assert [hook["shell"] for hook in hooks()] == ["powershell"]
    git = local.write("work/Git/cmd/git.exe", "")
    local.write("work/Git/bin/bash.exe", "")
    local.run("setup", env={"WINEPATH": wine.windows_path(git.parent)})
    [hook] = hooks()
    assert hook["shell"] == "bash"
    assert hook["command"].startswith("'C:/users/Zoë O'\\''Neil/")
