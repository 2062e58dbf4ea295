import json

import pytest

from forecalld.connect.reply import Reply
from forecalld.fit.grading import grade_error, mark_result
from tests.support import outside

PYTHON_STACK = 'Traceback (most recent call last):\n  File "s.py", line 3\n    limit = 1\nOops'
ARGUMENT_FAULTS = ("missing_arg", "wrong_type", "out_of_range", "bad_enum")


@pytest.mark.parametrize(
    ("kind", "text", "score"),
    [
        ("error", "limit must be at most 50", 10),
        ("result", "Error: limit must be at most 50", 7),
        ("error", "Bad limit", 7),
        ("error", "Something went wrong", 4),
        ("error", "set_limit failed, see https://example.invalid/limit", 4),
        ("error", "int() argument must be a string", 4),
        ("error", PYTHON_STACK, 1),
        ("error", "limit must be a number\n    at run (/srv/index.js:3:9)", 7),
        ("error", "limit must be 1 for ghp_" + "a1B2" * 9, 1),
    ],
)
def test_an_error_earns_points_for_what_it_tells(kind, text, score):
    assert grade_error(Reply(kind, text), "set_limit", ["limit"]).score == score


def test_a_one_letter_name_is_not_found_in_ordinary_words():
    assert not grade_error(Reply("error", "expected a number"), "sum", ["a"]).names_argument
    assert grade_error(Reply("error", "expected number at a"), "sum", ["a"]).names_argument


@pytest.mark.parametrize(
    ("text", "structured", "score"),
    [
        ('{"id": 1}', {"id": 1}, 10),
        ('{"id": 1}', None, 9),
        (json.dumps(["item"] * 5000), None, 4),
        ("word " * 50, {"result": "word " * 50}, 4),
        ("word " * 9000, None, 1),
        ("", None, None),
    ],
    ids=["typed", "json", "large", "wrapped", "bloated", "empty"],
)
def test_a_result_is_lean_when_typed_and_small(text, structured, score):
    assert mark_result(Reply("result", text, structured), "notes").score == score


def test_real_errors_that_explain_the_mistake_rank_above_those_that_cannot():
    rows = map(json.loads, outside.shared("errors.jsonl").read_text().splitlines())
    about_argument, about_network = [], []
    for row in rows:
        reply = Reply("result" if row["kind"] == "error_in_success" else "error", row["text"])
        fault, _, argument = row["cause"].partition(":")
        if fault in ARGUMENT_FAULTS:
            about_argument.append(grade_error(reply, row["tool"], [argument]))
        elif fault in ("no_network", "connection_refused"):
            about_network.append(grade_error(reply, row["tool"], list(row["arguments"])))
    assert len(about_argument) > 40
    assert all(grade.names_argument and grade.score >= 7 for grade in about_argument)
    assert sum(grade.says_expected for grade in about_argument) >= 0.9 * len(about_argument)
    assert sum(grade.score <= 4 for grade in about_network) >= 0.8 * len(about_network) > 0
    assert not any(grade.says_expected or grade.leaks_secret for grade in about_network)
