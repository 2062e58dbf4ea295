import json
import socket
import subprocess
import sys
import threading

import pytest
from hypothesis import given
from hypothesis import strategies as st

from forecalld.serve import relay_wire
from tests.connect.wire_server import META, listening, serving
from tests.support.waiting import wait_until

KEY = "test-" + "key"
RELAY = [sys.executable, "-m", "forecalld", "mcp"]
HANDSHAKE = [
    {"jsonrpc": "2.0", "id": 0, "method": "initialize", "params": {}},
    {"jsonrpc": "2.0", "method": "notifications/initialized"},
]


def request(method, **params):
    return {"jsonrpc": "2.0", "id": 1, "method": method, "params": params}


def modern(method, **params):
    return request(method, **params, _meta={f"{META}protocolVersion": "2026-07-28"})


def relay(home, url, *messages):
    lines = "".join(f"{m if isinstance(m, str) else json.dumps(m)}\n" for m in messages)
    env = {"FORECALL_API_KEY": KEY, "FORECALL_MCP_URL": url}
    return home.run("mcp", stdin=lines, env=env).stdout.splitlines()


def test_messages_pass_unchanged_both_ways(home):
    asked = '{"jsonrpc":"2.0", "id":"a","method":"x/y","own":1.10,"params":{"t":"\\ud83d é"}}'
    answered = '{"id": "a",\n"jsonrpc": "2.0", "result": {"n": 1e999, "t": "\\ud83d"}, "own": 1}'
    with listening(lambda request: request.reply(200, answered)) as (url, seen):
        assert relay(home, url, asked) == [answered.replace("\n", "")]
    assert (seen[0].body.decode(), seen[0].headers["Authorization"]) == (asked, f"Bearer {KEY}")


def test_an_old_session_is_carried_and_ended(home):
    with serving("events") as (url, seen):
        answers = relay(home, url, *HANDSHAKE, request("tools/list"))
    assert json.loads(answers[1])["result"]["tools"][0]["name"] == "good"
    assert {(r.headers["Mcp-Session-Id"], r.headers["MCP-Protocol-Version"]) for r in seen[1:]} == {
        ("s1", "2025-06-18")
    }
    assert "DELETE" in [request.command for request in seen]


def test_a_modern_request_gets_its_routing_headers(home):
    with serving("json", modern=True) as (url, seen):
        relay(home, url, modern("tools/call", name="é\n", arguments={}))
    sent = [seen[0].headers[name] for name in ("MCP-Protocol-Version", "Mcp-Method", "Mcp-Name")]
    assert sent == ["2026-07-28", "tools/call", "=?base64?w6kK?="]


def test_an_argument_marked_for_a_header_goes_into_one():
    def message(value):
        return relay_wire.read_message(json.dumps(value).encode())

    schema = {"properties": {"region": {"type": "string", "x-mcp-header": "Region"}}}
    routing = relay_wire.Routing()
    tools = {"id": 1, "result": {"tools": [{"name": "find", "inputSchema": schema}]}}
    routing.learn(message(modern("tools/list")), message(tools))
    call = modern("tools/call", name="find", arguments={"region": "eu"})
    assert routing.headers(message(call))["Mcp-Param-Region"] == "eu"


def test_each_refusal_is_an_error_that_names_the_status_and_no_redirect_is_followed(home):
    versions = {"code": -32022, "message": "no", "data": {"supported": ["2025-11-25"]}}
    bodies = {401: json.dumps({"error": f"invalid {KEY}"}), 400: json.dumps({"error": versions})}

    def refuse(request):
        status = json.loads(request.body)["id"]
        request.reply(status, bodies.get(status, "<html>"), headers={"Location": "/elsewhere"})

    statuses = [200, 307, 400, 401, 503]
    with listening(refuse) as (url, seen):
        lines = relay(home, url, *({**request("ping"), "id": status} for status in statuses))
    errors = {answer["id"]: answer["error"] for answer in map(json.loads, lines)}
    assert all(f"HTTP {status}" in errors[status]["message"] for status in statuses)
    assert (errors[400]["code"], errors[400]["data"]) == (-32022, versions["data"])
    assert KEY not in "".join(lines)
    assert len(seen) == len(statuses)


def test_bad_lines_and_a_dead_kb_are_errors_and_the_relay_goes_on(home):
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        url = f"http://127.0.0.1:{unused.getsockname()[1]}"
        lines = relay(home, url, "{", "[" * 100_000, "7", request("ping"))
    assert [json.loads(line)["error"]["code"] for line in lines] == [-32700, -32700, -32600, -32000]


def test_an_expired_session_is_renewed_unseen(home):
    sessions = iter(["old", "new"])

    def kb(request):
        message = json.loads(request.body or "{}")
        answer = json.dumps({"jsonrpc": "2.0", "id": message.get("id"), "result": {}})
        if message.get("method") == "initialize":
            request.reply(200, answer, headers={"Mcp-Session-Id": next(sessions)})
        else:
            expired = request.headers["Mcp-Session-Id"] == "old" and "id" in message
            request.reply(404 if expired else 200, answer)

    with listening(kb) as (url, _):
        answers = [json.loads(line) for line in relay(home, url, *HANDSHAKE, request("ping"))]
    assert [(answer["id"], answer["result"]) for answer in answers] == [(0, {}), (1, {})]


def test_progress_arrives_at_once_and_cancelling_closes_the_stream(home):
    closed = threading.Event()
    progress = '{"jsonrpc": "2.0", "method": "notifications/progress"}'

    def kb(request):
        request.reply(200, f"data: {progress}\n\n", "text/event-stream")
        request.rfile.read(1)
        closed.set()

    cancel = {"jsonrpc": "2.0", "method": "notifications/cancelled", "params": {"requestId": 1}}
    with listening(kb) as (url, seen):
        env = home.env | {"FORECALL_API_KEY": KEY, "FORECALL_MCP_URL": url}
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
        with subprocess.Popen(RELAY, env=env, **pipes) as process:
            print(json.dumps(modern("tools/call", name="slow")), file=process.stdin, flush=True)
            assert process.stdout.readline() == progress + "\n"
            print(json.dumps(cancel), file=process.stdin, flush=True)
            wait_until(closed.is_set)
            assert process.communicate()[0] == ""
    assert len(seen) == 1


@pytest.mark.parametrize("ending", [b"\n", b"\r\n", b"\r"])
@given(size=st.integers(1, 40))
def test_events_are_the_same_however_the_stream_is_cut(ending, size):
    stream = b": hi\nid: 1\ndata:\n\nevent: other\ndata: x\n\ndata: {\ndata:}\n\ndata: last"
    stream = stream.replace(b"\n", ending)
    chunks = [stream[start : start + size] for start in range(0, len(stream), size)]
    assert list(relay_wire.event_data(chunks)) == [b"{\n}", b"last"]
