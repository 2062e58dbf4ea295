import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from forecalld.cli.main import main
from forecalld.lint.formats import annotations, markdown, text
from forecalld.lint.formats.terminal import Terminal
from forecalld.lint.gains import best_gains
from forecalld.lint.reading import read_tool_list
from forecalld.lint.refusals import InputError
from forecalld.lint.result import Review
from forecalld.lint.wording import Wording
from tests.lint.lists import line_of, parsed, saved, tool

SAY = Wording("en")
HOSTILE = "x\x1b[2J\n::error::<img src=x>|[a](http://b) @me 100%"


def review_of(content, path="tools.json"):
    return Review(path, read_tool_list(content.encode()), with_advice=True)


def lines_by_code(review):
    return {finding.issue["code"]: finding.line for finding in review.placed_issues()}


@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
def test_findings_point_at_their_lines(newline):
    nested = {"legs": {"type": "array", "items": {"properties": {"flag": {"type": "boolean"}}}}}
    content = saved(tool("first", 'Tricky "flag": ]}'), tool("run", "Go.", nested), instructions="")
    lines = lines_by_code(review_of(content.replace("\n", newline)))
    assert lines["vague_boolean"] == line_of(content, '"flag": {')
    assert lines["generic_name"] == line_of(content, '"run"')
    assert lines["too_short"] == line_of(content, '"Go."')
    assert lines["instructions_missing"] == 2


def test_an_entrys_findings_point_at_its_own_keys():
    entry = {"path": "/a", "summary": "Get a.", "parameters": [7, {"name": "size"}]}
    content = json.dumps({"endpoints": [entry]}, indent=1)
    lines = lines_by_code(review_of(content))
    assert lines["too_short"] == line_of(content, '"summary"')
    assert lines["param_no_description"] == line_of(content, '"size"') - 1


def test_making_a_suggested_change_gains_what_was_promised():
    before = Review("-", parsed(tool(), tool("lend", "Lend a copy when asked.")))
    best = best_gains(before.cards)[0]
    advice = f" {SAY('write.when')}"
    after = Review(
        "-",
        parsed(*({**t, "description": t["description"] + advice} for t in before.tool_list.tools)),
    )
    gained = [
        new["components"]["usageContext"] - old["components"]["usageContext"]
        for old, new in zip(before.report["tools"], after.report["tools"], strict=True)
    ]
    assert (best.gap, best.average) == ("when", 17.5)
    assert gained == [spot.points for spot in best.spots] == [20, 15]


def test_ties_are_in_dictionary_order():
    names = ["b", "B_c", "a1", "A", "a_z", "a"]
    review = Review("-", parsed(*(tool(name, "") for name in names)))
    assert [names[index] for index in review.worst_first()] == ["a", "A", "a_z", "a1", "b", "B_c"]


def test_hostile_names_stay_text_in_every_format():
    review = review_of(saved(tool(HOSTILE, "Go.", {HOSTILE: {}})), path="a,b:c.json")
    report = text.render(review, Terminal(SAY, colour=False))
    assert "\x1b" not in report
    assert "\n::error" not in report
    *commands, _ = annotations.github(review, SAY).split("\n")
    assert all(" file=a%2Cb%3Ac.json,line=" in line and "100%25" in line for line in commands)
    page = markdown.render(review, SAY)
    assert not any(live in page for live in ("<img", "[a]", "@me", "http://", ">|"))


def test_sarif_describes_each_rule_that_it_reports():
    content = saved(tool(description=""))
    (run,) = annotations.sarif([review_of(content, "my tools.json")], [], SAY)["runs"]
    (result,) = run["results"]
    line = line_of(content, '"description"')
    assert (result["ruleId"], result["level"]) == ("no_description", "error")
    assert [rule["id"] for rule in run["tool"]["driver"]["rules"]] == ["no_description"]
    assert result["locations"][0]["physicalLocation"] == {
        "artifactLocation": {"uri": "my%20tools.json"},
        "region": {"startLine": line, "startColumn": 7, "endLine": line, "endColumn": 20},
    }


def test_sarif_doubles_braces_and_gives_each_result_its_own_fingerprint():
    content = saved(*[tool("{0}", "")] * 3)
    (run,) = annotations.sarif([review_of(content)], ["no {file}"], SAY)["runs"]
    assert run["results"][0]["message"]["text"].startswith("{{0}}: ")
    texts = [one["message"]["text"] for one in run["results"]]
    texts += [rule["help"]["text"] for rule in run["tool"]["driver"]["rules"]]
    texts += [run["invocations"][0]["toolExecutionNotifications"][0]["message"]["text"]]
    assert not set("{}") & set("".join(texts).replace("{{", "").replace("}}", ""))
    (moved,) = annotations.sarif([review_of("\n\n" + content)], [], SAY)["runs"]
    for key in ("primaryLocationLineHash", "finding/v1"):
        prints = [one["partialFingerprints"][key] for one in run["results"]]
        assert len(set(prints)) == len(prints) > 3
        assert prints == [one["partialFingerprints"][key] for one in moved["results"]]


_KEYS = "type properties items anyOf allOf required enum const $ref $defs description a name 7"
_TEXTS = ["object", "array", "string", "null", "#", "#/$defs/a", "#/properties/a", "\ud800", "{x}"]
_VALUES = st.recursive(
    st.sampled_from([None, True, 7, 1e308, *_TEXTS]) | st.text(max_size=4),
    lambda inner: (
        st.lists(inner, max_size=3)
        | st.dictionaries(st.sampled_from(_KEYS.split()), inner, max_size=4)
    ),
    max_leaves=12,
)
_SCHEMAS = st.dictionaries(st.sampled_from(_KEYS.split()), _VALUES, max_size=4)
_TOOLS = st.fixed_dictionaries(
    {"name": st.sampled_from(["a", "b", "\ud800"])},
    optional={
        "description": st.text(max_size=9),
        "summary": st.just("Sum."),
        "parameters": st.lists(_SCHEMAS, max_size=2),
        "inputSchema": _SCHEMAS | st.builds(dict, properties=st.builds(dict, a=_SCHEMAS)),
    },
)


@pytest.mark.slow
@given(st.lists(_TOOLS, max_size=3), st.lists(_TOOLS, max_size=3), st.sampled_from(["en", "ja"]))
def test_any_list_renders_in_every_format(old, new, lang):
    say, content = Wording(lang), json.dumps(new, indent=1)
    review = review_of(content)
    assert review.compare_with(review)["breaking"] == review.changes["newIssues"] == []
    review.compare_with(review_of(json.dumps(old)))
    pages = text.render(review, Terminal(say)), markdown.render(review, say)
    assert all(page.encode() for page in (*pages, annotations.github(review, say)))
    json.dumps([review.as_json(), annotations.sarif([review], [], say)], allow_nan=False)
    assert all(1 <= each.line <= content.count("\n") + 1 for each in review.placed_issues())


@given(st.binary(max_size=20), st.integers(0, 200))
def test_any_bytes_are_read_or_refused(noise, at):
    good = saved(tool()).encode()
    try:
        tools = read_tool_list(good[:at] + noise + good[at + 3 :]).tools
    except InputError as error:
        tools = [{"name": error.code}]
    assert all(each["name"] for each in tools)


def test_a_file_is_annotated_from_a_folder_that_was_deleted(tmp_path, monkeypatch, capsys):
    file, gone = tmp_path / "tools.json", tmp_path / "gone"
    file.write_text('{"tools": [{"name": "get"}]}')
    gone.mkdir()
    monkeypatch.chdir(gone)
    gone.rmdir()
    assert main(["lint", "--format", "github", str(file)]) == 0
    assert f"file={file.as_posix()}" in capsys.readouterr().out
