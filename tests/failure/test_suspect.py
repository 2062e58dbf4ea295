import json
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from forecalld.failure import suspect_prose
from forecalld.failure.suspect import MAX_LINE_CHARS, error_line
from redaction import redact
from tests.failure import grouping_score
from tests.support import outside


def results(name):
    """One result a line, with ⏎ for a newline and ⇥ for a tab."""
    lines = (Path(__file__).parent / "results" / name).read_text(encoding="utf-8").splitlines()
    return [line.replace("⏎", "\n").replace("⇥", "\t") for line in lines]


def test_good_results_that_mention_errors_are_left_alone():
    good = results("good.txt")
    alarms = [text for text in good if error_line(text)]
    assert len(alarms) <= 1, alarms


def test_failures_in_many_wordings_are_seen_before_and_after_redaction():
    failed = results("failed.txt")
    assert [text for text in failed if not (error_line(text) and error_line(redact(text)))] == []


def test_real_failures_that_claimed_success_are_seen():
    missed, total = grouping_score.unnoticed(grouping_score.read(outside.shared("errors.jsonl")))
    assert (missed, total) == ([], 48)


@pytest.mark.parametrize(
    ("text", "line"),
    [
        ("Database error: locked\nrow: private", "Database error: locked"),
        ("### Error\nno browser\n\nprivate", "Error no browser"),
        ("Traceback (most recent call last):\n  File 'a'\nKeyError: 'x'", "KeyError: 'x'"),
        ("\x1b[31mError:\x1b[0m no disk", "Error: no disk"),
        ('{"error": "gone", "body": "private"}', "gone"),
        ('{"error": {"code": 403, "message": "no"}, "body": "private"}', "403: no"),
        ('{"error": "quota exceeded", "message": "private", "title": "x"}', "quota exceeded"),
        ('{"error": "invalid_grant", "error_description": "too old"}', "invalid_grant: too old"),
        ('{"success": false, "description": "private"}', "success: false"),
        ("{'error': \"can't\", 'retry': False}", "can't"),
        ('```json\n{"error": "gone"}\n```', "gone"),
        (json.dumps({"result": json.dumps({"error": "gone"})}), "gone"),
        ('{"error": "gone", "body": "cut in the midd', "gone"),
        ('{"port": <PORT>, "error": "gone"}', "gone"),
        ('{"error": "gone", "n": ' + "9" * 5000 + "}", "gone"),
        ('{"error": "gone", "n": ' + "[" * 9000, "gone"),
    ],
    ids=range(16),
)
def test_the_line_holds_the_error_and_nothing_else(text, line):
    assert error_line(text) == line


PIECES = [*'{}[]",: \n', "'", '"error"', '"status"', '"message"', '"errors"', '"code"', '"type"']
values = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.sampled_from(["error", "\ud800"]),
    lambda inner: (
        st.lists(inner, max_size=2)
        | st.dictionaries(st.sampled_from([p.strip('"') for p in PIECES]), inner, max_size=3)
    ),
)


@given(st.lists(st.sampled_from(PIECES)).map("".join) | values.map(json.dumps) | st.text())
def test_any_text_gives_one_short_line_or_none(text):
    line = error_line(text)
    assert line is None or (0 < len(line) <= MAX_LINE_CHARS and "\n" not in line)


PATTERNS = [
    (table, pattern)
    for table in ("_PLAIN", "_BRIEF", "_REFUSED", "_CONTENT_LINE")
    for pattern in getattr(suspect_prose, table)
]


@pytest.mark.parametrize(("table", "pattern"), PATTERNS, ids=range(len(PATTERNS)))
def test_each_pattern_has_a_sample_that_needs_it(table, pattern, monkeypatch):
    samples = results("good.txt" if table == "_CONTENT_LINE" else "failed.txt")
    before = [bool(error_line(text)) for text in samples]
    others = [one for one in getattr(suspect_prose, table) if one != pattern]
    monkeypatch.setattr(suspect_prose, table, (*others, "(?!)"))
    assert [bool(error_line(text)) for text in samples] != before
