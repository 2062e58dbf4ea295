import json
import os
import pty
import subprocess

import pytest

from tests.lint.lists import SAMPLES, THOROUGH, codes, line_of, saved, tool
from tests.support import events
from tests.support.home import BIN

WEAK = saved(tool(), tool("lend", "Lend a copy to somebody."))


def test_json_is_the_reference_byte_for_byte(home):
    done = home.run("lint", "--json", "-", stdin=(SAMPLES / "made-up-json-rpc.json").read_bytes())
    assert done.stdout == (SAMPLES / "made-up-json-rpc.expected.json").read_text().rstrip() + "\n"
    assert "instructions were not checked" in done.stderr


def test_the_report_leads_with_the_best_change_and_its_line(home):
    home.write("tools.json", WEAK)
    done = home.run("lint", "tools.json")
    parts = [
        "34.5 / 100",
        "Use this when",
        f"tools.json:{line_of(WEAK, 'Lend a')}",
        "31 / 100  lend",
    ]
    places = [done.stdout.index(part) for part in [*parts, "What static scoring cannot tell"]]
    assert places == sorted(places)
    assert (done.stderr, "\x1b" in done.stdout) == ("", False)


@pytest.mark.parametrize(("lang", "word"), [("en", "Entries"), ("ja", "エントリ")])
def test_entries_are_called_entries(home, lang, word):
    done = home.run("lint", SAMPLES / "made-up-entries-openapi.json", "--lang", lang)
    assert done.stdout.count(f"\n{word}") == 2


@pytest.mark.parametrize(("no_color", "coloured"), [("", True), ("1", False)])
def test_a_terminal_gets_colour_unless_no_color_is_set(home, no_color, coloured):
    ours, theirs = pty.openpty()
    command = [BIN / "forecall", "lint", home.write("tools.json", saved(tool(description="")))]
    subprocess.run(command, stdout=theirs, env={**home.env, "NO_COLOR": no_color}, check=True)
    assert (b"\x1b[1m" in os.read(ours, 4096)) is coloured
    os.close(ours)
    os.close(theirs)


def test_each_failed_gate_adds_a_line_after_the_report(home):
    gates = ["--fail-on", "major", "--min-tool-score", "38", "--fail-under", "34.6"]
    done = home.run("lint", "-", "--json", *gates, stdin=WEAK, status=1)
    average, tools, issues = done.stderr.splitlines()
    assert json.loads(done.stdout)["scoreAvg"] == 34.5
    assert "34.5 is below 34.6" in average
    assert tools.endswith(": lend (31)")
    assert ": find_book: too_short, find_book: no_usage_context, lend: restates_name" in issues
    passing = ["--fail-on", "critical", "--min-tool-score", "31", "--fail-under", "34.5"]
    home.run("lint", "-", *passing, stdin=WEAK)


def test_a_gates_list_stops_after_ten(home):
    content = saved(*(tool(f"t{number}", "") for number in range(13)))
    done = home.run("lint", "-", "--fail-on", "critical", stdin=content, status=1)
    assert done.stderr.endswith("t9: no_description, … +3\n")


@pytest.mark.parametrize("option", ["--fail-under=", "--fail-under=nan", "--min-tool-score=101"])
def test_a_wrong_option_is_text_and_help_even_with_json(home, option):
    done = home.run("lint", "--json", "-", option, status=2)
    assert (done.stdout, "gates (exit 1" in done.stderr) == ("", True)


def test_several_files_are_keyed_by_path_and_one_error_spoils_no_other(home):
    home.write("a.json", WEAK)
    reports = home.json("lint", "gone.json", "a.json", ".", status=2)
    assert reports["gone.json"] == {"error": {"code": "not_found", "file": "gone.json"}}
    assert reports["a.json"]["scoreAvg"] == 34.5
    assert reports["."]["error"]["code"] == "unreadable"


def test_the_refusal_names_the_flag_that_raises_the_limit(home):
    content = saved(*(tool(f"t{number}") for number in range(201)))
    assert "--max-tools" in home.run("lint", "-", stdin=content, status=2).stderr
    assert home.json("lint", "-", "--max-tools", "201", stdin=content)["toolCount"] == 201
    assert home.json("lint", "/dev/zero", status=2)["error"]["code"] == "input_too_large"


def test_advice_is_counted_but_changes_neither_scores_nor_gates(home):
    content = saved(tool(description="Search\u200b the catalogue."))
    assert "1 found; --advice shows them" in home.run("lint", "-", stdin=content).stdout
    report = home.json("lint", "-", "--advice", "--fail-on", "critical", stdin=content)
    assert codes(report.pop("advice")) == ["hidden_unicode"]
    assert report.pop("tokens")[0]["name"] == "find_book"
    assert report == home.json("lint", "-", stdin=content)
    home.run("lint", "-", "--fail-on-advice", "critical", stdin=content, status=1)


def test_with_a_baseline_only_what_is_new_fails(home):
    gates = ["--fail-on=minor", "--fail-under=90", "--min-tool-score=90", "--fail-on-advice=minor"]
    old = tool("a.b", THOROUGH), tool("lend", "Lend a copy to somebody.")
    gates += ["--baseline", home.write("old.json", saved(*old))]
    home.run("lint", "-", *gates, stdin=saved(*old))
    done = home.run("lint", "-", *gates, stdin=saved(*old, tool("c.d", "")), status=1)
    assert [line.rpartition("): ")[2] for line in done.stderr.splitlines()[1:]] == [
        "c.d (25)",
        "c.d: no_description",
        "c.d: refused_name",
    ]


def test_diff_fails_on_a_breaking_change_only_when_asked(home):
    home.write("old.json", saved(tool(properties={"year": {"type": "string"}})))
    home.write(
        "new.json", saved(tool(description=THOROUGH, properties={"year": {"type": "number"}}))
    )
    said = home.run("diff", "old.json", "new.json").stdout
    assert "The type of year changed from string to number." in said
    assert "Resolved issues" in said
    done = home.run(
        "diff", "old.json", "new.json", "--fail-on-breaking", "--format=github", status=1
    )
    assert done.stdout.startswith("::error file=new.json,line=")
    assert "find_book: type_changed" in done.stderr
    assert home.json("diff", "old.json", "old.json", "--fail-on-breaking")["change"] == 0
    assert "gone.json" in home.run("diff", "gone.json", "new.json", status=2).stderr


def test_lint_loads_nothing_heavy_and_no_network_code(home):
    done = home.run("lint", "-", stdin=WEAK, env={"PYTHONPROFILEIMPORTTIME": "1"})
    loaded = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "forecalld.lint.report" in loaded
    assert not loaded & {"rich", "pydantic", "tomlkit", "mcp", "httpx", "socket", "jsonschema"}
    # From Python 3.14, argparse itself loads it, for its colours.
    assert "dataclasses" not in loaded or "_colorize" in loaded
    assert "rules version 2" in home.run("lint", "-v").stdout


def test_field_ranks_first_the_argument_that_agents_get_wrong_most(home, local_sensor):
    text = {"type": "string"}
    content = saved(tool(properties={"title": text, "since": text, "to": text}), tool("lend"))
    local_sensor.start()
    for number in range(3):
        where = {"session_id": f"talk-{number}"}
        local_sensor.send(events.call("library", "find_book", {}, error="Window too wide", **where))
        local_sensor.send(events.call("library", "find_book", {"since": "2024"}, **where))
    local_sensor.send(events.call("library", "find_book", error="Unable to parse 'title'"))
    local_sensor.send(events.call("other", "lend", error="Closed"))
    field = home.json("lint", "-", "--field", "library", stdin=content)["field"]
    assert [(a["param"], a["failures"]) for a in field["arguments"]] == [("since", 3), ("title", 1)]
    assert [(each["name"], each["failures"]) for each in field["tools"]] == [("find_book", 4)]
    said = home.run("lint", "-", "--field", "library", stdin=content).stdout
    assert f"<stdin>:{line_of(content, 'since')}  find_book: since: in 3 of" in said
    assert "3× Window too wide\n          fixed by: adding `since`" in said


def test_field_with_no_kb_says_so(home):
    assert "holds no failures" in home.run("lint", "-", "--field", "library", stdin=WEAK).stdout
