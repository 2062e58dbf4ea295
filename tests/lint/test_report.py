import json
from itertools import combinations

import pytest
from hypothesis import given
from hypothesis import strategies as st

from forecalld.lint import cues
from forecalld.lint.pairs import confusable_pairs, jaccard
from forecalld.lint.reading import read_file
from forecalld.lint.report import assess, lint
from tests.lint.lists import SAMPLES, parsed, tool
from tests.support.outside import shared


def _phrases(joiner, most):
    words = st.sampled_from([f"word{number}" for number in range(2 * most)])
    return st.lists(words, max_size=most).map(joiner.join)


def assert_same_report(expected):
    report = lint(read_file(expected.with_name(expected.name.replace(".expected", ""))))
    # As text, so that the order of keys and `30` against `30.0` count too.
    wanted = json.dumps(json.loads(expected.read_bytes()), indent=1)
    assert json.dumps(report, indent=1) == wanted, expected.name


@pytest.mark.parametrize("expected", sorted(SAMPLES.glob("*.expected.json")), ids=lambda p: p.name)
def test_made_up_lists_get_the_reference_report(expected):
    assert_same_report(expected)


def test_real_servers_get_the_reference_report():
    files = sorted(shared("tools").glob("*.expected.json"))
    assert len(files) >= 20
    for expected in files:
        assert_same_report(expected)


def test_an_empty_list_averages_zero():
    assert lint(parsed())["scoreAvg"] == 0


def test_level_64_is_the_last_visited():
    properties = {}
    for _ in range(80):
        properties = {"a": {"properties": properties}}
    assert lint(parsed(tool(properties=properties)))["tools"][0]["paramCount"] == 65


def test_instructions_are_measured_in_utf16_units_and_names_in_code_points():
    report = lint(parsed(tool("📚" * 41), instructions="📚" * 1025))
    assert {"severity": "minor", "code": "long_name", "length": 41} in report["tools"][0]["issues"]
    assert report["serverIssues"][0]["length"] == 2050


@pytest.mark.parametrize(
    ("text", "contrast"),
    [
        ("use find_book instead", True),
        ("use it.\nor not instead", False),
        ("reuse x instead", False),
    ],
)
def test_use_and_instead_must_share_a_line(text, contrast):
    assert cues.has_contrast(text) is contrast


@given(st.lists(st.tuples(_phrases("_", 3), _phrases(" ", 24)), max_size=25))
def test_the_quick_search_for_pairs_equals_comparing_every_two(named):
    cards = assess(parsed(*(tool(name or "x", text) for name, text in named))).cards
    texts = {card.name: card.content_words for card in cards}
    expected = [
        (i, j, round(s, 2))
        for (i, one), (j, other) in combinations(enumerate(cards), 2)
        if (s := jaccard(texts[one.name], texts[other.name])) >= 0.6
        or (s >= 0.35 and jaccard(one.name_parts, other.name_parts) >= 0.66)
    ]
    assert confusable_pairs(cards) == (sorted(expected, key=lambda p: -p[2])[:12], len(expected))
