import json

import pytest

from forecalld.cli.main import main
from forecalld.connect.dump_file import differences, save_if_changed
from tests.connect.wire_server import GOOD, command


def dump(*tools, **more):
    return {"source": {"capturedAt": "now"}, "server": {"name": "a"}, "tools": [*tools], **more}


def taking(**schema):
    return {"name": "find", "inputSchema": schema}


def test_a_file_that_still_describes_the_server_keeps_its_bytes(tmp_path):
    file = tmp_path / "tools.json"
    saved = dump(GOOD, taking(required=["a", "b"], default=None), source={"forecall": "0"})
    content = json.dumps(saved, indent=4).replace("\n", "\r\n").encode("utf-8-sig")
    file.write_bytes(content)
    assert not save_if_changed(file, dump(taking(default=float("nan"), required=["b", "a"]), GOOD))
    assert file.read_bytes() == content
    assert save_if_changed(file, dump(GOOD))
    assert json.loads(file.read_text()) == dump(GOOD)


@pytest.mark.parametrize(
    ("new", "expected"),
    [
        (dump(taking(default=True)), ["changed: find"]),
        (dump(taking(default=1), taking(default=1)), ["changed: find"]),
        (dump(GOOD, 3), ["added: good", "added: a tool without a name", "removed: find"]),
        (dump(taking(default=1), instructions="Hello."), ["changed: instructions"]),
        (dump(taking(default=1), server={}), ["changed: the server's name or version"]),
    ],
)
def test_each_difference_is_named(new, expected):
    assert differences(dump(taking(default=1)), new) == expected


def test_check_fails_on_a_stale_file_and_never_writes(tmp_path, capsys):
    file = tmp_path / "tools.json"
    check = ["dump", "--check", str(file), "--"]
    assert main([*check, *command(tmp_path)]) == 2
    assert "does not exist" in capsys.readouterr().err
    assert main(["dump", "-o", str(file), "--", *command(tmp_path)]) == 0
    content = file.read_bytes()
    assert main([*check, *command(tmp_path)]) == 0
    assert main([*check, *command(tmp_path, tools=[{**GOOD, "description": "Better."}])]) == 1
    assert "changed: good" in capsys.readouterr().out
    assert file.read_bytes() == content
