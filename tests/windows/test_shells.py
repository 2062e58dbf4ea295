"""The hook's Windows commands and install.ps1, in PowerShell 7 and bash for Linux.

Wine's PowerShell exits with 0 whatever it is given, so it is never used.
"""

import shutil
import subprocess
import sys

import pytest

from forecalld import shells
from tests.support import events
from tests.support.outside import ROOT, program
from tests.support.sensor import Sensor
from tests.windows.wine import BUILT

AWKWARD = "Zoë O'Neil ’s $HOME `n & (a) [b] %OS%; #"
# What Gemini CLI adds to a hook's command.
GEMINIS_END = "; if ($LASTEXITCODE -ne 0) { exit $LASTEXITCODE }"
QUIET = {"POWERSHELL_TELEMETRY_OPTOUT": "1", "POWERSHELL_UPDATECHECK": "Off", "TERM": "dumb"}
# It notes how it was called. As `python -m venv`, it puts copies of itself in the environment.
STAND_IN = """#!/bin/sh
echo "${0##*/} $*" >>"$HOME/calls"
case "$*" in
"-m venv"*)
    mkdir -p "$4/Scripts"
    for name in python pip forecall forecalld; do cp "$0" "$4/Scripts/$name.exe"; done ;;
"-m pip"*) test -f requirements.lock && exit "${PIP_STATUS:-0}" ;;
setup*) exit 7 ;;
esac
"""


def powershell():
    return [program(str(BUILT / "powershell" / "bin" / "pwsh")), "-NoProfile", "-NonInteractive"]


@pytest.mark.parametrize("shell", ["bash", "powershell"])
def test_a_command_is_known_again_with_its_paths(shell):
    python, launcher = f"C:/{AWKWARD}/python.exe", f"C:/{AWKWARD}/forecall-hook"
    command = shells.command(shell, python, launcher, ["--sensor", "--hint"])
    assert shells.is_hook_command(command)
    assert shells.program_in(command) == [python, "-IS", launcher]
    assert not shells.is_hook_command(command.replace("forecall-hook", "their-hook"))
    assert not shells.is_hook_command(f"{command}; their-hook")


@pytest.mark.real
@pytest.mark.parametrize("shell", ["bash", "powershell"])
def test_the_command_gives_the_hint_and_is_silent_once_forecall_is_deleted(make_home, kb, shell):
    home = make_home(AWKWARD)
    Sensor(home, kb).start()
    python, launcher = home.path / "python", home.state / "forecall-hook"
    python.symlink_to(sys.executable)
    # As on Windows, it is Python that reads the launcher.
    launcher.write_text(f"import sys; sys.path.append({str(ROOT)!r}); import hook\n")
    with launcher.open("a") as script:
        script.write(f"hook.main({str(home.state)!r}, sys.argv[1:])\n")
    command = shells.command(shell, str(python), str(launcher), ["--sensor", "--hint"])
    words = (
        ["bash", "-c", command]
        if shell == "bash"
        else [*powershell(), "-Command", command + GEMINIS_END]
    )

    def answer():
        event = events.as_bytes(events.call(tool="list_orders", error="boom"))
        done = subprocess.run(words, input=event, env=home.env | QUIET, capture_output=True)
        assert (done.returncode, done.stderr) == (0, b"")
        return done.stdout.decode()

    assert "list_orders" in events.hint_in(answer())
    assert home.json("status")["calls"]["failed"] == 1
    for deleted in (launcher, python):
        deleted.unlink()
        assert answer() == ""


@pytest.fixture
def install(make_home):
    """Runs install.ps1 with a stand-in for Python, and gives the result and the calls it made."""
    home = make_home(AWKWARD)
    python = home.write("bin/python3", STAND_IN)
    python.chmod(0o755)
    for tool in ("cp", "dirname", "mkdir"):
        (python.parent / tool).symlink_to(shutil.which(tool))
    variables = {"HOME": str(home.path), "LOCALAPPDATA": str(home.path), "PATH": str(python.parent)}

    def run(*options, **more):
        calls = home.write("calls", "")
        words = [*powershell(), "-File", ROOT / "packaging" / "install.ps1", *options]
        done = subprocess.run(words, env=variables | QUIET | more, capture_output=True, text=True)
        made = [call for call in calls.read_text().splitlines() if " -c " not in call]
        return done, [call.replace(str(home.path), "~") for call in made]

    run.folder = home.path / "Programs" / "forecall"
    return run


@pytest.mark.real
def test_the_installer_installs_then_upgrades_and_passes_on_setups_options_and_status(install):
    pip = "python.exe -m pip install --quiet --disable-pip-version-check"
    done, calls = install("--local", "--client", "codex", FORECALL_EXTRAS="eval")
    assert calls == [
        "python3 -m venv --clear ~/Programs/forecall/venv",
        f"{pip} --constraint requirements.lock .[eval]",
        "forecall.exe setup --local --client codex",
    ]
    assert (done.returncode, "is not on your PATH" in done.stderr) == (7, True)
    assert (install.folder / "bin" / "forecall.exe").exists()
    assert install()[1] == [
        "forecall.exe daemon stop",
        f"{pip} --constraint requirements.lock .",
        "forecall.exe setup",
    ]


@pytest.mark.real
@pytest.mark.parametrize(
    ("variables", "cause"),
    [({"PYTHON": "gone"}, "found no Python"), ({"PIP_STATUS": "1"}, "could not install")],
)
def test_the_installer_stops_with_a_cause_and_a_hint(install, variables, cause):
    done, calls = install(**variables)
    assert done.returncode == 2
    assert f"forecall: {cause}" in done.stderr
    assert "hint: " in done.stderr
    assert not any("setup" in call for call in calls)
