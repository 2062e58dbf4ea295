"""Learning through the real hook and daemon, and under the real Claude Code."""

import json

import pytest

from tests.support import claude_code, events, outside
from tests.support.kb_machine import DATE, SINCE

FIXED = "adding `since` (string)"


def test_what_was_learned_survives_a_killed_daemon_and_is_told_with_the_sensor_off(
    home, local_sensor
):
    def told(event, conversation="next"):
        return events.hint_in(local_sensor.hook(event | {"session_id": conversation}, "--hint"))

    for conversation in ("one", "two"):
        local_sensor.hook(events.call(error=SINCE, session_id=conversation))
        local_sensor.hook(events.call(arguments=DATE, session_id=conversation))
    home.kill_daemon()
    assert told(events.captured("claude-code-session-start", cwd="/elsewhere")) == ""
    assert FIXED in told(events.captured("claude-code-session-start", cwd="/projects/shop"))
    assert FIXED in told(events.call(error=SINCE), "another")
    hints = [told(events.call(error=error)) for error in (SINCE, None, SINCE, SINCE, SINCE)]
    assert ["retrying has not worked" in hint for hint in hints] == [0, 0, 0, 0, 1]
    assert home.json("failures")[0]["count"] == 2


def test_the_brief_covers_a_repository_and_comes_again_after_compaction(home, local_sensor):
    def brief(folder, source):
        event = events.captured("claude-code-session-start", cwd=str(folder), source=source)
        return events.hint_in(local_sensor.send(event, "sh").decode())

    shop = home.write("shop/.git/HEAD", "").parent.parent
    home.write(".git/HEAD", "")
    local_sensor.start()
    for number, folder in enumerate([shop / "api", home.path / "notes"] * 2):
        where = {"cwd": str(folder), "session_id": f"talk-{number}"}
        local_sensor.send(events.call(error=SINCE, **where))
        local_sensor.send(events.call(arguments=DATE, **where))
    assert brief(home.path / "other", "startup") == ""
    told = [brief(shop / "web", source) for source in ("startup", "resume", "compact")]
    assert [FIXED in text for text in told] == [True, False, True]


@pytest.mark.slow
@pytest.mark.real
def test_the_next_conversation_of_the_real_claude_code_is_told_before_and_after(home):
    outside.program("claude")
    home.run("setup", "--local", "--client", "claude-code", "--sensor", "--hook", "--yes")
    orders = "mcp__faulty__list_orders"
    first = claude_code.run(home.path, [(orders, {}), (orders, DATE)])
    assert FIXED not in json.dumps(first)

    lookup = {"server": "faulty", "tool": "list_orders", "error_text": SINCE}
    second = claude_code.run(home.path, [(orders, {}), ("mcp__forecall__kb_lookup", lookup)])
    turns = [request["messages"] for request in second if request.get("tools")]
    assert f"{FIXED} it 1 of 1 times" in json.dumps(turns[0])
    assert f"{FIXED} this" not in json.dumps(turns[0])
    assert f"{FIXED} this 1 of 1 times" in json.dumps(turns[1])
    blocks = [b for m in turns[2] if isinstance(m["content"], list) for b in m["content"]]
    answer = [block for block in blocks if block["type"] == "tool_result"][-1]
    assert not answer.get("is_error")
    (group,) = home.json("failures")
    assert group["workarounds"][0]["id"] in json.dumps(answer)
    handed = home.json("failures", "show", group["id"])["handed_over"]
    assert [entry["event"] for entry in handed] == ["brief", "hint", "lookup"]
