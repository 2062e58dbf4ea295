"""Python 3.11.2, which Debian 12 ships, matches a possessive group wrongly."""

import ast
import re

import pytest

from tests.support.outside import ROOT

POSSESSIVE_GROUP = re.compile(r"(?<!\\)(?:\\\\)*\)(?:[*+?]|\{\d*,?\d*\})\+")


@pytest.mark.parametrize("pattern", ["(?:ab)*+", "(a|b)++", "(?:ab)?+", "(?:ab){1,3}+"])
def test_the_construct_is_recognised(pattern):
    assert POSSESSIVE_GROUP.search(pattern)
    assert not POSSESSIVE_GROUP.search(f"(?>{pattern[:-1]})")


def test_no_pattern_has_a_possessive_group():
    found = [
        f"{file.relative_to(ROOT)}:{node.lineno}: write (?:...)*+ as (?>(?:...)*)"
        for package in ("forecalld", "hook", "redaction")
        for file in (ROOT / package).rglob("*.py")
        for node in ast.walk(ast.parse(file.read_text(encoding="utf-8")))
        if isinstance(node, ast.Constant) and isinstance(node.value, str)
        if POSSESSIVE_GROUP.search(node.value)
    ]
    assert found == []
