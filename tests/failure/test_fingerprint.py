import pytest
from hypothesis import given
from hypothesis import strategies as st

from forecalld.failure.fingerprint import fingerprint, template
from tests.failure.grouping_score import cause_template, precision_and_recall, read
from tests.support import outside


def group(text, **arguments):
    return fingerprint(cause_template(text, arguments))


@pytest.mark.parametrize(
    ("message", "values"),
    [
        ("Document {} does not exist", ["/home/kim/a b.docx", "memo.docx", "報告書", "data"]),
        ("Issue {} not found (404)", [7, 404, 123456]),
        ("No user '{}'", ["kim@example.com", "kim", "a", "user", "", "Kim O'Neil"]),
        ('{{"query":"{}","error":"fetch failed"}}', ["tea", "error", "fetch failed twice"]),
        ("Invalid limit: {}. Must be positive.", [-1, 0.5, "ten"]),
        ("{} is less than 1", [-1, -50]),
        ("GET https://example.com/v1/{} gave 500", ["a/b", "Tokyo", 12]),
        ("No match for:\n{}", ["def main():", "import os\nimport sys", "if (a) { b('c'); }"]),
    ],
)
def test_other_values_give_the_same_group(message, values):
    assert len({cause_template(message.format(value), {"x": value}) for value in values}) == 1


def test_content_given_back_beside_the_reason_is_no_part_of_the_cause():
    answer = '{{"result": "error", "reason": "{}", "content": "{}"}}'.format
    stale = group(answer("The file has changed", "import os"))
    assert stale == group(answer("The file has changed", 'say \\"hello\\"'))
    assert stale != group(answer("The file is locked", "import os"))


def test_a_word_of_a_value_is_masked():
    assert template("no such table: users", {"sql": "SELECT * FROM users"}) == "no such table: <*>"
    assert (
        template('relation "order" is gone', {"sql": "DROP TABLE Order"}) == "relation <*> is gone"
    )


def test_a_long_value_does_not_mask_the_messages_own_words():
    body = "The repository could not be archived by the owner, so we wait. " * 5
    assert group("The repository is archived", body=body) == group("The repository is archived")


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("timed out after 30 seconds", "timed out after 2 minutes"),
        ("retry at Mon, 2 Mar 2026 09:00:01 GMT", "retry at Tue, 14 Apr 2026 10:11:12 GMT"),
        ("retry in 500 s", "retry in 20 s"),
        ("Too many rows: 503", "Too many rows: 9000"),
        ("Issue 404 is locked", "Issue 7 is locked"),
        ("must be at most 500, got 501", "must be at most 500, got 900"),
        ("bad token at line 404", "bad token at line 7"),
        ("boom\n    at a (x.js:1:2)\n    at b (y.js:3:4)", "boom\n    at c (z.js:5:6)"),
        ("no table\nDid you mean 'a'?", "no table"),
        ("retrying 1\nretrying 2\nrefused", "retrying 1\nrefused"),
        ("pod web-7d9f8c gone", "pod web-55b1 gone"),
    ],
)
def test_what_varies_by_itself_is_masked(first, second):
    assert group(first) == group(second)


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("Request failed with status code 401", "Request failed with status code 404"),
        ("expected 200, got 403", "expected 200, got 500"),
        ("cannot get issue: 403", "cannot get issue: 404"),
        ("API answered 403", "API answered 429"),
        ("MCP error -32601", "MCP error -32602"),
        ("exit code 1", "exit code 127"),
        ("'a' is a required property", "'b' is a required property"),
        ("Required at line1", "Required at line2"),
        ("/body/title must be string", "/body/state must be string"),
        ("expected number, received string at a", "expected number, received undefined at a"),
    ],
)
def test_other_faults_give_other_groups(first, second):
    assert group(first, note="a b", page=401) != group(second, note="a b", page=401)


def test_a_refused_value_is_told_apart_by_its_argument():
    text = "Input validation error: '{}' is not of type 'integer'"
    assert group(text.format("x"), start="x") == group(text.format("ten"), start="ten")
    assert group(text.format("x"), start="x") != group(text.format("x"), limit="x")


def test_real_errors_group_as_labelled():
    precision, recall = precision_and_recall(read(outside.shared("errors.jsonl")))
    assert precision >= 0.93
    assert recall >= 0.95


@given(st.text(), st.from_regex(r"zq[a-z]{4,9}( [a-z0-9./-]{1,6})?", fullmatch=True), st.text())
def test_no_template_holds_an_echoed_value(before, value, after):
    assert value not in template(f"{before} {value} {after}", {"a": [{"b": value}]})


def test_odd_arguments_do_no_harm():
    deep = []
    for _ in range(5000):
        deep = [deep]
    arguments = {"deep": deep, "huge": 10**5000, "nan": float("nan"), "half": "\ud800"}
    assert len(fingerprint(template("Input validation error: \udc00 is not ok", arguments))) == 16
