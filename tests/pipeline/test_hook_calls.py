"""Which of the calls that a client tells of count, and which do not."""

from datetime import UTC, datetime, timedelta

import pytest

from forecalld.clients.events.codex_transcript import MAX_LINE_BYTES, read_transcript
from forecalld.clients.events.reader import read_event
from tests.support import events, rollouts

DAY = 86_400


def failures(home):
    return sorted(group["text"] for group in home.json("failures"))


@pytest.mark.parametrize(
    "payload",
    [
        events.call(result='MCP tool "shop/export" is still running after 120s. It was moved'),
        events.call(error="Claude requested permissions to use mcp__shop__get, but you haven't"),
        events.call(error="The user doesn't want to proceed with this tool use."),
        events.captured("gemini-success", tool_response={"error": "Tool execution blocked: no"}),
        {
            "hook_event_name": "postToolUseFailure",
            "tool_name": "MCP:get",
            "error_message": "no",
            "failure_type": "permission_denied",
        },
    ],
)
def test_a_call_that_was_stopped_or_has_not_ended_has_no_outcome(payload):
    assert read_event(payload).call is None


def test_codexs_own_refusals_are_not_the_servers(home):
    own = ("user cancelled MCP tool call", "MCP tool call cancelled: interactive approval is off")
    lines = [rollouts.line(result=None, error={"message": text}) for text in own]
    lines += [rollouts.legacy_line({"Err": own[0]}), rollouts.line("user cancelled this order")]
    reading = read_transcript(str(home.write("rollout-1.jsonl", "".join(lines))), 0)
    assert [call.text for call in reading.calls] == ["user cancelled this order"]


def test_codexs_older_format_is_read(home, local_sensor):
    content = [{"type": "text", "text": "`since` is required"}]
    results = [
        {"Ok": {"content": content, "isError": True}},
        {"Ok": {"content": []}},
        {"Err": "tool call error: tool call failed\n\nCaused by:\n    Invalid params: city"},
    ]
    transcript = home.write("rollout-1.jsonl", "".join(map(rollouts.legacy_line, results)))
    local_sensor.hook(rollouts.event("Stop", transcript))
    assert failures(home) == ["Invalid params: city", "`since` is required"]


def test_a_call_too_long_to_read_is_counted_and_hides_no_other(home):
    lines = rollouts.line("x" * MAX_LINE_BYTES), rollouts.line("after")
    path = str(home.write("rollout-1.jsonl", "".join(lines)))
    first = read_transcript(path, 0)
    assert (first.unknown, first.has_more) == (1, True)
    assert [call.text for call in read_transcript(path, first.position).calls] == ["after"]


def test_an_old_conversation_brings_only_its_present_where_consent_has_no_date(home, local_sensor):
    lines = rollouts.line("old", ago=30 * DAY, turn="then"), rollouts.line("new")
    local_sensor.hook(rollouts.event("Stop", home.write("rollout-1.jsonl", "".join(lines))))
    assert failures(home) == ["new"]


def test_a_turn_of_any_length_is_read_with_no_further_event(home, local_sensor):
    long_line = rollouts.FILLER.replace("x" * 1000, "x" * 200_000)
    many = "".join(rollouts.line() for _ in range(70))
    turn = many + rollouts.FILLER * 20 + long_line + rollouts.line("the last")
    local_sensor.hook(rollouts.event("Stop", home.write("rollout-1.jsonl", turn)))
    assert "the last" in failures(home)
    assert local_sensor.status_when(lambda now: now["calls"]["seen"] == 71)["dropped"] == {}
    assert failures(home) == ["no such order", "the last"]


def test_calls_whose_failures_cannot_be_seen_give_no_failure_rate(home, local_sensor):
    for _ in range(2):
        local_sensor.hook(rollouts.success(None))
    report = home.json("report")
    assert (report["calls"], report["failure_rate"]) == (2, None)
    shown = home.run("report").stdout
    assert "%" not in shown
    assert "leave out 2 calls" in shown
    local_sensor.send(events.call(tool="get", error="no such order"))
    local_sensor.send(events.call(tool="get"))
    (tool,) = home.json("report")["servers"][0]["tools"]
    assert (tool["calls"], tool["failure_rate"]) == (4, 0.5)


def test_failures_from_before_the_latest_consent_are_passed_over(home, local_sensor):
    transcript = home.write("rollout-1.jsonl", rollouts.line("first consent", ago=90))
    local_sensor.hook(rollouts.event("Stop", transcript))
    with transcript.open("a") as file:
        file.write(rollouts.line("while removed", ago=60) + rollouts.line("second consent"))
    local_sensor.configure({"sensor.since": datetime.now(UTC) - timedelta(seconds=30)})
    local_sensor.hook(rollouts.event("SessionStart", transcript, source="resume"))
    assert failures(home) == ["first consent", "second consent"]
