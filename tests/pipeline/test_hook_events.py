"""What the daemon records of an event, what it skips, and what it counts as dropped."""

import json
import os
import signal
import sqlite3
import stat
from contextlib import ExitStack, closing

import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from forecalld.daemon.frames import BadFrame, parse_frame
from forecalld.setup import launcher
from forecalld.text import utf16_length
from hook import frame
from tests.support import events

SECRET = "gh" + "p_" + "Zx81Qm4Lk7Rt2Vb9Nc3Hd6Js0Wf5Ya1Ue8Pi"


def test_all_six_kinds_of_failure_are_told_from_successes(sensor, kb):
    failing = ["is-error", "rpc-error", "hang", "crash", "soft-error", "huge"]
    for name in [*failing, "ok", "structured", "image"]:
        sensor.hook(events.captured(f"claude-code-{name}"))
    sensor.home.run("flush")
    bodies = {body["tool"].replace("_", "-"): body for body in kb.bodies}
    assert {tool for tool, body in bodies.items() if body["is_error"]} == set(failing)
    assert bodies["ok"] == {
        "server": "faulty",
        "tool": "ok",
        "is_error": False,
        "error_text": "21 degrees and sunny",
        "args_shape": {"city": {"type": "string", "length": 5}, "days": {"type": "number"}},
        "env": {"client": "claude-code"},
    }
    assert bodies["image"]["error_text"] == "[Image: source: <PATH>]"
    assert sensor.status()["calls"] == {"seen": 9, "failed": 6}
    assert len(sensor.home.json("failures")) == 6


def test_other_tools_our_own_and_cancelled_calls_are_skipped_but_acknowledged(sensor):
    sensor.start()
    skipped = [
        events.call(tool_name="Bash", mcp_server=None),
        events.call("forecall", "kb_lookup", error="boom"),
        events.call(error="cancelled", is_interrupt=True),
        events.captured("claude-code-session-start"),
    ]
    assert [sensor.send(event) for event in skipped] == [b""] * 4
    status = sensor.status()
    assert (status["calls"]["seen"], status["dropped"]) == (0, {})


def test_flag_alone_records_nothing_without_consent(sensor):
    sensor.configure({"sensor.enabled": False})
    sensor.hook(events.call(error="boom"))
    status = sensor.status()
    assert (status["calls"]["seen"], status["queue"]["waiting"]) == (0, 0)
    assert "forecall setup --sensor" in sensor.home.run("status").stdout


def test_event_counts_once_also_after_delivery_and_a_restart(sensor, kb):
    event = events.call()
    sensor.hook(event)
    sensor.hook(event)
    sensor.home.run("flush")
    sensor.home.run("daemon", "restart")
    sensor.hook(event)
    sensor.hook({**event, "tool_use_id": None})
    sensor.hook({**event, "tool_use_id": None})
    sensor.home.run("flush")
    assert len(kb.accepted) == sensor.status()["calls"]["seen"] == 3


def test_text_is_redacted_before_it_is_cut_and_no_file_holds_anything_raw(sensor, kb):
    passed = "correct horse battery"
    texts = [
        "word " * 397 + SECRET,
        "word " * 3997 + SECRET,
        "😀" * 1500,
        f"login with {passed} failed for ann@example.com",
        '{"type":"image","data":"R0lGODlhAQABAIAAAAAAAP"} data:image/gif;base64,R0lGODlhAQAB',
    ]
    sensor.start()
    kb.stop()
    for text in texts:
        arguments = {"password": passed, "city": "Reykjavik", "bob@example.com": 1}
        sensor.send(events.call(arguments=arguments, error=text))
    raw = [SECRET[4:12], passed, "ann@example", "bob@example", "Reykjavik", "R0lGOD", "/projects/"]
    assert {text: sensor.files_holding(text) for text in raw} == {text: [] for text in raw}
    sent = [body["error_text"] for body in sensor.queued()]
    assert max(map(utf16_length, sent)) == 2000
    assert sent[2:4] == ["😀" * 1000, "login with <SECRET> failed for <EMAIL>"]
    modes = {stat.S_IMODE(file.stat().st_mode) for file in sensor.home.state.iterdir()}
    assert modes <= {0o600, 0o700}
    assert stat.S_IMODE(sensor.home.state.stat().st_mode) == 0o700


def test_sent_text_of_a_success_is_really_gone(sensor):
    sensor.hook(events.call(result="the quarterly numbers look splendid"))
    sensor.home.run("flush")
    assert sensor.files_holding("splendid") == []


def test_events_up_to_16_mib_are_read_and_larger_ones_counted(local_sensor):
    local_sensor.start()
    room = frame.MAX_PAYLOAD_BYTES - len(events.as_bytes(events.call(result="")))
    local_sensor.hook(events.call(result="x" * room))
    local_sensor.hook(events.call(result="x" * (room + 1)))
    status = local_sensor.status_when(lambda now: now["dropped"])
    assert (status["calls"]["seen"], status["dropped"]) == (1, {"too_large": 1})


def test_odd_json_is_recorded_and_what_is_no_json_is_counted(sensor, kb):
    def with_argument(literal):
        return events.as_bytes(events.call(arguments={"a": "?"})).replace(b'"?"', literal)

    readable = [
        b"\xef\xbb\xbf\xef\xbb\xbf" + events.as_bytes(events.call(error="é")),
        events.call("s\ud83d", "t\x00", {"k\udc00": "\ud83d"}, error="half \ud83d and \x00"),
        *map(with_argument, [b"NaN", b"1e999", b"9" * 9000, b'"\xff"', b"[" * 200 + b"]" * 200]),
        events.call(duration_ms=1e308, tool_input="text", tool_response=7, cwd="\x00"),
    ]
    unreadable = [b"{", b"[]", b"\xff", with_argument(b"[" * 200_000 + b"]" * 200_000)]
    sensor.start()
    assert all(sensor.send(event, "sh") is not None for event in readable + unreadable)
    sensor.home.run("flush")
    assert len(kb.bodies) == len(readable)
    assert sensor.status()["dropped"] == {"unreadable": len(unreadable)}


def test_marked_sample_is_shown_but_not_kept_counted_or_sent(sensor):
    command = launcher.hook_command(sensor=True, hint=False)
    shown = launcher.run_sample(command, f"refused {SECRET}", {"city": "Oslo"})
    assert shown == {
        "text": "refused <SECRET>",
        "args_shape": {"city": {"type": "string", "length": 4}},
        "recording": True,
    }
    status = sensor.status()
    assert status["calls"]["seen"] == status["queue"]["waiting"] == status["queue"]["sent"] == 0
    assert sensor.home.json("failures") == []


def test_bad_frames_and_requests_harm_no_other_client(local_sensor):
    local_sensor.start()
    for bad in (b"x" * 200, b"forecall/99 event s - 0\n", b"forecall/1 event s - 99999999999\n"):
        assert local_sensor.exchange(bad) == b""
    answer = local_sensor.exchange(frame.header(frame.REQUEST, "", "", 2) + b"[]")
    assert "does not know" in json.loads(frame.unpack_answer(answer))["error"]
    assert local_sensor.send(events.call()) == b""


@given(st.binary(max_size=200), st.data())
def test_frame_is_read_only_once_it_is_whole(payload, data):
    whole = frame.header(frame.EVENT, "sh", "abc", len(payload)) + payload
    assert parse_frame(whole[: data.draw(st.integers(0, len(whole) - 1))]) is None
    assert parse_frame(whole) == (frame.EVENT, "sh", "abc", payload)


@given(st.lists(st.sampled_from([b"forecall/1", b"event", b"-1", b"3", b"\n", b"\xff", b"s"])))
@example([b"forecall/1", b"event", b"s", b"s", b"-1", b"\n"])
def test_any_bytes_are_a_frame_a_part_of_one_or_refused(words):
    try:
        found = parse_frame(b" ".join(words))
    except BadFrame:
        return
    assert found is None or len(found.payload) == 3


def test_frame_of_version_one_stays_readable():
    assert parse_frame(b"forecall/1 event s 00ff 2\n{}") == ("event", "s", "00ff", b"{}")
    with pytest.raises(BadFrame):
        parse_frame(b"forecall/1 event s 00ff -2\n")


@pytest.mark.parametrize("spoiler", ["fine", "unstorable"])
def test_events_that_wait_together_count_once_each_and_spoil_no_other(local_sensor, spoiler):
    home = local_sensor.home
    local_sensor.start()
    with closing(sqlite3.connect(home.state / "forecall.db")) as db:
        db.execute(
            """CREATE TRIGGER refuse BEFORE INSERT ON tool_days WHEN new.tool = 'unstorable'
            BEGIN SELECT RAISE(ABORT, 'refused'); END"""
        )
    first = events.call(tool="first", error="no")
    waiting = [first, b"not JSON", events.call(tool=spoiler), first, events.call(tool="last")]
    os.kill(home.daemon_pid(), signal.SIGSTOP)
    with ExitStack() as stack:
        connections = [stack.enter_context(local_sensor.begin(event)) for event in waiting]
        os.kill(home.daemon_pid(), signal.SIGCONT)
        assert [connection.recv(64) for connection in connections] == [b"0\n"] * len(waiting)

    status, lost = local_sensor.status(), int(spoiler == "unstorable")
    assert status["calls"] == {"seen": 3 - lost, "failed": 1}
    assert status["dropped"] == {"unreadable": 1, **({"storage_error": 1} if lost else {})}
