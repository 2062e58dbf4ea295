"""Our own parsers on real inputs with odd pieces spliced in: a right result, or a clear refusal.

Each check also runs on the undamaged inputs, which must be accepted. Otherwise a parser that
refused everything would pass.
"""

import json
import os
import re
import shutil
import tempfile
import tomllib
from contextlib import closing, contextmanager
from pathlib import Path
from unittest import mock

import pytest
from hypothesis import given
from hypothesis import strategies as st

from forecalld import config, paths
from forecalld.daemon.app import App
from forecalld.daemon.frames import Frame
from forecalld.errors import ForecallError
from forecalld.kb.store import usage
from forecalld.lint.formats import annotations, markdown
from forecalld.lint.reading import read_tool_list
from forecalld.lint.result import Review
from forecalld.lint.wording import Wording
from forecalld.storage import counters, daemon_database
from tests.support import clients, events
from tests.support.home import Home

SCALARS = ("NaN", "-Infinity", "1e999", "9" * 400, "9" * 5000, "null", "true", "-1", "[]", "{}")
STRINGS = ('""', '"\\ud800"', '"\\u0000"', '"\\u001b[2J"', '"forecall"', '"日本\\udfff"', '"${X}"')
NESTED = [
    opening * depth + "0" + closing * depth
    for opening, closing in (("[", "]"), ('{"a":', "}"), ('{"properties":', "}"))
    for depth in (3, 300, 790, 930, 990, 20_000)
]
ODD_VALUES = st.sampled_from([value.encode() for value in (*SCALARS, *STRINGS, *NESTED)])
ODD_BYTES = st.sampled_from(
    [b"\xff", b"\xef\xbb\xbf", b"\r", b"\n", b"//", b"/*", b",", b"#", b'"']
)
VALUE = re.compile(rb'(?<=[:=] )(?:"(?:[^"\\]|\\.)*"|[\w.-]+|\{ ?\}|\[\])')


@st.composite
def damaged(draw, content):
    """With a few values replaced, and perhaps a few bytes."""
    values = [found.span() for found in VALUE.finditer(content)]
    chosen = draw(st.sets(st.sampled_from(values), max_size=2)) if values else ()
    for start, end in sorted(chosen, reverse=True):
        content = content[:start] + draw(ODD_VALUES) + content[end:]
    if draw(st.integers(0, 3)) == 0:
        at = draw(st.integers(0, len(content)))
        noise = draw(ODD_BYTES | st.binary(max_size=3))
        content = content[:at] + noise + content[at + draw(st.integers(0, 2)) :]
    return content


def files_in(folder):
    files = (file for file in sorted(folder.glob("*.json")) if len(file.suffixes) == 1)
    return [file.read_bytes() for file in files]


EVENTS = files_in(events.CAPTURED)
SOUND_EVENT = json.dumps(events.call("shop", "list_orders", error="closed")).encode()
TOOL_LISTS = files_in(Path(__file__).parent / "lint" / "samples")


@contextmanager
def new_home():
    """One for each example, which a fixture cannot give."""
    home = Home(Path(tempfile.mkdtemp(prefix="pytest-fuzz-")))
    try:
        with mock.patch.dict(os.environ, home.env, clear=True), closing(home):
            yield home
    finally:
        shutil.rmtree(home.path)


def take(payloads):
    """Gives the reasons why any were dropped, and how many calls were recorded."""
    with new_home():
        config.update({"sensor.enabled": True})
        with closing(daemon_database.open_database()) as db:
            answers = []
            frames = [Frame("event", "sh", f"{n}", payload) for n, payload in enumerate(payloads)]
            App(db).take_events([(frame, answers.append) for frame in frames])
            assert all(answer == b"" or json.loads(answer) for answer in answers)
            assert len(answers) == len(frames)
            calls = sum(day.calls for day in usage.read_days(db, 0, 10**6))
            return set(counters.drops(counters.counters(db))), calls


@given(st.lists(st.sampled_from(EVENTS).flatmap(damaged), min_size=1, max_size=3))
def test_any_event_is_acknowledged_and_costs_no_sound_one(payloads):
    drops, calls = take([*payloads, SOUND_EVENT])
    assert drops <= {"unreadable", "unknown_transcript"}
    assert calls >= 1


def test_undamaged_events_are_read():
    drops, calls = take(EVENTS)
    assert drops <= {"unknown_transcript"}
    assert calls > 1


CLIENT_FILES = {
    "claude-code": (".claude.json", ".claude/settings.json"),
    "codex": (".codex/config.toml",),
    "gemini": (".gemini/settings.json",),
    "vscode": (".config/Code/User/mcp.json",),
    "windsurf": (".codeium/windsurf/mcp_config.json",),
}


EACH_CLIENT_FILE = [(client, name) for client, names in CLIENT_FILES.items() for name in names]


def add_and_take_out(client, name, change):
    """False if the changed file was refused. Either way, every byte must be as before."""
    with new_home() as home:
        clients.furnish(home)
        home.write(name, change((home.path / name).read_bytes()))
        before = clients.snapshot(home)
        try:
            clients.add(client)
            accepted = True
            assert clients.snapshot(home) != before
        except ForecallError:
            accepted = False
        if clients.snapshot(home) != before:
            clients.take_out(client)
        assert clients.snapshot(home) == before
        return accepted


@given(st.sampled_from(EACH_CLIENT_FILE), st.data())
def test_any_client_file_is_refused_untouched_or_comes_back_to_the_byte(chosen, data):
    add_and_take_out(*chosen, lambda content: data.draw(damaged(content)))


@pytest.mark.parametrize(("client", "name"), EACH_CLIENT_FILE)
def test_an_undamaged_client_file_is_edited(client, name):
    assert add_and_take_out(client, name, lambda content: content)


def report_on(content):
    """Renders every format, and gives the JSON one."""
    review = Review("tools.json", read_tool_list(content), with_advice=True)
    say = Wording("en")
    json.dumps([review.as_json(), annotations.sarif([review], [], say)], allow_nan=False)
    assert markdown.render(review, say).encode()
    return review.as_json()


@given(st.sampled_from(TOOL_LISTS).flatmap(damaged))
def test_any_tool_list_is_refused_or_reported(content):
    try:
        report_on(content)
    except ForecallError as refusal:
        assert refusal.hint  # noqa: PT017


def test_undamaged_tool_lists_are_reported():
    assert {bool(report_on(content)["tools"]) for content in TOOL_LISTS} == {True}


SETTINGS = b"""version = 1
[sensor]
enabled = true
send = "failures"
paused_until = "resume"
[queue]
max_days = 14
[redact]
words = []
patterns = []
"""


def load(content):
    with new_home():
        paths.make_state_folder()
        paths.config_file().write_bytes(content)
        return config.load()


@given(damaged(SETTINGS))
def test_any_config_is_refused_or_read_as_written(content):
    try:
        settings = load(content)
    except config.ConfigError as refusal:
        assert refusal.hint  # noqa: PT017
        return
    written = tomllib.loads(content.decode("utf-8-sig")).get("sensor", {})
    assert settings.sensor.enabled is written.get("enabled", False)
    assert settings.sensor.send == written.get("send", "results")
    if written.get("paused_until") == "resume":
        assert not settings.recording(0)
    assert 0 < settings.queue.max_days < 1e9


def test_the_undamaged_config_is_read():
    settings = load(SETTINGS)
    assert (settings.sensor.enabled, settings.sensor.send) == (True, "failures")
    assert settings.paused(0)
