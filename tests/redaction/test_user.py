import pytest

from redaction import redact, user_rules


def test_words_go_in_any_case_spacing_and_encoding():
    rules = user_rules(["Blue Heron", "a.c", "secret", "山田"], [])
    text = "BLUE\nheron, blue%20Heron, abc, a.c, \\u5c71\\u7530, <SECRET>"
    assert redact(text, rules=rules) == "<SECRET>, <SECRET>, abc, <SECRET>, <SECRET>, <SECRET>"


@pytest.mark.parametrize(
    ("pattern", "text", "expected"),
    [
        (r"ACME-(\d+)", "see ACME-12 and acme-3", "see <SECRET> and acme-3"),
        (r"(?i)acme-\d+", "see acme-3", "see <SECRET>"),
        (r"\w+@corp", "to kim@corp now", "to <SECRET> now"),
        (r"\w+@corp", "a@corpb@corp", "<SECRET><SECRET>"),
        (r"[A-Z]{4,}", "WORD <SECRET>", "<SECRET> <SECRET>"),
        (r"(?:[a-z]+\.)+corp", "at db.eu.corp", "at <SECRET>"),
        (r"BEGIN[\s\S]*END", "a BEGIN\nb END c", "a <SECRET> c"),
        (r"\b(?:alpha|beta|bravo)-\d{2,4}\b", "is beta-12", "is <SECRET>"),
        (r"\d{3}-?\d{3}-?\d{2}", "n 123-456-78", "n <SECRET>"),
    ],
)
def test_a_pattern_removes_all_that_it_matches(pattern, text, expected):
    assert redact(text, rules=user_rules([], [pattern])) == expected


@pytest.mark.parametrize(
    "pattern",
    [
        *(r"(a+)+$", r"(a|aa)+b", r"(\w+\s?)*x", r"(a*)*b", r"(?:a|a){30}b", r"(.*a){12}"),
        *(r"a\w+\w+x", r"a.*b.*c", r"a\d+\d+$", r"(?=(a+)+b)a", "a?" * 30 + "a" * 30, r"(a+)\1"),
        *(r"a*", r"^", r"(", r"a{99999999999}", "(" * 499 + "a" + ")" * 499, "a" * 1001),
    ],
    ids=lambda pattern: pattern[:20],
)
def test_a_bad_or_dangerous_pattern_is_refused_by_its_number(pattern):
    with pytest.raises(ValueError, match=r"^number 2 "):
        user_rules([], ["fine", pattern])


def test_a_refusal_does_not_quote_the_pattern():
    with pytest.raises(ValueError, match="not a regular expression") as refusal:
        user_rules([], ["(?P<heron-1>x)"])
    assert "heron" not in str(refusal.value)
