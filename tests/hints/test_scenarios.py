"""Whole conversations, played to the installed command through its hooks."""

import subprocess
import sys

import pytest

from tests.support import outside
from tests.support.home import BIN

pytestmark = pytest.mark.slow


def test_every_shared_scenario_holds(home):
    runner, scenarios = (outside.shared(f"scenarios/{name}") for name in ("run.py", "open.json"))
    words = [sys.executable, "-B", runner, BIN / "forecall", scenarios]
    done = subprocess.run(words, env=home.env, capture_output=True, text=True, timeout=600)
    assert done.returncode == 0, done.stdout
