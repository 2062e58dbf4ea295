import json
import socket
from contextlib import ExitStack

import pytest

from forecalld.connect.dump import capture, encode
from forecalld.connect.session import connect
from forecalld.connect.target import Target
from forecalld.errors import ForecallError
from tests.connect.wire_server import GOOD, INFO, command, listening, serving


def nested(depth):
    value = {}
    for _ in range(depth):
        value = {"items": value}
    return value


ODD_TOOLS = [
    GOOD,
    {"name": "no_schema"},
    {"name": "snake", "input_schema": {}, "annotations": {"readOnlyHint": "yes", "own": 1}},
    {"name": 7, "description": 5, "inputSchema": {"type": "array", "required": "a"}},
    {"name": "half", "description": "cut \ud83d", "inputSchema": {"maximum": 10**40}},
    {"name": "deep", "inputSchema": nested(300)},
    None,
]


def dumped(target, seconds=30):
    with connect(target, seconds) as session:
        return json.loads(encode(capture(session)))


def stdio(folder, **spec):
    return Target("stdio", tuple(command(folder, **spec)))


@pytest.mark.parametrize("modern", [False, True])
@pytest.mark.parametrize("transport", ["stdio", "json", "events", "sse"])
def test_every_page_is_kept_as_it_was_on_the_wire(tmp_path, transport, modern):
    with ExitStack() as stack:
        target = stdio(tmp_path, tools=ODD_TOOLS, modern=modern)
        if transport != "stdio":
            url, _ = stack.enter_context(serving(transport, tools=ODD_TOOLS, modern=modern))
            target = Target("http", url=url)
        document = dumped(target)
    assert json.dumps(document["tools"]) == json.dumps(ODD_TOOLS)
    assert (document["server"], document["instructions"]) == (INFO, "Be kind.")


def test_an_old_http_session_carries_its_version_and_is_ended():
    with serving("json") as (url, seen):
        dumped(Target("http", url=url, headers={"X-Team": "blue"}))
    listing = next(request for request in seen if b"tools/list" in request.body)
    assert listing.headers["MCP-Protocol-Version"] == "2025-06-18"
    assert all(request.headers["X-Team"] == "blue" for request in seen)
    assert "DELETE" in [request.command for request in seen]


@pytest.mark.parametrize(
    "spec",
    [
        {"faults": {"server/discover": "exit"}},
        {"faults": {"server/discover": "ignore"}},
        {"modern": True, "start_seconds": 0.3},
        {"noise": 'Listening...\n{"level": "info"}\n[1]\n'},
        {"noise": "banner with no newline"},
        {"noise": '{"jsonrpc": "2.0", "id": "p", "method": "ping"}\n'},
    ],
)
def test_quirks_do_not_lose_the_list(tmp_path, monkeypatch, spec):
    monkeypatch.setattr("forecalld.connect.session.DISCOVER_SECONDS", 0.2)
    assert dumped(stdio(tmp_path, **spec))["tools"] == [GOOD]


def listing(result):
    return {"faults": {"tools/list": '{"jsonrpc": "2.0", "id": ID, "result": ' + result + "}"}}


@pytest.mark.parametrize(
    ("spec", "cause"),
    [
        ({"faults": {"tools/list": "exit"}}, "exited with status 3\n  stderr: fatal: no database"),
        ({"endless": "repeating"}, "repeats a cursor"),
        pytest.param({"endless": "advancing"}, "at page 1,001", marks=pytest.mark.slow),
        pytest.param({"flood": True}, "larger than 64 MiB", marks=pytest.mark.slow),
        (listing("{}"), "no `tools` array"),
        (listing("[]"), "not an object"),
        (listing('{"tools": ' + "[" * 500 + "]" * 500 + "}"), "nested over 400"),
        # Whether Python can parse this depends on its version.
        (listing('{"tools": ' + "[" * 50_000 + "]" * 50_000 + "}"), "nested (too deeply|over 400)"),
        (listing('{"tools": [' + "9" * 5000 + "]}"), "number too long"),
    ],
    ids=lambda value: value[:20] if isinstance(value, str) else "",
)
def test_a_broken_server_is_named_for_its_fault(tmp_path, spec, cause):
    with pytest.raises(ForecallError, match=cause):
        dumped(stdio(tmp_path, **spec))


def test_numbers_that_json_lacks_still_give_valid_json(tmp_path):
    target = stdio(tmp_path, **listing('{"tools": [{"NaN": NaN, "low": -Infinity}]}'))
    with connect(target, 30) as session:
        content = encode(capture(session))
    tools = json.loads(content, parse_constant=pytest.fail)["tools"]
    assert tools == [{"NaN": None, "low": float("-inf")}]


def test_a_missing_program_is_named():
    with pytest.raises(ForecallError, match="`no-such-program` could not be started: No such"):
        dumped(Target("stdio", ("no-such-program",)))


@pytest.mark.parametrize("transport", ["http", "sse"])
@pytest.mark.parametrize("status", [401, 403, 404, 500, 302])
def test_an_http_refusal_names_its_status(transport, status):
    with listening(lambda request: request.reply(200)) as (elsewhere, followed):
        moved = {"Location": elsewhere}
        with (
            listening(lambda request: request.reply(status, headers=moved)) as (url, _),
            pytest.raises(ForecallError, match=f"HTTP {status}"),
        ):
            dumped(Target(transport, url=url))
    assert not followed


def test_a_refused_post_on_the_old_transport_does_not_hang():
    with serving("sse", post_status=401) as (url, _), pytest.raises(ForecallError, match="401"):
        dumped(Target("sse", url=url))


def test_a_closed_port_is_reported_without_the_query():
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        url = f"http://127.0.0.1:{unused.getsockname()[1]}/mcp"
        with pytest.raises(ForecallError, match="cannot talk to") as caught:
            dumped(Target("http", url=f"{url}?key=opensesame"))
    assert "opensesame" not in str(caught.value)


def test_a_call_that_kills_the_server_is_a_reply_and_the_next_one_works(tmp_path):
    with connect(stdio(tmp_path, results={"bad": "exit"}), 30) as session:
        assert session.call("bad", {}).kind == "no_answer"
        assert session.call("good", {}).text == "done"


def page_of(names, **more):
    return {"tools": [{"name": name} for name in names], **more}


@pytest.mark.parametrize(
    ("after_empty", "names"),
    [
        (page_of("c"), "abc"),
        (page_of("c", nextCursor=""), "abc"),
        (page_of("c", nextCursor="last"), "abcd"),
        (page_of("a", nextCursor="2"), "ab"),
        (page_of("ac", nextCursor="2"), "abc"),
        (None, "ab"),
        ("exit", "ab"),
        pytest.param("ignore", "ab", marks=pytest.mark.slow),
    ],
)
def test_an_empty_cursor_is_followed_once(tmp_path, after_empty, names):
    pages = {"first": page_of("a", nextCursor="2"), "2": page_of("b", nextCursor="")}
    pages |= {"": after_empty, "last": page_of("d")}
    with connect(stdio(tmp_path, pages=pages), 30) as session:
        assert [tool["name"] for tool in session.list_tools()] == list(names)
        assert session.call("a", {}).text == "done"


@pytest.mark.parametrize("shows_paths", [False, True])
def test_paths_are_shown_only_when_asked_for_and_secrets_never(tmp_path, shows_paths):
    key = "ghp_" + "a1B2" * 9
    said = f"at file://{tmp_path}/a.js:3 and {tmp_path}/{key} and /home/nobody-here/x/b.js"
    script = ("sh", "-c", 'printf "%s" "$1" | tr + " " >&2', "sh", said.replace(" ", "+"))
    with pytest.raises(ForecallError) as caught:
        dumped(Target("stdio", script, shows_paths=shows_paths))
    last_words = str(caught.value).partition("stderr:")[2]
    assert ("/a.js:3" in last_words) == shows_paths
    assert key not in last_words
    assert "nobody-here" not in last_words
