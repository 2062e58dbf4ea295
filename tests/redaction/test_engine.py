import json
import re
import string
import subprocess
import sys
from functools import cache
from urllib.parse import quote

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from redaction import explain, head, redact
from redaction.rules import RULES
from tests.redaction.generate import cases, leaks
from tests.redaction.texts import hostile

PLACEHOLDERS = ["<SECRET>", "<TOKEN>", "<EMAIL>", "<QUERY>", "<ID>", "<PATH>", "<IP>", "<PORT>"]
FRAGMENTS = [
    *PLACEHOLDERS,
    *(sample for rule in RULES[-60:] for sample in (rule.hides, rule.keeps)),
    *(cue for rule in RULES for cue in rule.cues),
    *string.punctuation,
    *(" ", "\n", "\\n", "\\u0041", "\\ud83d\\ude00", "%22", "%E3%81%82", "&#39;", "\x1b[0m", "\0"),
    *("password", "token", "key", "8080", "あ", "İ", "\ud800", "１"),
]
texts = st.lists(st.sampled_from(FRAGMENTS) | st.text(max_size=3), max_size=12).map("".join)


@settings(max_examples=200)
@given(texts)
def test_redacting_twice_changes_nothing(text):
    once = redact(text)
    assert redact(once) == once


@settings(max_examples=100)
@given(texts)
def test_the_result_is_the_text_with_placeholders_where_explain_says(text):
    redacted, removals = explain(text)
    for removal in reversed(removals):
        assert removal.placeholder in PLACEHOLDERS
        assert removal.rule != "unsettled"
        text = text[: removal.start] + removal.placeholder + text[removal.end :]
    assert text == redacted == redact(redacted)


@given(st.from_regex(r"([A-Z]?[a-z]{2,9}(_|-|__)?){1,5}", fullmatch=True))
def test_the_shortcut_for_names_agrees_with_the_rules(name):
    assert redact(name) == explain(name)[0]


@given(
    st.text(string.ascii_letters + string.digits + "!#%&*+/;=?@^ ,'\"", min_size=8, max_size=30),
    st.lists(st.sampled_from([json.dumps, quote]), max_size=2),
)
@example("REJECTED ", [])
def test_a_password_in_json_goes_under_any_encoding(rest, encodings):
    text, value = json.dumps({"password": f"Zq7{rest}"}), f"Zq7{rest}"
    for encode in encodings:
        text = encode(text)
    assert not leaks(value, redact(text))


@cache
def secret_cases():
    # A person's name is known as one only by the address after it, which a cut can take away.
    known = (case for case in cases(1) if case["kind"] != "known-by-what-follows")
    return [case for case in known if case["gone"] and "Invitation" not in case["text"]]


def exposed_by_a_cut(case):
    text = case["text"]
    if any(leaks(value, redact(text)) for value in case["gone"]):
        return []
    return [
        output
        for limit in range(len(text))
        if (output := redact(head(text, limit))) and any(leaks(v, output) for v in case["gone"])
    ]


@settings(max_examples=10)
@given(st.integers(0, 10_000))
def test_no_cut_exposes_part_of_a_secret(number):
    assert exposed_by_a_cut(secret_cases()[number % len(secret_cases())]) == []


@pytest.mark.slow
def test_no_cut_of_any_template_exposes_part_of_a_secret():
    assert [output for case in secret_cases()[::5] for output in exposed_by_a_cut(case)[:1]] == []


@pytest.mark.parametrize(
    ("text", "limit", "expected"),
    [
        ("one two", 7, "one two"),
        ("one two three", 7, "one two"),
        ("one two three", 10, "one two "),
        ("card 4111 1111 1111 1111", 17, "card "),
        ("x" * 3000, 2000, "x" * 2000),
        ("a," * 1000 + "secret", 2003, "a," * 1000),
        ("日本語の文章", 3, "日本語"),
        ("word", 0, ""),
    ],
)
def test_head_keeps_whole_words(text, limit, expected):
    assert head(text, limit) == expected


@pytest.mark.slow
def test_hostile_texts_settle():
    for unit, text in hostile(20_000):
        redacted, removals = explain(text)
        assert "unsettled" not in [removal.rule for removal in removals], unit
        assert redact(redacted) == redacted, unit


def test_a_text_that_does_not_settle_is_removed_whole(monkeypatch):
    monkeypatch.setattr("redaction.engine.MAX_PASSES", 1)
    assert redact("mail kim@example.com now") == "<SECRET>"


def test_the_library_imports_only_the_standard_library():
    code = "import sys; a = set(sys.modules); import redaction; print(*set(sys.modules) - a)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True)
    assert set(re.findall(r"(?<!\S)\w+", loaded)) - sys.stdlib_module_names == {"redaction"}
