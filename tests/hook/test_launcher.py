"""The launcher spares the hook a shell where it can, and outlives an upgrade either way."""

import sys

import pytest

from forecalld.setup import launcher
from tests.support import events


def python_at(path, monkeypatch):
    """Setup runs as if from an environment there, on a Python in a folder with a version."""
    real = path.parents[1] / "3.11" / "python"
    for file in (real, path):
        file.parent.mkdir(parents=True, exist_ok=True)
    real.touch()
    path.symlink_to(real)
    monkeypatch.setattr(sys, "executable", str(path))


@pytest.mark.parametrize(
    ("folder", "is_named"),
    [("venv", True), ("forecall-0.2", False), ("my venv", False), ("v" * 120, False)],
)
def test_the_first_line_names_python_only_by_a_path_that_lasts(
    tmp_path, monkeypatch, folder, is_named
):
    python = tmp_path / folder / "python"
    python_at(python, monkeypatch)
    first_line = launcher.launcher_script().decode().splitlines()[0]
    assert first_line == (f"#!{python} -IS" if is_named else "#!/bin/sh")


def test_the_python_launcher_falls_back_once_the_package_has_moved(local_sensor, monkeypatch):
    home = local_sensor.home
    monkeypatch.setattr(launcher, "_lasting_python", lambda: sys.executable)
    monkeypatch.setattr(launcher, "__file__", "/gone/forecalld/setup/launcher.py")
    launcher.write_launcher()
    assert local_sensor.hook(events.call()) == ""
    assert home.daemon_pid() is None
    launcher.write_launcher([str(home.bin / "forecall")])
    local_sensor.hook(events.call())
    local_sensor.status_when(lambda now: now["calls"]["seen"] == 1)
