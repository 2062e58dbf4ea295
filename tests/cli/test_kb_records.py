import json

import pytest

from forecalld.cli.main import main
from tests.support import events
from tests.support.kb_machine import SINCE

GROUP = {"server": "s", "tool": "t", "text": "e", "count": 1}


def export_of(*groups):
    return json.dumps({"format": "forecall-kb", "version": 1, "groups": [GROUP, *groups]})


def test_a_record_is_added_moved_to_another_machine_and_really_forgotten(
    home, local_sensor, make_home
):
    failure = ("--server", "shop", "--tool", "search", "--error", SINCE)
    added = home.json("kb", "add", *failure, "--workaround", "ask the quartermaster")
    assert "quartermaster" in events.hint_in(local_sensor.hook(events.call(error=SINCE)))
    home.run("kb", "export", "kb.json")
    assert (home.path / "kb.json").stat().st_mode & 0o777 == 0o600
    other = make_home("other")
    other.run("kb", "import", "-", stdin=(home.path / "kb.json").read_bytes())
    assert other.json("failures") == home.json("failures")
    assert "Forgot 1 record" in home.run("kb", "forget", added["id"]).stdout
    assert local_sensor.files_holding("quartermaster") == []


BAD_FILES = {
    "cut off": (export_of()[:-2], "not JSON (line 1)"),
    "deep": ("[" * 100_000, "not JSON"),
    "another file": ('{"tools": []}', "not a KB export"),
    "newer": ('{"format": "forecall-kb", "version": 2}', "another version"),
    "NaN": (export_of({**GROUP, "count": float("nan")}), "group 2 of the file, `count`"),
    "huge": (export_of({**GROUP, "last_at": 10**400}), "`last_at`"),
    "no steps": (export_of({**GROUP, "records": [{"source": "learned"}]}), "`steps`"),
}


@pytest.mark.parametrize("case", BAD_FILES)
def test_a_bad_file_is_refused_before_anything_is_imported(home, capsys, case):
    content, said = BAD_FILES[case]
    assert main(["kb", "import", str(home.write("bad.json", content))]) == 2
    assert said in capsys.readouterr().err
    assert home.daemon_pid() is None


def test_a_failure_must_be_named_in_one_way(home, capsys):
    assert main(["kb", "add", "--server", "shop", "--workaround", "wait"]) == 2
    assert "--tool and --error" in capsys.readouterr().err
