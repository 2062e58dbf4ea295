import sys

import pytest

from tests.connect.wire_server import command
from tests.fit.scripted import tool
from tests.support import outside

LIMIT = {"type": "integer", "minimum": 5, "maximum": 50}


def error(text):
    return {"isError": True, "content": [{"type": "text", "text": text}]}


def test_a_tool_gets_a_fitting_a_missing_a_mistyped_and_an_out_of_range_call(desk):
    desk.run("scan", "--probe", tools=[tool("notes", limit={"anyOf": [LIMIT, {"type": "null"}]})])
    sent = [arguments for _, arguments in desk.lines("calls.jsonl")]
    assert sent == [{"limit": 5}, {}, {"limit": "wrong"}, {"limit": 51}]
    assert desk.rules().count("mistake-accepted") == 3
    assert desk.scores()["error-helpfulness"] == 2


def test_only_read_only_and_allowed_tools_are_called(desk):
    tools = [
        tool("reads"),
        tool("allowed", annotations={}),
        tool("get_unmarked", annotations=None),
        tool("says_yes", annotations={"readOnlyHint": "yes"}),
        tool("both", annotations={"readOnlyHint": True, "destructiveHint": True}),
        tool("twin"),
        tool("twin", annotations={}),
    ]
    printed = desk.run("scan", "--probe", "--allow", "allowed", tools=tools)
    assert [name for name, _ in desk.lines("calls.jsonl")] == ["reads", "allowed"]
    assert "get_unmarked, says_yes, both, twin" in printed


def test_a_plain_scan_calls_nothing(desk):
    desk.run("scan", tools=[tool("reads")])
    assert desk.lines("calls.jsonl") == []


def test_a_real_id_is_given_to_a_reader_and_never_to_a_writer(desk):
    text = {"type": "string", "examples": ["n7"]}
    tools = [tool("show", id=text), tool("drop", annotations={}, id=text), tool("index")]
    desk.run("scan", "--probe", "--allow", "drop", tools=tools, results={"index": '[{"id": "n7"}]'})
    assert [name for name, sent in desk.lines("calls.jsonl") if sent == {"id": "n7"}] == ["show"]


def test_an_example_in_an_arguments_description_is_tried(desk):
    zone = {"type": "string", "description": "A zone (e.g., 'Asia/Tokyo')."}
    desk.run("scan", "--probe", tools=[tool("clock", zone=zone)])
    assert desk.lines("calls.jsonl")[0] == ["clock", {"zone": "Asia/Tokyo"}]


def test_a_key_that_the_server_repeats_is_a_finding_and_is_not_kept(desk):
    word = "open" + "sesame"
    server = {"tools": [tool("notes", limit=LIMIT)], "results": {"notes": error(f"no: {word}")}}
    printed = desk.run("scan", "--probe", "--env", f"NOTES_TOKEN={word}", **server)
    assert "error-leaks-secret" in desk.rules()
    assert desk.scores()["output-leanness"] is None
    assert word not in printed + (desk.folder / "compat.json").read_text()


def test_a_tool_that_kills_the_server_does_not_end_the_probe(desk):
    desk.run("scan", "--probe", tools=[tool("fatal"), tool("notes")], results={"fatal": "exit"})
    assert desk.scores()["output-leanness"] == 9


@pytest.mark.slow
def test_the_walk_through_goes_from_red_to_green_with_no_key(home):
    manual = (outside.ROOT / "docs" / "scan.md").read_text()
    for name, grade in (("bad", "D"), ("good", "A")):
        server = [sys.executable, outside.ROOT / "docs" / "samples" / f"{name}_server.py"]
        printed = home.run("scan", "--probe", "--", *server).stdout
        scores = "\n\n".join(printed.split("\n\n")[:3])
        assert scores in manual
        assert f"{grade}  4 of 5 axes" in scores


@pytest.mark.parametrize("padding", ["", "so " * 36])
def test_a_value_of_env_is_hidden_whatever_its_name_and_wherever_a_quote_is_cut(desk, padding):
    word = "marmalade" * 2
    server = {"tools": [tool("notes", limit=LIMIT)], "results": {"notes": error(padding + word)}}
    printed = desk.run("scan", "--probe", "--env", f"JAR={word}", **server)
    assert "<SECRET>" in printed
    assert word[:6] not in printed + (desk.folder / "compat.json").read_text()


def test_a_tool_that_always_crashes_gets_its_wrong_calls_and_an_error(desk):
    desk.run("scan", "--probe", tools=[tool("fatal", limit=LIMIT)], results={"fatal": "exit"})
    assert len(desk.lines("calls.jsonl")) == 4
    assert desk.rules().count("no-answer") == 4
    assert desk.scores()["error-helpfulness"] == 1


@pytest.mark.slow
def test_a_tool_that_hangs_gets_its_wrong_calls(desk):
    server = {"tools": [tool("slow", id={"type": "string"})], "faults": {"tools/call": "ignore"}}
    desk.run("scan", "--probe", "--timeout", 2, **server)
    assert desk.rules().count("no-answer") == 3


def test_a_server_that_does_not_come_back_ends_the_probe_with_a_finding(desk):
    server = command(desk.folder, tools=[tool("fatal", limit=LIMIT)], results={"fatal": "exit"})
    desk.run("scan", "--probe", "--", "sh", "-c", 'mkdir started && exec "$@"', "sh", *server)
    assert {"no-answer", "server-gone"} <= set(desk.rules())


def test_asking_a_person_is_not_a_crash(desk):
    asks = {"asks": {"resultType": "input_required"}}
    desk.run("scan", "--probe", tools=[tool("asks", limit=LIMIT)], results=asks)
    assert desk.scores()["error-helpfulness"] is None
