import plistlib
import subprocess

import pytest

from forecalld.setup import service
from tests.support.clients import snapshot
from tests.support.outside import program

UNIT = ".config/systemd/user/forecall.service"


def with_systemctl(home, script):
    """Puts a stand-in first on PATH, which notes its arguments."""
    fake = home.write(".local/bin/systemctl", f'#!/bin/sh\necho "$*" >> "$0.log"\n{script}\n')
    fake.chmod(0o755)
    home.env["PATH"] = f"{fake.parent}:{home.env['PATH']}"
    return fake.with_suffix(".log")


def test_without_a_manager_it_says_so_and_writes_nothing(home):
    with_systemctl(home, "exit 1")
    assert "on demand" in home.run("service", "install", status=2).stderr
    assert "no service manager" in home.run("service", "status").stdout
    assert snapshot(home) == {}


@pytest.mark.slow
@pytest.mark.parametrize("undo", [("service", "uninstall"), ("setup", "--remove")])
def test_the_unit_is_enabled_and_comes_out_again(home, undo):
    log = with_systemctl(home, "")
    home.run("service", "install")
    assert "--user enable --now forecall.service" in log.read_text()
    assert home.json("service", "status")["enabled"]
    home.run(*undo)
    assert "--user disable --now forecall.service" in log.read_text()
    assert snapshot(home) == {}


def test_a_unit_that_cannot_be_enabled_is_not_left_behind(home):
    with_systemctl(home, '[ "$2" != enable ] || { echo masked >&2; exit 1; }')
    assert "failed: masked" in home.run("service", "install", status=2).stderr
    assert snapshot(home) == {}


@pytest.mark.slow
@pytest.mark.real
def test_systemd_accepts_the_unit_with_awkward_paths(make_home):
    home = make_home('o\'neil "100%" $HOME')
    with_systemctl(home, "")
    home.run("service", "install")
    unit = home.path.parent / "forecall.service"
    unit.write_bytes((home.path / UNIT).read_bytes())
    done = subprocess.run([program("systemd-analyze"), "verify", unit], capture_output=True)
    assert (done.returncode, done.stdout + done.stderr) == (0, b"")


def test_the_launchd_agent_is_a_valid_property_list(home, monkeypatch):
    monkeypatch.setenv("FORECALL_HOME", str(home.path / "a <b> & 'c'"))
    agent = plistlib.loads(service.definition(service.this_service("darwin")).encode())
    assert agent["ProgramArguments"][-2:] == ["daemon", "run"]
    assert agent["EnvironmentVariables"] == {"FORECALL_HOME": str(home.path / "a <b> & 'c'")}
    assert agent["KeepAlive"] == {"SuccessfulExit": False}
