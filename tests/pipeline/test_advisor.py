"""Learning through the real hook and daemon, and under the real Claude Code."""

from tests.support import events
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
