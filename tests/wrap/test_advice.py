import json
import os

import pytest

from tests.support import events
from tests.support.waiting import wait_until
from tests.wrap.client import REFUSAL, RIGHT, SERVER, WRONG, Client, entry, run, teach

slow = pytest.mark.slow


def calls(sensor):
    return sensor.status()["calls"]


def test_a_pitfall_is_told_in_the_description_and_after_the_failure(local_sensor, home):
    with Client(home) as early:
        before = early.descriptions()
        teach(home)
        assert early.descriptions() == before == {"search": "Finds orders.", "get.order": None}
    with Client(home) as client:
        told = client.descriptions()
        error, hint = client.call("search", WRONG)
        assert client.call("search", RIGHT) == ["x"]
        assert client.descriptions() == told
    assert told["search"].startswith("Finds orders.\n\nForecall: ")
    assert "is not allowed" in told["search"]
    assert told["get.order"] is None
    assert error == REFUSAL
    assert "`q`" in hint
    assert "`query`" in hint
    assert calls(local_sensor) == {"seen": 6, "failed": 3}
    assert local_sensor.files_holding("late orders") == []


@slow
def test_with_hints_off_nothing_is_added_and_calls_are_still_recorded(local_sensor, home):
    local_sensor.configure({"wrap.hints": False})
    teach(home)
    with Client(home) as client:
        assert client.descriptions()["search"] == "Finds orders."
        assert client.call("search", WRONG) == [REFUSAL]
    assert calls(local_sensor) == {"seen": 5, "failed": 3}


@slow
@pytest.mark.parametrize(
    "settings",
    [
        {"sensor.enabled": False},
        {"sensor.without": ["claude-desktop"]},
        {"sensor.paused_until": "resume"},
        {"ignore.servers": ["shop"]},
        {"ignore.tools": ["search"]},
        {"ignore.projects": ["~"]},
    ],
    ids=str,
)
def test_nothing_is_recorded_or_sent_without_consent(sensor, home, kb, settings):
    sensor.configure(settings)
    with Client(home) as client:
        client.descriptions()
        client.call("search", WRONG)
    assert sensor.status()["daemon"]["running"]
    assert calls(sensor) == {"seen": 0, "failed": 0}
    assert sensor.files_holding("is not allowed") == sensor.files_holding("Finds orders") == []


@slow
def test_a_root_that_the_client_names_can_be_ignored(local_sensor, home):
    local_sensor.configure({"ignore.projects": ["/work/secret plan"]})
    with Client(home) as client:
        client.call("search", RIGHT)
        client.send({"result": {"roots": [{"uri": "file:///work/secret%20plan"}]}})
        client.call("search", WRONG)
    assert calls(local_sensor) == {"seen": 1, "failed": 0}


@slow
def test_a_call_reaches_a_remote_kb_through_the_gate(sensor, home, kb):
    sensor.configure({"sensor.send": "failures"})
    failure = {"content": [{"type": "text", "text": "no ann@example.com"}], "isError": True}
    with Client(home) as client:
        client.call("search", {"raw": {"result": failure}})
    [body] = kb.wait_for(1)
    assert (body["server"], body["error_text"]) == ("shop", "no <EMAIL>")
    assert body["env"] == {"client": "claude-desktop"}


@slow
def test_only_finished_calls_count_and_a_protocol_error_passes_unchanged(local_sensor, home):
    teach(home, conversations=1)
    answers = [
        {"result": {"resultType": "input_required", "inputRequests": {}}},
        {"result": {"task": {"taskId": "1"}}},
        {"error": {"code": -32602, "message": REFUSAL}},
    ]
    with Client(home) as client:
        cancelled = client.begin("tools/call", {"name": "hang"})
        client.send({"method": "notifications/cancelled", "params": {"requestId": cancelled}})
        for answer in answers:
            line = client.ask("tools/call", {"name": "search", "arguments": {"raw": answer}})
            assert json.loads(line).items() >= answer.items()
    assert calls(local_sensor) == {"seen": 3, "failed": 2}


@slow
def test_a_result_that_is_too_large_passes_and_is_counted_as_dropped(local_sensor, home):
    with Client(home) as client:
        assert client.call("big", {"size": 20_000_000}) == ["x" * 20_000_000]
    status = local_sensor.status()
    assert (status["calls"]["seen"], status["dropped"]) == (0, {"too_large": 1})


@slow
def test_a_server_that_dies_at_its_start_is_recorded_with_its_reason(local_sensor, home):
    program = "import os; print('starting'); raise KeyError('bad ' + os.environ['SHOP_KEY'])"
    done = run(home, entry(home, [SERVER[0], "-c", program]), env={"SHOP_KEY": "plainword"})
    assert (done.returncode, done.stdout) == (1, b"starting\n")
    assert b"KeyError: 'bad plainword'" in done.stderr
    [failure] = home.json("failures")
    assert (failure["server"], failure["tool"]) == ("shop", "(start)")
    assert (
        failure["text"] == "The server exited with status 1 at its start: KeyError: 'bad <SECRET>'"
    )


@slow
def test_a_server_that_dies_during_a_call_fails_that_call(local_sensor, home):
    with Client(home) as client:
        arguments = {"exit": 3, "saying": "fatal: out of connections"}
        assert client.ask("tools/call", {"name": "search", "arguments": arguments}) == b""
    assert client.process.returncode == 3
    [failure] = home.json("failures")
    assert failure["tool"] == "search"
    assert failure["text"].startswith("The server exited with status 3 during the call")


@slow
def test_a_server_that_the_client_stops_has_not_failed(local_sensor, home):
    with Client(home) as client:
        client.call("search", RIGHT)
        wait_until(lambda: calls(local_sensor)["seen"])
        client.begin("tools/call", {"name": "hang"})
        client.process.terminate()
        client.process.wait(30)
    assert calls(local_sensor) == {"seen": 1, "failed": 0}


def lister(home, pages):
    """A server that gives those pages of tools, one for each request."""
    answers = [{"id": number, "result": page} for number, page in enumerate([{}, *pages], 1)]
    script = 'for answer; do read _; printf "%s\\n" "$answer"; done; read _; exit 0'
    return Client(home, entry(home, ["sh", "-c", script, "sh", *map(json.dumps, answers)]))


@slow
def test_a_tool_list_is_kept_redacted_and_can_be_searched(local_sensor, home):
    local_sensor.configure({"ignore.tools": ["payroll"]})
    schema = {"type": "object", "required": ["order"]}
    refund = {"name": "refund", "description": "Refunds ann@example.com.", "inputSchema": schema}
    pages = [
        {"tools": [refund, {"name": "payroll"}], "nextCursor": "2"},
        {"tools": [{"name": "ship", "description": "Ships a parcel.", "inputSchema": schema}]},
    ]
    file = home.state / "wrapped-tools" / "shop.json"
    with lister(home, pages) as client:
        client.ask("tools/list")
        client.ask("tools/list", {"cursor": "2"})
        wait_until(file.exists)
    assert json.loads(file.read_text())["tools"] == [
        refund | {"description": "Refunds <EMAIL>."},
        *pages[1]["tools"],
    ]
    assert "ship" in home.run("search", "ship a parcel").stdout
    assert "refund" in home.run("lint", file, status=None).stdout


@slow
def test_a_note_on_a_whole_server_stands_in_one_description(local_sensor, home):
    home.run("kb", "note", "--server", "shop", "Amounts are in cents.")
    with Client(home) as client:
        assert json.dumps(client.descriptions()).count("Amounts are in cents.") == 1
        home.run("pause", "--all")
    with Client(home) as client:
        assert "cents" not in json.dumps(client.descriptions())


@slow
def test_an_agent_is_not_warned_of_a_start_that_failed_once_the_server_runs(local_sensor, home):
    for _ in range(3):
        run(home, entry(home, ["sh", "-c", "echo 'Error: SHOP_URL is required' >&2; exit 1"]))
    assert home.json("failures")[0]["count"] == 3
    start = {"hook_event_name": "SessionStart", "session_id": "new", "cwd": os.getcwd()}
    local_sensor.add_server("shop", {"command": "shop"})
    assert local_sensor.hook(start) + local_sensor.hook(events.call()) == ""
