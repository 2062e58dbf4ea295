import json
import subprocess
import sys

import pytest

from forecalld import paths
from forecalld.errors import ForecallError
from forecalld.setup import state


@pytest.fixture
def file(tmp_path, monkeypatch):
    monkeypatch.setenv("FORECALL_HOME", str(tmp_path))
    return paths.state_folder() / state.LEDGER


def test_a_file_with_no_version_is_read_and_gains_one(file):
    not_utf8 = "/home/caf\udce9"
    saved = {"kb": "local", "created_folders": [not_utf8], "originals": {not_utf8: {"mode": 420}}}
    file.write_text(json.dumps(saved))
    with state.editing() as ledger:
        assert ledger.created_folders == [not_utf8]
        assert ledger.originals == {not_utf8: state.Original(mode=420)}
    assert json.loads(file.read_text())["version"] == 1
    assert state.load() == ledger


@pytest.mark.parametrize(
    "saved",
    [[], {"version": 2}, {"new": 1}, {"left_out": "codex"}, {"originals": {"a": {"backup": 1}}}],
)
def test_a_damaged_or_newer_file_is_refused_and_left_alone(file, saved):
    file.write_text(json.dumps(saved))
    with pytest.raises(ForecallError, match="damaged, or from a newer"), state.editing():
        pass
    assert json.loads(file.read_text()) == saved


@pytest.mark.slow
def test_setups_that_run_at_once_lose_nothing_and_leave_no_lock_behind(file):
    program = """from forecalld.setup import state
for _ in range(20):
    with state.editing() as ledger: ledger.left_out.append("codex")"""
    setups = [subprocess.Popen([sys.executable, "-c", program]) for _ in range(3)]
    assert [setup.wait() for setup in setups] == [0, 0, 0]
    assert len(state.load().left_out) == 60
    assert [path.name for path in file.parent.glob("setup*")] == [state.LEDGER]
