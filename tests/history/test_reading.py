import json
import os
from contextlib import suppress

import pytest
import zstandard
from hypothesis import given
from hypothesis import strategies as st

from forecalld.clients.transcripts import finding, pieces
from forecalld.clients.transcripts.model import Losses
from forecalld.clients.transcripts.timeline import Timeline
from tests.support import transcripts
from tests.support.transcripts import SAMPLES, Conversation


def read():
    losses = Losses()
    found = finding.find(finding.READERS, losses)
    return list(Timeline(found, {}, losses, lambda _: None)), dict(+losses)


def outcome(past):
    if past.kind != "called":
        return "refused"
    # The agent got no result, though Claude Code does not mark that as an error.
    return "error" if past.call.failed and "exceeds maximum" not in past.call.text else "result"


def files(home, pattern="*.jsonl"):
    return sorted(home.path.rglob(pattern))


@pytest.mark.parametrize("piece_bytes", [50, pieces.PIECE_BYTES])
@pytest.mark.parametrize("sample", SAMPLES)
def test_each_real_call_is_read_once_and_in_order(home, sample, piece_bytes, monkeypatch):
    monkeypatch.setattr(pieces, "PIECE_BYTES", piece_bytes)
    transcripts.install(home, sample)
    found, losses = read()
    expected = transcripts.lines_of(sample, "expected-calls.jsonl")
    assert [(p.call.call_id, p.call.arguments, outcome(p)) for p in found] == [
        (call["id"], call["arguments"], call["outcome"]) for call in expected
    ]
    assert {past.event.folder for past in found} == {"/home/dev/shop"}
    assert found[0].call.text == transcripts.SINCE
    assert losses == {}


@pytest.mark.parametrize("sample", ["claude-code", "codex", "gemini"])
def test_a_call_has_the_conversation_that_its_hook_had(home, sample):
    transcripts.install(home, sample)
    hooked = {event["session_id"] for event in transcripts.lines_of(sample, "hook-events.jsonl")}
    assert {past.event.conversation for past in read()[0]} == hooked


def test_compressed_and_archived_rollouts_are_read(home):
    transcripts.install(home, "codex")
    plain = read()
    for file in files(home):
        home.write(
            f".codex/archived_sessions/{file.name}.zst", zstandard.compress(file.read_bytes())
        )
        file.unlink()
    assert [past.call for past in read()[0]] == [past.call for past in plain[0]]


def test_geminis_older_single_document_is_read(home):
    transcripts.install(home, "gemini")
    (file,) = files(home, "session-*.jsonl")
    head, *lines = map(json.loads, file.read_text().splitlines())
    messages = {line["id"]: line for line in lines if "id" in line}
    before = [past.call for past in read()[0]]
    file.with_suffix(".json").write_text(json.dumps({**head, "messages": [*messages.values()]}))
    file.unlink()
    assert [past.call for past in read()[0]] == before


@pytest.mark.parametrize(
    "saved",
    [
        lambda text: b"\xef\xbb\xbf" + text,
        lambda text: text.replace(b"\n", b"\r\n"),
        lambda text: text.replace(b"\n", b"\n\n"),
        lambda text: text.rstrip(),
    ],
)
def test_the_way_a_file_was_saved_changes_nothing(home, saved):
    file = Conversation().recover().save(home)
    clean = read()
    file.write_bytes(saved(file.read_bytes()))
    assert read() == clean


def test_what_cannot_be_read_is_counted_and_passed_over(home, monkeypatch):
    monkeypatch.setattr(pieces, "PIECE_BYTES", 100)
    monkeypatch.setattr(pieces, "MAX_LINE_BYTES", 2000)
    talk = Conversation()
    talk.lines += [
        "not JSON\n",
        '{"tool_use": "mcp__", oops}\n',
        json.dumps({"x": "y" * 9000}) + "\n",
    ]
    talk.recover().lines.append('{"type": "assistant", "mess')
    folder = talk.save(home).parent
    os.mkfifo(folder / "pipe.jsonl")
    home.write(".codex/sessions/rollout-1.jsonl.zst", "not compressed")
    found, losses = read()
    assert len(found) == 2
    assert losses == {"unknown_lines": 2, "long_lines": 1, "cut_lines": 1, "unreadable_files": 2}


def test_conversations_that_overlap_are_interleaved(home):
    early, late = Conversation(days_ago=30), Conversation(days_ago=20)
    early.call("first")
    late.call("second")
    early.at = late.at + 100
    early.call("third")
    early.save(home)
    late.save(home)
    assert [past.call.joined_name for past in read()[0]] == [
        f"shop__{name}" for name in ("first", "second", "third")
    ]


def damaged(value, path, replacement):
    if not path or not isinstance(value, dict | list) or not value:
        return replacement
    key = list(value if isinstance(value, dict) else range(len(value)))[path[0] % len(value)]
    value[key] = damaged(value[key], path[1:], replacement)
    return value


JUNK = st.sampled_from([None, 1, 1e400, True, "", "\ud800", "9999-12-31T23:59:59", [], [1], {}])


@pytest.mark.slow
@pytest.mark.parametrize("sample", SAMPLES)
def test_a_damaged_line_never_stops_a_replay(home, sample):
    from forecalld.config_schema import Config
    from forecalld.history import page, selection, summary

    transcripts.install(home, sample)
    file = max(files(home), key=lambda one: one.stat().st_size)
    lines = file.read_text().splitlines()
    marks = ("tool_use", "McpToolCall", "mcp_tool_call_end", "toolCalls", "session_meta")
    telling = [n for n, line in enumerate(lines) if any(mark in line for mark in marks)]

    @given(st.lists(st.tuples(st.sampled_from(telling), st.lists(st.integers(0, 30)), JUNK)))
    def check(changes):
        changed = list(lines)
        for number, path, junk in changes:
            with suppress(ValueError):
                changed[number] = json.dumps(damaged(json.loads(changed[number]), path, junk))
        file.write_text("\n".join(changed) + "\n")
        found = summary.Study(selection.EVERYTHING, Config()).run(lambda _: None)
        assert found["calls"] <= 13
        page.page_of(found).encode()

    check()
