"""Calls keep their own times, and what is remembered never runs ahead of what is stored."""

import json
import os
import signal
from contextlib import ExitStack
from datetime import UTC, datetime, timedelta

from tests.support import events
from tests.support.kb_machine import DATE, SINCE


def test_a_wait_is_measured_from_when_codex_made_the_call(home, local_sensor):
    line = events.captured("codex-is-error.transcript-line")
    line["timestamp"] = (datetime.now(UTC) - timedelta(seconds=90)).isoformat()
    item = line["payload"]["item"]
    item["result"]["content"] = [{"type": "text", "text": "429 Too Many Requests"}]
    success = events.captured(
        "codex-success",
        transcript_path=str(home.write("rollout-1.jsonl", json.dumps(line) + "\n")),
        tool_name=f"mcp__{item['server']}__{item['tool']}",
        tool_input=item["arguments"],
    )
    local_sensor.hook(success)
    (workaround,) = home.json("failures")[0]["workarounds"]
    assert "after a wait of about 9" in workaround["text"]


def test_a_bad_event_in_the_same_commit_costs_no_other_conversation_its_lesson(home, local_sensor):
    local_sensor.hook(events.call(error=SINCE))
    # Each of these parses or not by a hair, and one of them runs out of stack only later.
    marked = json.dumps(events.call(arguments={"deep": "HERE"}, session_id="other"))
    deep = [marked.replace('"HERE"', "[" * n + "]" * n).encode() for n in range(980, 994)]
    daemon = home.daemon_pid()
    with ExitStack() as stack:
        os.kill(daemon, signal.SIGSTOP)
        try:
            sent = (events.call(arguments=DATE), *deep)
            waiting = [stack.enter_context(local_sensor.begin(event)) for event in sent]
        finally:
            os.kill(daemon, signal.SIGCONT)
        assert all(connection.recv(100) for connection in waiting)
    (workaround,) = home.json("failures")[0]["workarounds"]
    assert (workaround["steps"][0]["name"], workaround["held"]) == ("since", 1)
