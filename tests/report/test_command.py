import json
import time

import pytest

from tests.report.sample import observation, recording
from tests.support import events


def test_calls_from_the_hook_reach_the_report(home, local_sensor):
    local_sensor.add_server("calendar", {"command": "calendar-server"})
    local_sensor.add_server("my.shop", {"command": "shop-server"})
    local_sensor.hook(events.call("my.shop", "list_orders", error="too wide", duration_ms=30))
    local_sensor.hook(events.call("my.shop", "list_orders", {"since": "May"}, duration_ms=10))
    done = home.run("report")
    lines = [" ".join(line.split()) for line in done.stdout.splitlines()]
    assert lines[0].startswith("2 calls to 1 server")
    assert any(line.startswith("list_orders 2 50.0% 20 ms 30 ms") for line in lines)
    assert {"too wide", "fix: adding `since` (string)"} < set(lines)
    assert lines[-2:] == ["Configured, but not called", "calendar: never called (claude-code)"]
    assert done.stderr == ""


def test_silence_is_called_disuse_only_where_calls_would_be_seen(home, local_sensor):
    for alias in ("old", "private", "forecall"):
        local_sensor.add_server(alias, {"command": "server"})
    local_sensor.configure({"ignore.servers": ["priv*"]})
    home.write(".cursor/mcp.json", "{broken")
    with recording() as record:
        record(observation("old", at=86_400))
    done = home.run("report", "--json")
    unused = [
        (s["server"], s["last_called"], s["observed"]) for s in json.loads(done.stdout)["unused"]
    ]
    assert unused == [("old", "1970-01-02", True), ("private", None, False)]
    assert "mcp.json" in done.stderr


def test_an_empty_home_says_how_to_start_and_is_left_empty(home):
    done = home.run("report")
    assert "No calls were recorded" in done.stdout
    assert "--sensor" in done.stderr
    assert list(home.path.iterdir()) == []


def test_a_terminal_obeys_nothing_and_long_lists_are_cut(home):
    with recording() as record:
        record(
            observation("a\x1b[2Jb", "x\ny", error="\x1b]0;title\x07[red]\u202e", at=time.time())
        )
        for number in range(12):
            record(observation("big", f"tool_{number}"))
    shown = home.run("report").stdout
    assert all(letter == "\n" or letter.isprintable() for letter in shown)
    assert "[red]" in shown
    assert "and 4 more (--all)" in shown
    assert home.run("report", "--server", "big").stdout.count("tool_") == 12


@pytest.mark.parametrize(
    ("options", "said"),
    [(["--days", "0"], "1 to 366"), (["--html", "missing/report.html"], "cannot write")],
)
def test_bad_options_are_explained(home, options, said):
    assert said in home.run("report", *options, status=2).stderr
