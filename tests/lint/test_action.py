import json
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tests.lint.lists import saved, server_command, tool
from tests.support.outside import ROOT, program

ACTION = ROOT / "packaging" / "action"


def run_action(home, **inputs):
    """The action's own step, with the variables that a runner sets."""
    files = {name: home.write(name, "") for name in ("GITHUB_OUTPUT", "GITHUB_STEP_SUMMARY")}
    given = {f"INPUT_{name.upper()}": value for name, value in inputs.items()}
    assert all(f"{name}: " in (ACTION / "action.yml").read_text() for name in given)
    env = {**home.env, **files, **given, "RUNNER_TEMP": home.path}
    command = [sys.executable, ACTION / "run.py"]
    done = subprocess.run(command, env=env, cwd=home.path, capture_output=True, text=True)
    assert done.stderr == ""
    outputs = dict(line.split("=", 1) for line in files["GITHUB_OUTPUT"].read_text().splitlines())
    return done, outputs, files["GITHUB_STEP_SUMMARY"].read_text()


@pytest.mark.slow
def test_a_failed_gate_still_writes_the_outputs_and_the_summary(home):
    home.write("tools.json", saved(tool("##[error]x")))
    done, outputs, summary = run_action(
        home, file="tools.json", fail_under="60", annotations="true"
    )
    assert (done.returncode, outputs["score"], outputs["tools"]) == (1, "38", "1")
    assert json.loads(Path(outputs["report"]).read_text())["scoreAvg"] == 38
    assert "| 38.0 / 100 | 1 | 0 |" in summary
    obeyed = re.sub(r"::stop-commands::(\w+)\n.*::\1::\n", "", done.stdout, flags=re.S)
    assert all(
        line.startswith(("::warning file=", "::notice file=")) for line in obeyed.splitlines()[:-1]
    )
    assert "is below 60" in done.stdout


@pytest.mark.parametrize("inputs", [{}, {"file": "a", "url": "b"}, {"file": "gone.json"}])
def test_the_action_needs_one_usable_source(home, inputs):
    done, outputs, _ = run_action(home, **inputs)
    assert (done.returncode, outputs) == (2, {})
    assert "exactly one" in done.stdout or "no such file" in done.stdout


@pytest.mark.slow
def test_a_command_is_dumped_and_never_shown(home):
    command = shlex.join(server_command(home.write("private-name.json", saved(tool()))))
    done, outputs, summary = run_action(home, command=command)
    assert (done.returncode, outputs["score"]) == (0, "38")
    assert "private-name" not in summary + done.stdout


@pytest.mark.slow
@pytest.mark.real
def test_actionlint_accepts_the_action_and_its_example(home):
    shutil.copytree(ACTION, home.path / "packaging" / "action")
    (home.path / ".git").mkdir()
    example = (ACTION / "example-workflow.yml").read_text()
    for workflow, status in ((example, 0), (example.replace("fail-on:", "fail-at:"), 1)):
        home.write(".github/workflows/lint.yml", workflow)
        done = subprocess.run([program("actionlint")], cwd=home.path, capture_output=True)
        assert done.returncode == status, done
