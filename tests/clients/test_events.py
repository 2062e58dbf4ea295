"""Each client's events reach the queue as the same observation, and get an answer it accepts."""

import json
import os
from datetime import UTC, datetime

from hypothesis import given, settings
from hypothesis import strategies as st

from forecalld.clients.events.reader import read_event
from forecalld.config import Config
from forecalld.outbox.bodies import to_queued
from forecalld.sensor.digests import Digests
from forecalld.sensor.directory import Directory
from forecalld.sensor.observe import Arrival, observe
from tests.support import events


def seen(sensor):
    return [
        (body["env"]["client"], body["server"], body["tool"], body["is_error"], body["error_text"])
        for body in sensor.queued()
    ]


def held(sensor, kb):
    kb.stop()
    sensor.start()
    return sensor


def transcript_line(name):
    return json.dumps(events.captured(f"codex-{name}.transcript-line")) + "\n"


def cursor(name, **fields):
    common = {"conversation_id": "c", "cursor_version": "3.0", "workspace_roots": []}
    return {"hook_event_name": name, **common, **fields}


def test_alias_with_double_underscores_is_not_split(sensor, kb):
    held(sensor, kb).add_server("old__db", {"command": "db"})
    sensor.send(events.call("my.co__db v2", tool_name="mcp__my_co__db_v2__is__error"))
    sensor.send(events.call(tool_name="mcp__old__db__query", mcp_server=None))
    sensor.send(events.call(tool_name="mcp__plain__a__b", mcp_server=None))
    names = [row[1:3] for row in seen(sensor)]
    assert names == [("my.co__db v2", "is__error"), ("old__db", "query"), ("plain", "a__b")]


def test_codex_failures_are_read_from_the_transcript_once_each(sensor, kb):
    servers = sensor.home.write("config.toml", '[mcp_servers.my-demo]\ncommand = "demo"\n')
    sensor.configure({"clients.codex": str(servers)})
    second = transcript_line("rpc-error")
    transcript = sensor.home.write("rollout-1.jsonl", transcript_line("is-error") + second[:50])
    before, stop, success = (
        events.captured(f"codex-{name}", transcript_path=str(transcript))
        for name in ("pre-tool-use", "stop", "success")
    )
    assert "kb_lookup" in events.hint_in(held(sensor, kb).hook(before))
    with transcript.open("a") as file:
        file.write(second[50:] + '{"payload": {"item": "McpToolCall"}}\n')
    assert sensor.hook(stop) == ""
    sensor.home.run("daemon", "restart")
    sensor.hook(success)
    assert seen(sensor) == [
        ("codex", "my-demo", "is_error", True, "ENOENT: no such file: notes.txt"),
        (
            "codex",
            "my-demo",
            "rpc_error",
            True,
            "Mcp error: -32602: Invalid params: path must be absolute",
        ),
        ("codex", "my-demo", "succeed", False, "3 lines read"),
    ]
    assert sensor.status()["dropped"] == {"unknown_transcript": 1}


def test_codex_failure_during_a_pause_is_never_recorded(sensor):
    transcript = sensor.home.write("rollout-1.jsonl", transcript_line("is-error"))
    stop = events.captured("codex-stop", transcript_path=str(transcript))
    sensor.configure({"sensor.paused_until": "resume"})
    sensor.hook(stop)
    sensor.configure({"sensor.paused_until": None})
    sensor.hook(stop)
    assert sensor.status()["calls"]["seen"] == 0


def failure_now(call_id):
    line = json.loads(transcript_line("is-error"))
    line["payload"]["item"]["id"] = call_id
    return json.dumps(line | {"timestamp": datetime.now(UTC).isoformat()}) + "\n"


def test_codex_failure_that_is_read_after_its_pause_is_not_recorded(local_sensor, home):
    lines = [failure_now("before")]
    for command in ("pause", "resume"):
        home.run(command)
        lines.append(failure_now(command))
    transcript = home.write("rollout-1.jsonl", "".join(lines))
    local_sensor.hook(events.captured("codex-stop", transcript_path=str(transcript)))
    assert local_sensor.status()["calls"]["seen"] == 2


def test_resumed_codex_conversation_brings_no_failure_from_before(local_sensor, home):
    transcript = home.write("rollout-1.jsonl", failure_now("old"))
    stop = events.captured("codex-stop", transcript_path=str(transcript))
    local_sensor.hook(stop | {"hook_event_name": "SessionStart", "source": "resume"})
    with transcript.open("a") as file:
        file.write(failure_now("new"))
    local_sensor.hook(stop)
    assert local_sensor.status()["calls"]["seen"] == 1


def test_odd_codex_transcript_blocks_nothing(sensor, tmp_path):
    os.mkfifo(tmp_path / "pipe")
    (tmp_path / "other").write_text("a format\nof the future\n")
    sensor.start()
    for name in ("pipe", "other", "missing", "."):
        stop = events.captured("codex-stop", transcript_path=str(tmp_path / name))
        assert sensor.send(stop) == b""
    assert sensor.status()["dropped"] == {"unknown_transcript": 1}


def test_gemini_failure_loses_its_arguments_and_is_never_answered(sensor, kb):
    held(sensor, kb)
    for name in ("is-error-http", "rpc-error"):
        assert sensor.send(events.captured(f"gemini-{name}"), "sh") == b""
    sensor.send(events.captured("gemini-success"))
    sensor.send(events.captured("gemini-soft-error"))
    assert seen(sensor) == [
        ("gemini", "my_web", "is_error", True, "ENOENT: no such file: notes.txt"),
        (
            "gemini",
            "my-demo",
            "rpc_error",
            True,
            "MCP error -32602: Invalid params: path must be absolute",
        ),
        ("gemini", "my-demo", "succeed", False, "3 lines read"),
        ("gemini", "my-demo", "soft_error", True, "Error: rate limit exceeded"),
    ]
    assert sensor.files_holding("token=") == []


def test_cursor_call_that_raises_several_events_counts_once_and_gets_its_hint(sensor, kb):
    result = json.dumps({"content": [{"type": "text", "text": "no such order"}], "isError": True})
    named = {"mcp_server_name": "shop", "tool_name": "get", "tool_input": '{"id": 1}'}
    failure = {"tool_name": "MCP:get", "tool_input": {"id": 1}, "error_message": "no such order"}
    held(sensor, kb).send(cursor("afterMCPExecution", **named, result_json=result), "sh")
    answer = sensor.send(cursor("postToolUseFailure", **failure, tool_use_id="1"), "sh")
    sensor.send(cursor("PostToolUseFailure", **failure, tool_use_id="1"), "sh")
    assert "shop" in json.loads(answer)["additional_context"]
    assert seen(sensor) == [("cursor", "shop", "get", True, "no such order")]


def test_cursor_gets_no_hint_where_the_server_is_unknown(sensor, kb):
    failure = cursor("postToolUseFailure", tool_name="MCP:get", error_message="no", tool_use_id="1")
    assert held(sensor, kb).send(failure, "sh") == b""
    assert seen(sensor) == [("cursor", "unknown", "get", True, "no")]


def test_windsurf_and_devin_are_recorded_without_an_answer(sensor, kb):
    about = {"mcp_server_name": "shop", "mcp_tool_name": "get", "mcp_result": "Error: gone"}
    cascade = {"agent_action_name": "post_mcp_tool_use", "trajectory_id": "t", "tool_info": about}
    result = {"success": False, "output": None, "error": "denied"}
    devin = events.call(tool_response=result, tool_use_id=None, mcp_server=None)
    held(sensor, kb)
    assert [sensor.send(event, "sh") for event in (cascade, devin, devin)] == [b""] * 3
    assert seen(sensor) == [
        ("windsurf", "shop", "get", True, "Error: gone"),
        ("windsurf", "shop", "search", True, "denied"),
    ]


ANY_JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(st.characters(), max_size=8),
    lambda inner: (
        st.lists(inner, max_size=2)
        | st.dictionaries(st.sampled_from(["text", "content", "type", "error", "name"]), inner)
    ),
    max_leaves=4,
)
SAMPLES = [
    *(events.captured(file.stem) for file in sorted(events.CAPTURED.glob("*.json"))),
    cursor("afterMCPExecution", tool_name="a", result_json="{}", mcp_server_url="x", duration=1),
    {"agent_action_name": "post_mcp_tool_use", "tool_info": {"mcp_server_name": "a"}},
]


@settings(max_examples=300)
@given(st.sampled_from(SAMPLES), st.data())
def test_any_value_in_any_field_gives_a_sendable_body_or_no_call(sample, data):
    payload = holder = json.loads(json.dumps(sample))
    name = data.draw(st.sampled_from(sorted(holder)))
    if isinstance(holder[name], dict) and holder[name] and data.draw(st.booleans()):
        holder = holder[name]
        name = data.draw(st.sampled_from(sorted(holder)))
    holder[name] = data.draw(ANY_JSON)
    event = read_event(payload)
    if event.call:
        arrival = Arrival("00", 0, Directory().target(event, event.call, {}), "http://localhost")
        observation = observe(event, event.call, arrival, Config(), Digests(b"key"))
        body = json.loads(to_queued(observation, "results").body, parse_constant=int)
        assert all(isinstance(body[field], str) for field in ("server", "tool", "error_text"))
