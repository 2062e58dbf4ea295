"""Our own parsers on real inputs with odd pieces spliced in: a right result, or a clear refusal."""

import json
import os
import re
import shutil
import tempfile
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from unittest import mock

from hypothesis import given
from hypothesis import strategies as st

from forecalld import config, paths
from forecalld.daemon.app import App
from forecalld.daemon.frames import Frame
from forecalld.errors import ForecallError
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
    contents = [file.read_bytes() for file in files]
    return st.sampled_from(contents).flatmap(damaged)


@contextmanager
def new_home():
    """One for each example, which a fixture cannot give."""
    home = Home(Path(tempfile.mkdtemp(prefix="pytest-fuzz-")))
    try:
        with mock.patch.dict(os.environ, home.env, clear=True), closing(home):
            yield home
    finally:
        shutil.rmtree(home.path)


@given(st.lists(files_in(events.CAPTURED), min_size=1, max_size=3))
def test_any_event_is_acknowledged_and_meets_no_bug(payloads):
    with new_home():
        config.update({"sensor.enabled": True})
        with closing(daemon_database.open_database()) as db:
            answers = []
            frames = [Frame("event", "sh", f"{n}", payload) for n, payload in enumerate(payloads)]
            App(db).take_events([(frame, answers.append) for frame in frames])
            assert all(answer == b"" or json.loads(answer) for answer in answers)
            assert len(answers) == len(frames)
            assert set(counters.drops(counters.counters(db))) <= {
                "unreadable",
                "unknown_transcript",
            }


CLIENT_FILES = {
    "claude-code": (".claude.json", ".claude/settings.json"),
    "codex": (".codex/config.toml",),
    "gemini": (".gemini/settings.json",),
    "vscode": (".config/Code/User/mcp.json",),
    "windsurf": (".codeium/windsurf/mcp_config.json",),
}


@given(st.sampled_from([(c, f) for c, files in CLIENT_FILES.items() for f in files]), st.data())
def test_any_client_file_is_refused_untouched_or_comes_back_to_the_byte(chosen, data):
    client, name = chosen
    with new_home() as home:
        clients.furnish(home)
        home.write(name, data.draw(damaged((home.path / name).read_bytes())))
        before = clients.snapshot(home)
        with suppress(ForecallError):
            clients.add(client)
            assert clients.snapshot(home) != before
        if clients.snapshot(home) != before:
            clients.take_out(client)
        assert clients.snapshot(home) == before


@given(files_in(Path(__file__).parent / "lint" / "samples"))
def test_any_tool_list_is_refused_or_reported(content):
    try:
        review = Review("tools.json", read_tool_list(content), with_advice=True)
    except ForecallError as refusal:
        assert refusal.hint  # noqa: PT017
        return
    say = Wording("en")
    json.dumps([review.as_json(), annotations.sarif([review], [], say)], allow_nan=False)
    assert markdown.render(review, say).encode()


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


@given(damaged(SETTINGS))
def test_any_config_is_refused_or_has_the_right_types(content):
    with new_home():
        paths.make_state_folder()
        paths.config_file().write_bytes(content)
        with suppress(config.ConfigError):
            settings = config.load()
            assert settings.recording(0) in (True, False)
            assert settings.sensor.send in ("results", "failures")
            assert 0 < settings.queue.max_days < 1e9
