"""The reading and editing of messages, on generated ones."""

import json
import time
from itertools import pairwise

from hypothesis import given
from hypothesis import strategies as st

from forecalld.clients.events import wrap
from forecalld.wrap import editing, lines
from forecalld.wrap.lines import Lines
from forecalld.wrap.traffic import Traffic

KEYS = "id method params result error tools content name description isError _meta roots uri"
WORDS = ["tools/call", "tools/list", "notifications/cancelled", "a", '"]},', "é\u2028", "\ud800"]
values = st.recursive(
    st.sampled_from([None, True, 1, 2, 1.5, *WORDS]),
    lambda inner: (
        st.lists(inner, max_size=3)
        | st.dictionaries(st.sampled_from(KEYS.split()), inner, max_size=4)
    ),
    max_leaves=8,
)
styles = st.sampled_from([{}, {"separators": (",", ":")}, {"separators": (" ,\t", " : ")}])


def as_line(message, style):
    return json.dumps(message, **style).encode() + b"\n"


def holds_in_order(edited, original):
    rest = iter(edited)
    return all(byte in rest for byte in original)


class AdvisingCourier:
    """Has advice on everything, and reads each event as the daemon would."""

    def __init__(self):
        self.events = []

    def send(self, event):
        self.events.append(wrap.read(json.loads(event.decode(errors="replace")), 0))

    def answer_to(self, *_):
        return b'{"hint": "a hint", "pitfalls": {"a": "a pitfall"}}'

    def patience(self):
        return 1

    def catch_up(self):
        return True


def call(number, tool):
    return {"id": number, "method": "tools/call", "params": {"name": tool}}


def answer(number, text):
    return {"id": number, "result": {"content": [{"type": "text", "text": text}]}}


def test_each_response_finds_its_own_request():
    courier = AdvisingCourier()
    traffic = Traffic(courier, {})
    for message in (call(1, "number"), call("1", "text"), [call(2, "batched")]):
        traffic.from_client(as_line(message, {}), False)
    # The server numbers its own requests, and may use an id that the client has used.
    its_own = {"id": 1, "method": "sampling/createMessage"}
    for message in (its_own, answer("1", "b"), [answer(2, "c")], answer(1, "a"), answer(1, "late")):
        assert traffic.from_server(as_line(message, {}), True) is None
    told = [(event.call.tool, event.call.text) for event in courier.events]
    assert told == [("text", "b"), ("batched", "c"), ("number", "a")]


def test_a_pause_wakes_the_daemon_and_a_long_one_begins_a_conversation(monkeypatch):
    courier, now = AdvisingCourier(), time.time()
    traffic = Traffic(courier, {})
    for minutes in (0, 9, 20):
        monkeypatch.setattr(time, "time", lambda minutes=minutes: now + 60 * minutes)
        traffic.from_client(as_line(call(minutes, "a"), {}), False)
        traffic.from_server(as_line(answer(minutes, "fine"), {}), True)
    assert [bool(event.call) for event in courier.events] == [True, False, True, False, True]
    first, second, third = (event.conversation for event in courier.events if event.call)
    assert first == second != third


@given(st.lists(values, max_size=2), values, styles)
def test_a_hint_is_one_more_block_and_nothing_else_changes(blocks, other, style):
    line = as_line({"x": other, "result": {"y": other, "content": blocks}, "id": 1}, style)
    edited, expected = editing.with_text_block(line, 'a "hint"'), json.loads(line)
    expected["result"]["content"].append({"type": "text", "text": 'a "hint"'})
    assert json.loads(edited) == expected
    assert holds_in_order(edited, line)


def test_a_description_gains_its_pitfalls_and_odd_bytes_stay():
    line = (
        b'{"result":{"tools":[{"name":"a","description":"\xff\\u00e9","n":1.50},{"name":"\\u0062"},'
        b'{"name":"c","description":null},{"name":["a"]},7]}}\r\n'
    )
    assert editing.with_descriptions(line, {"a": "A", "b": "B", "c": "C"}) == (
        b'{"result":{"tools":[{"name":"a","description":"\xff\\u00e9\\n\\nA","n":1.50},'
        b'{"name":"\\u0062","description":"B"},{"name":"c","description":null},{"name":["a"]},7]}}\r\n'
    )


@given(
    st.sampled_from(["tools/call", "tools/list"]),
    values,
    st.lists(values | st.fixed_dictionaries({"name": st.just("a"), "description": values})),
    values,
    st.tuples(st.integers(0, 150), st.integers(0, 2), st.binary(max_size=2)),
)
def test_damaged_messages_never_stop_the_relay_or_lose_a_byte(method, params, items, junk, damage):
    traffic = Traffic(AdvisingCourier(), {})
    place, removed, put = damage
    request = as_line({"id": 1, "method": method, "params": params}, {})
    line = as_line({"id": 1, "result": {"isError": True, "content": items, "tools": items}}, {})
    damaged = line[:place] + put + line[place + removed :]
    for sent in (request, as_line(junk, {})):
        traffic.from_client(sent, False)
    for received in (as_line(junk, {}), damaged, line):
        if edited := traffic.from_server(received, True):
            assert holds_in_order(edited, received)
            assert json.loads(edited.decode(errors="replace"))["id"] == 1
    traffic.end(1, False)


@given(st.text("ab\n", max_size=60), st.sets(st.integers(0, 60)), st.booleans())
def test_a_stream_passes_whole_however_it_is_cut(text, cuts, is_held):
    stream, sent, read = text.encode(), [], []
    limit, lines.MAX_LINE_BYTES = lines.MAX_LINE_BYTES, 5
    try:
        relay = Lines(sent.append, lambda line, _: read.append(line), lambda: is_held)
        chunks = (stream[start:end] for start, end in pairwise(sorted({0, *cuts, 60})))
        for chunk in [*filter(None, chunks), b""]:
            relay.take(chunk)
    finally:
        lines.MAX_LINE_BYTES = limit
    assert b"".join(sent) == stream
    whole = stream.splitlines(keepends=True)
    assert [getattr(line, "tail", line) for line in read] == whole
    assert [isinstance(line, bytes) for line in read] == [len(line) <= 5 for line in whole]
