import json
from string import Formatter

import pytest

from forecalld.lint.advice.advise import SEVERITY_OF
from forecalld.lint.explanations import RULES
from forecalld.lint.reading import read_file
from forecalld.lint.result import Review
from forecalld.lint.scoring import GAPS
from forecalld.lint.wording import en, ja
from tests.lint.lists import SAMPLES, codes, parsed
from tests.support.outside import ROOT


def found_in(example):
    review = Review("-", parsed({"name": "find_book", **json.loads(example)}), with_advice=True)
    return codes(finding.issue for finding in review.placed_issues() + review.placed_advice())


@pytest.mark.parametrize("code", [code for code in RULES if RULES[code].before.startswith("{")])
def test_each_before_has_the_finding_and_each_after_does_not(code):
    assert code in found_in(RULES[code].before)
    assert code not in found_in(RULES[code].after)


def test_every_code_is_worded_explained_and_documented():
    page = (ROOT / "docs" / "lint-rules.md").read_text()
    assert [code for code in RULES if code not in en.SENTENCES or f"`{code}`" not in page] == []
    assert all(RULES[code].severity == severity for code, severity in SEVERITY_OF.items())
    for file in SAMPLES.glob("*[!d].json"):
        for _, issue in Review("-", read_file(file)).issues():
            assert issue["severity"] in RULES[issue["code"]].severity
    assert {gap for gap in GAPS if f"write.{gap}" not in en.SENTENCES} == {
        "contrast",
        "no_arguments",
    }


def test_both_languages_have_the_same_sentences_and_values():
    def values(table):
        return {key: {part[1] for part in Formatter().parse(table[key])} - {None} for key in table}

    assert values(ja.SENTENCES) == values(en.SENTENCES)


def test_explain_gives_the_reason_or_the_nearest_code(home):
    said = home.run("explain", "vague-boolean").stdout
    assert all(part in said for part in ("Why", "Before", "After", "If true"))
    assert "did you mean too_short?" in home.run("explain", "tooshort", status=2).stderr
    assert codes(home.json("explain")) == list(RULES)
