import subprocess
import sys

import pytest

from redaction import explain, redact
from redaction.cues import LEXICON, cued_rules
from redaction.rule import spans
from redaction.rules import RULES
from redaction.view import View
from tests.redaction.generate import cases, leaks
from tests.support import outside
from tests.support.home import BIN


@pytest.mark.parametrize("rule", RULES, ids=lambda rule: rule.name)
def test_rule_hides_one_sample_and_keeps_the_other(rule):
    assert rule.name in [removal.rule for removal in explain(rule.hides)[1]]
    assert rule.keeps
    assert redact(rule.keeps) == rule.keeps


def test_rule_names_are_unique():
    assert len({rule.name for rule in RULES}) == len(RULES)


def test_a_rule_without_its_cue_is_not_run():
    view = View("nothing to see here", LEXICON)
    assert cued_rules(view) == []
    assert not any(spans(rule, view) for rule in RULES)


def test_own_cases_meet_the_targets():
    removed, kept, clean = [], [], []
    for case in cases(1):
        output = redact(case["text"])
        removed += [not leaks(value, output) for value in case["gone"]]
        kept += [phrase in output for phrase in case["kept"]]
        clean += [output == case["text"]] * (case["kind"] == "clean")
        assert redact(output) == output
    assert sum(removed) / len(removed) >= 0.99
    assert all(kept)
    assert all(clean)


@pytest.mark.parametrize("seed", [1, *(pytest.param(n, marks=pytest.mark.slow) for n in (2, 3, 4))])
def test_shared_cases_meet_the_targets(home, seed):
    folder = outside.shared("redaction")
    gates = ["--min-removed", "0.99", "--min-kept", "0.995", "--min-clean", "0.98"]
    scorer = [sys.executable, folder / "score.py", "--seed", str(seed), *gates]
    command = [*scorer, folder / "open_cases.py", "--", BIN / "forecall", "redact", "--jsonl"]
    done = subprocess.run(command, env=home.env, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("postgres://app:p@ss/w0rd@db.example.com/shop", "postgres://<SECRET>@db.example.com/shop"),
        ("http://host:8080/a/kim@example.com", "http://host:<PORT>/a/<EMAIL>"),
        ("Authorization: Bearer abc123def456 sent", "Authorization: Bearer <TOKEN> sent"),
        ('{"password":"ab\\"cd ef","n":1}', '{"password":"<SECRET>","n":1}'),
        ('{"password":"abcd\\\\","n":1}', '{"password":"<SECRET>\\\\","n":1}'),
        ("password=ab%26cd%20ef&page=2", "password=<SECRET>&page=2"),
        ('password="never closed, and cut', 'password="<SECRET>'),
        (
            "\x1b[1mpass\x1b[0mword=\x1b[2msunshine\x1b[0m",
            "\x1b[1mpass\x1b[0mword=\x1b[2m<SECRET>\x1b[0m",
        ),
        ("İİİ password=sunshine ok", "İİİ password=<SECRET> ok"),
        ("\ud800 kim@example.com \x00", "\ud800 <EMAIL> \x00"),
        ("電話は０９０－１２３４－５６７８です", "電話は<ID>です"),
        ("/home/kim/a.txt not in src/lib", "<PATH> not in src/lib"),
        ('"C:\\\\Users\\\\kim\\\\a.txt\\nnext line"', '"<PATH>\\nnext line"'),
        ("GET /find?q=rash&page=2", "GET /find?q=<QUERY>&page=2"),
    ],
)
def test_only_the_value_goes(text, expected):
    assert redact(text) == expected
