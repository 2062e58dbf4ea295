"""Setup and doctor on machines that are not as they seem."""

import json
import os
import shutil
import subprocess
from dataclasses import replace

import pytest

from forecalld.clients.locations import locate
from forecalld.doctor.hooks import check_hooks
from forecalld.doctor.machine import network_file_system
from forecalld.setup.parts import survey
from tests.support import events
from tests.support.clients import CLAUDE_SETTINGS, snapshot
from tests.support.fake_kb import KEY
from tests.support.home import BIN

LOCAL = ("setup", "--local", "--sensor", "--hook", "--client")


def test_an_empty_codex_override_does_not_hide_the_users_instructions(home):
    own = home.write(".codex/AGENTS.md", "Use tabs.\n")
    override = home.write(".codex/AGENTS.override.md", "Use spaces.\n")
    home.run(*LOCAL, "codex")
    override.write_text(override.read_text().replace("Use spaces.\n", ""))
    home.run("setup")
    assert override.read_text().strip() == ""
    assert own.read_text().startswith("Use tabs.\n")
    assert "forecall:start" in own.read_text()


@pytest.mark.parametrize("noted_its_home", [True, False])
def test_a_copied_home_is_edited_itself(home, make_home, noted_its_home):
    home.write(".claude.json", '{"mcpServers": {}}\n')
    clean = snapshot(home)
    home.run(*LOCAL, "claude-code")
    home.run("daemon", "stop")
    if not noted_its_home:
        state = json.loads((home.state / "setup.json").read_text())
        del state["home"]
        (home.state / "setup.json").write_text(json.dumps(state))
    copy, installed = make_home("copy"), snapshot(home)
    shutil.copytree(home.path, copy.path, dirs_exist_ok=True)
    assert "belongs to another home" in copy.run("doctor", status=1).stdout
    copy.run("setup", "--remove")
    assert (snapshot(home), snapshot(copy)) == (installed, clean)


def test_a_home_whose_name_is_not_utf8_is_refused_before_any_edit(make_home):
    try:
        odd = make_home(os.fsdecode(b"caf\xe9"))
    except OSError:
        pytest.skip("this file system takes only UTF-8 names")
    assert "is not UTF-8" in odd.run(*LOCAL, "claude-code", status=2).stderr
    assert list(odd.path.iterdir()) == []


@pytest.mark.parametrize("again", [(*LOCAL, "claude-code"), ("setup", "--remove")])
def test_the_draft_that_a_killed_setup_left_is_deleted(home, again):
    home.write(".claude.json", "{}")
    draft = home.write(".forecall-0123456789ab.tmp", KEY)
    home.run(*again)
    assert not draft.exists()


def test_doctor_fails_and_says_why_when_no_hook_can_run(home):
    home.run(*LOCAL, "codex")
    assert "none can run" in home.run("doctor", status=1).stdout
    home.run(*LOCAL, "claude-code")
    assert "WARN  Codex" in home.run("doctor").stdout
    with (home.path / ".codex/config.toml").open("a") as file:
        file.write("\n[features]\nhooks = false\n")
    settings = (home.path / CLAUDE_SETTINGS).read_text().rstrip().removesuffix("}")
    home.write(CLAUDE_SETTINGS, settings + ",}")
    said = home.run("doctor", status=1).stdout
    assert "`[features] hooks = false`" in said
    assert "a trailing comma" in said


def test_doctor_names_an_administrators_ban_on_hooks(home):
    home.run(*LOCAL, "claude-code")
    managed = home.write("etc/managed-settings.d/a.json", '{"allowManagedHooksOnly": true}')
    location = locate("claude-code")
    client = replace(location.client, managed_folders=(str(home.path / "etc"),))
    (check,) = check_hooks(survey(replace(location, client=client)), None, run=False)
    assert check.fix
    assert check.message == f"`allowManagedHooksOnly` in {managed} stops our hook"


def test_with_only_clients_that_have_no_hooks_all_three_say_so(home):
    assert "nothing will be recorded" in home.run(*LOCAL, "claude-desktop").stderr
    for command in ("status", "doctor"):
        assert "nothing will be recorded" in home.run(command).stdout


def test_doctor_names_an_ignore_entry_that_matches_nothing(home, local_sensor):
    home.run(*LOCAL, "claude-code")
    local_sensor.add_server("slack", {"command": "slack-mcp"})
    local_sensor.configure({"ignore.servers": ["slack", "gmial"], "ignore.tools": ["read_inbox"]})
    local_sensor.hook(events.call("mail", "read_inbox"))
    warned = [one["message"] for one in home.json("doctor") if one["subject"] == "ignore"]
    assert [message.split()[0] for message in warned] == ["`gmial`"]


def test_a_state_folder_on_a_network_file_system_is_recognised(tmp_path):
    mounts = tmp_path / "mounts"
    mounts.write_text("a / ext4 rw\nb:/h /srv/my\\040homes nfs4 rw\nc /srv/my\\040homes/d xfs rw\n")
    kinds = [network_file_system(one, mounts) for one in ("/srv/my homes/a", "/srv/my homes/d/e")]
    assert kinds == ["nfs4", ""]


FULL_DISK = """
set -e
mount -t tmpfs -o size=3m tmpfs "$HOME"
trap 'forecall daemon stop >/dev/null' EXIT
forecall setup --local --sensor --hook --client claude-code >/dev/null
cat /dev/zero >"$HOME/fill" 2>/dev/null || true
forecall "$@" || true
forecall status --json >"$OUT"
"""


@pytest.mark.slow
@pytest.mark.parametrize(("words", "state"), [("pause", "paused"), ("setup --remove", "off")])
def test_consent_can_be_withdrawn_on_a_full_disk(home, tmp_path, words, state):
    unshare = ["unshare", "--mount", "--map-root-user"]
    if not shutil.which("unshare") or subprocess.run([*unshare, "true"]).returncode:
        pytest.skip("needs a mount namespace")
    env = {**home.env, "OUT": str(tmp_path / "status"), "PATH": f"{BIN}:{os.environ['PATH']}"}
    command = [*unshare, "sh", "-c", FULL_DISK, "sh", *words.split()]
    done = subprocess.run(command, env=env, capture_output=True, text=True, check=True)
    assert "is full" in done.stderr
    assert "bug of ours" not in done.stderr
    assert json.loads((tmp_path / "status").read_text())["sensor"]["state"] == state
