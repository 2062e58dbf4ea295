import json

import pytest

from forecalld.cli.main import main
from tests.lint.lists import THOROUGH, saved, tool

BLANK = {"type": "string", "pattern": "^(?!-)"}


@pytest.fixture
def project(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "tools.json").write_text(saved(tool("find", THOROUGH, {"a": BLANK, "b": BLANK})))
    return tmp_path


def accept(project, *entries):
    tables = (
        "".join(f'{key} = "{value}"\r\n' for key, value in {"reason": "We know.", **entry}.items())
        for entry in entries
    )
    content = "".join(f"[[accept]]\r\n{table}" for table in tables)
    (project / "forecall-accepted.toml").write_bytes(content.encode("utf-8-sig"))


@pytest.mark.parametrize(
    ("gate", "code", "key", "prefix"),
    [
        (["--target", "openai"], "refused_schema", "at", "inputSchema.properties."),
        (["--fail-on", "major"], "param_no_description", "param", ""),
    ],
)
def test_an_entry_accepts_only_its_own_finding(project, capsys, gate, code, key, prefix):
    first, second = ({"code": code, "tool": "find", key: prefix + name} for name in "ab")
    accept(project, first, {**second, "tool": "other"})
    assert main(["lint", "tools.json", *gate]) == 1
    assert f"nothing matches the entry for other: {code}" in capsys.readouterr().err
    accept(project, first, second)
    assert main(["lint", "tools.json", *gate]) == 0
    assert "We know." in capsys.readouterr().out
    assert main(["lint", "tools.json", *gate, "--format", "sarif"]) == 0
    assert code not in capsys.readouterr().out


def test_the_plain_json_stays_as_it_is(project, capsys):
    main(["lint", "tools.json", "--json"])
    before = capsys.readouterr()
    accept(project, {"code": "param_no_description", "tool": "find"}, {"code": "refused_name"})
    main(["lint", "tools.json", "--json"])
    assert capsys.readouterr() == before


def test_a_breaking_change_can_be_accepted(project, capsys):
    (project / "new.json").write_text(saved())
    diff = ["diff", "tools.json", "new.json", "--fail-on-breaking", "--json"]
    assert main(diff) == 1
    accept(project, {"code": "tool_removed", "tool": "find"})
    capsys.readouterr()
    assert main(diff) == 0
    assert json.loads(capsys.readouterr().out)["accepted"][0]["reason"] == "We know."


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b'[[accept]]\ncode = "too_short"\nreason = " "', "entry 1 has no reason"),
        (b'[[accept]]\ncode = "tooshort"\nreason = "x"', "did you mean too_short?"),
        (b'[[accept]]\ntools = "a"', "unknown key tools"),
        (b'[[accept]]\ntool = ["a"]', "not text"),
        (b'[accept]\ncode = "too_short"', "[[accept]]"),
        (b"code = too_short", "line 1"),
        ("[[accept]]".encode("utf-16"), "not UTF-8"),
        (None, "cannot read"),
    ],
)
def test_a_wrong_file_is_explained(project, capsys, content, cause):
    if content:
        (project / "ours.toml").write_bytes(content)
    assert main(["lint", "tools.json", "--accept", "ours.toml"]) == 2
    assert cause in capsys.readouterr().err
