import json

import pytest

from tests.fit.scripted import tool
from tests.fit.test_probe import LIMIT, error

PICTURE = {"type": "image", "mimeType": "image/png", "data": "AAAA"}


def test_the_tool_gets_the_arguments_and_its_answer_is_shown_as_text(desk):
    result = {"content": [{"type": "text", "text": "two\nlines\x1b[2J"}, PICTURE]}
    server = {"tools": [tool("drop", annotations={}, limit=LIMIT)], "results": {"drop": result}}
    printed = desk.run("call", "drop", "--args", '{"limit": 7}', **server)
    assert desk.lines("calls.jsonl") == [["drop", {"limit": 7}]]
    assert printed.startswith("two\nlines")
    assert printed.endswith("[image, image/png, 3 bytes]\n")
    assert "\x1b" not in printed
    given = f"@{desk.write('args.json', {'limit': 7})}"
    assert json.loads(desk.run("call", "drop", "--json", "--args", given, **server)) == result


@pytest.mark.parametrize(
    ("name", "result", "status", "said"),
    [
        ("notes", error("no notes"), 1, "no notes"),
        ("notes", {"structuredContent": {}}, 1, "'count' is a required property"),
        ("notes", "exit", 2, "exited with status 1"),
        ("note", "done", 2, "did you mean `notes`?"),
    ],
)
def test_the_status_says_what_went_wrong(desk, name, result, status, said):
    notes = tool("notes") | {"outputSchema": {"required": ["count"]}}
    assert said in desk.run("call", name, status=status, tools=[notes], results={"notes": result})


@pytest.mark.parametrize("given", ["{limit: 5}", "[1]", '{"a": NaN}', '{"a": 1e999}', "[" * 2000])
def test_arguments_that_are_no_json_object_start_no_server(desk, given):
    assert "--args is not" in desk.run("call", "notes", "--args", given, "--", "false", status=2)


def test_a_trace_shows_both_directions_and_no_secret(desk):
    key, password = "open" + "sesame", "marma" + "lade"
    words = ("--env", f"NOTES_TOKEN={key}", "--args", json.dumps({"password": password}))
    server = {"tools": [tool("notes")], "results": {"notes": f"sent {key}"}}
    printed = desk.run("call", "notes", "--trace", *words, **server)
    assert '> {"jsonrpc": "2.0", "id": 4, "method": "tools/call"' in printed
    assert '< {"jsonrpc": "2.0", "id": 4, "result"' in printed
    assert key not in printed
    assert password not in printed
