"""As much of the container file and the systemd unit as runs without an engine or systemd."""

import json
import re
import shutil
import subprocess
import sys

import httpx
import pytest

from tests.support.home import BIN
from tests.support.outside import ROOT, program

pytestmark = pytest.mark.slow
UNIT = ROOT / "packaging" / "server" / "forecall-kb.service"
CONTAINERFILE = (ROOT / "packaging" / "Containerfile").read_text()


def check_serves_with_review(command, state):
    """On loopback and a free port, whatever the command says."""
    command = [*command, "--host", "127.0.0.1", "--port", "0"]
    env = {"FORECALL_HOME": str(state), "HOME": "/nonexistent"}
    with subprocess.Popen(command, env=env, cwd="/", stdout=subprocess.PIPE, text=True) as server:
        try:
            origin = re.search(r"(http://\S+)/mcp", server.stdout.readline())[1]
            assert "Your key" in httpx.get(f"{origin}/sign-in", trust_env=False).text
        finally:
            server.terminate()
        assert "Review is on" in server.stdout.read()
    assert (server.returncode, (state / "team.db").exists()) == (0, True)


@pytest.mark.real
def test_systemd_accepts_the_unit_and_its_command_serves(tmp_path):
    unit = UNIT.read_text().replace("/opt/forecall/bin", str(BIN))
    (tmp_path / UNIT.name).write_text(unit)
    command = [program("systemd-analyze"), "verify", tmp_path / UNIT.name]
    verified = subprocess.run(command, capture_output=True, text=True)
    assert (verified.returncode, verified.stderr) == (0, "")
    check_serves_with_review(re.search("ExecStart=(.*)", unit)[1].split(), tmp_path / "state")


@pytest.mark.timeout(900)
def test_the_containers_build_steps_give_a_server(tmp_path):
    """This downloads packages."""
    source, environment = tmp_path / "source", tmp_path / "environment"
    source.mkdir()
    for line in re.findall(r"^COPY (?!--from)(.*)", CONTAINERFILE, re.M):
        *names, target = line.split()
        for name in names:
            copy = shutil.copytree if (ROOT / name).is_dir() else shutil.copy
            copy(ROOT / name, source / target)
    build = re.search(r"^RUN python (.*)", CONTAINERFILE, re.M)[1]
    build = build.replace("/opt/forecall", str(environment))
    subprocess.run(["sh", "-ec", f'"$0" {build}', sys.executable], cwd=source, check=True)
    words = json.loads(re.search(r"^CMD (.*)", CONTAINERFILE, re.M)[1])
    check_serves_with_review([environment / "bin" / "forecall", *words], tmp_path / "state")
