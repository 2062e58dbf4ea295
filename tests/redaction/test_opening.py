"""Reading less of a long text must give just what reading all of it gives."""

import json
from random import Random
from urllib.parse import quote

import pytest
from hypothesis import given
from hypothesis import strategies as st

import redaction
from redaction import opening
from redaction.opening import redact_opening
from tests.redaction import generate
from tests.redaction.texts import ORDINARY

KEPT = 2_000
FILLERS = [text for name, text in ORDINARY.items() if name != "log"]
DASHES = "-" * 5


def far_reaching(chance, length):
    """Secrets that only their far end gives away."""
    alphabet = generate.ALPHABETS["W"]
    lines = "\n".join(
        ["theQuickBrownFoxJumpsOverTheLazyDogAndRunsFarAwayIntoTheWoodland"] * (length // 65)
    )
    nights = "and rainy nights\n" * (length // 17)
    word = "".join(chance.choices(alphabet, k=9))
    return [
        f"{lines}\n{DASHES}END PRIVATE KEY{DASHES}",
        f"{DASHES}BEGIN PRIVATE KEY{DASHES}\n{lines}",
        f'password = "{"sunny days " * 9}\n{nights}"',
        f'id,password,remark\n7,{word},"{"one, two" * (length // 8)}"\n',
        f"eyJhbGciOiJIUzI1NiJ9.eyJ{''.join(chance.choices(alphabet, k=length))}.{word * 4}",
        f"https://ann:{word * 50}@example.com/",
    ]


def check(text, **options):
    assert redact_opening(text, KEPT, **options) == redaction.redact(text, **options)[:KEPT]


def around(filler, start, middle):
    return f"{(filler * 9)[:start]}\n{middle}\n{filler * 4}"


CASES = [case["text"] for case in generate.cases(1)]
WRITINGS = [str, json.dumps, quote]


@given(
    st.sampled_from(FILLERS),
    st.integers(KEPT - 600, KEPT + 1_800),
    st.sampled_from(CASES),
    st.sampled_from(WRITINGS),
)
def test_no_secret_near_either_cut_gets_through(filler, start, case, written):
    check(written(around(filler, start, case)))


@given(
    st.sampled_from(FILLERS),
    st.integers(0, KEPT),
    st.integers(500, 12_000),
    st.integers(0, 5),
    st.sampled_from(WRITINGS),
)
def test_no_secret_that_spans_both_cuts_gets_through(filler, start, length, kind, written):
    check(written(around(filler, start, far_reaching(Random(length), length)[kind])))


@pytest.mark.parametrize("kind", range(6))
def test_each_secret_that_reaches_far_is_found(kind):
    text = around(ORDINARY["prose"], 1_500, far_reaching(Random(0), 3_200)[kind])
    assert "<" in redact_opening(text, KEPT)
    check(text)


@pytest.mark.slow
def test_every_generated_case_on_the_kept_texts_edge():
    for number, case in enumerate(CASES[::3]):
        check(around(FILLERS[number % len(FILLERS)], KEPT - 1 - number % len(case), case))


def test_a_calls_own_long_secret_and_a_users_long_pattern_are_found():
    secret = "plain words " * 500
    check(around(ORDINARY["prose"], 1_900, secret), secrets=[secret])
    rules = redaction.user_rules((), [r"START[a-z ]{1,9000}STOP"])
    check(around(ORDINARY["prose"], 1_900, f"START{secret}STOP"), rules=rules)


@pytest.mark.parametrize("filler", FILLERS)
def test_most_of_an_ordinary_long_result_is_not_read(filler, monkeypatch):
    read = []
    monkeypatch.setattr(opening, "redact", None)
    monkeypatch.setattr(opening, "explain", lambda t: read.append(len(t)) or redaction.explain(t))
    assert len(redact_opening((filler * 40)[:20_000], KEPT)) == KEPT
    assert sum(read) < 11_000
