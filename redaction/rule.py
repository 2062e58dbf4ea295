"""What a rule is, and how one is run over a view."""

import re
from collections.abc import Callable, Iterable, Iterator
from enum import Enum, auto
from functools import cache
from typing import NamedTuple

from redaction.view import Span, View

SECRET, TOKEN, EMAIL, QUERY = "<SECRET>", "<TOKEN>", "<EMAIL>", "<QUERY>"
ID, PATH, IP, PORT = "<ID>", "<PATH>", "<IP>", "<PORT>"

Match = re.Match[str]


class Scope(Enum):
    # The decoded text in lower case.
    LOWER = auto()
    # The decoded text.
    TEXT = auto()
    # The decoded text, and the text as written too where that differs.
    TEXT_AND_RAW = auto()
    # The decoded text. Cues keep their case and digits, and count only beside a long word.
    KEYS = auto()
    # Matched in the decoded text at the start of each long word.
    LONG_WORD = auto()
    # Matched in lower case at the end of each secret-like name.
    AFTER_NAME = auto()


class Rule(NamedTuple):
    """Removes what the pattern's groups span, or all that it matches when it has none."""

    name: str
    placeholder: str
    pattern: str
    # The rule is compiled and run only if the text holds one: lower case, with 0 for any digit.
    cues: tuple[str, ...] = ()
    scope: Scope = Scope.LOWER
    # Decides what to remove for a match, where the pattern alone cannot.
    refine: Callable[[Match, View], Iterable[Span]] | None = None
    hides: str = ""
    keeps: str = ""


@cache
def compiled(pattern: str) -> re.Pattern[str]:
    return re.compile(pattern, re.ASCII)


def spans(rule: Rule, view: View) -> Iterator[Span]:
    """What the rule removes, as positions in the raw text."""
    scope = rule.scope
    if scope is Scope.AFTER_NAME:
        found = _matched(rule, view, view.lower, view.names)
    elif scope is Scope.LONG_WORD:
        found = _matched(rule, view, view.text, [start for start, _ in view.long_words])
    else:
        found = _searched(rule, view, view.lower if scope is Scope.LOWER else view.text)
    yield from (view.to_raw(start, end) for start, end in found if start < end)
    if scope is Scope.TEXT_AND_RAW and view.escaped:
        yield from (span for span in _searched(rule, view, view.raw) if span[0] < span[1])


# Both loops go on after what was removed, so that no stretch of the text is read twice.
def _searched(rule: Rule, view: View, text: str) -> Iterator[Span]:
    search, refine = compiled(rule.pattern).search, rule.refine or _grouped
    position = 0
    while position < len(text) and (match := search(text, position)):
        position = max(match.end(), position + 1)
        for span in refine(match, view):
            position = max(position, span[1])
            yield span


def _matched(rule: Rule, view: View, text: str, places: Iterable[int]) -> Iterator[Span]:
    match_at, refine = compiled(rule.pattern).match, rule.refine or _grouped
    position = 0
    for place in places:
        if place >= position and (match := match_at(text, place)):
            for span in refine(match, view):
                position = span[1]
                yield span


def _grouped(match: Match, view: View) -> Iterable[Span]:
    groups = [span for span in match.regs[1:] if span[0] >= 0]
    return [(groups[0][0], groups[-1][1]) if groups else match.span()]
