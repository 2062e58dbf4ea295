"""What a rule is, and how one is run over a view."""

import re
from collections.abc import Callable, Iterable
from functools import cache
from typing import Literal, NamedTuple

from redaction.view import Span, View

SECRET, TOKEN, EMAIL, QUERY = "<SECRET>", "<TOKEN>", "<EMAIL>", "<QUERY>"
ID, PATH, IP, PORT = "<ID>", "<PATH>", "<IP>", "<PORT>"

Match = re.Match[str]


# What a pattern runs on:
#   either-case   the decoded text as it is, and also in lower case
#   lower         the decoded text in lower case
#   near-name     the same, but only if the text holds a secret-like name somewhere
#   text          the decoded text
#   text-and-raw  the decoded text, and the text as written too where that differs
#   keys          the decoded text; cues keep their case, and count only beside an unusual word
#   unusual-word  the start of each long word that is no plain identifier
#   after-name    the end of each secret-like name, in lower case; cues must follow a name
Scope = Literal[
    "either-case",
    "lower",
    "near-name",
    "text",
    "text-and-raw",
    "keys",
    "unusual-word",
    "after-name",
]


class Rule(NamedTuple):
    """Removes what the pattern's groups span, or all that it matches when it has none."""

    name: str
    placeholder: str
    pattern: str
    # The rule is compiled and run only if the text holds one; 0 stands for any digit. A cue with
    # letters is sought in each word, in lower case and with a space at both its ends. Any other
    # is sought in the text without its letters.
    cues: tuple[str, ...] = ()
    scope: Scope = "either-case"
    # Decides what to remove for a match, where the pattern alone cannot. An empty span removes
    # nothing, and makes a search go on from there.
    refine: Callable[[Match, View], Iterable[Span]] | None = None
    hides: str = ""
    keeps: str = ""


@cache
def compiled(pattern: str) -> re.Pattern[str]:
    return re.compile(pattern, re.ASCII)


def spans(rule: Rule, view: View) -> list[Span]:
    """What the rule removes, as positions in the raw text."""
    scope = rule.scope
    if scope == "after-name":
        found = _matched(rule, view, view.lower, view.names)
    elif scope == "unusual-word":
        found = _matched(rule, view, view.text, [start for start, _ in view.unusual_words])
    elif scope == "near-name":
        found = _searched(rule, view, view.lower) if view.secret_name_ends else []
    elif scope == "either-case":
        found = _searched(rule, view, view.text) + _searched(rule, view, view.lower)
    else:
        found = _searched(rule, view, view.lower if scope == "lower" else view.text)
    if not view.escaped:
        return found
    found = [view.to_raw(start, end) for start, end in found]
    return found + _searched(rule, view, view.raw) if scope == "text-and-raw" else found


# Both loops go on after what was removed, so that no stretch of the text is read twice.
def _searched(rule: Rule, view: View, text: str) -> list[Span]:
    search, refine = compiled(rule.pattern).search, rule.refine or _grouped
    found, position, size = [], 0, len(text)
    # A text can match thousands of times, and a call to `max` costs more than many a match.
    while position < size and (match := search(text, position)):
        position = end if (end := match.end()) > position else position + 1
        for start, end in refine(match, view):
            if start < end:
                found.append((start, end))
            position = end if end > position else position
    return found


def _matched(rule: Rule, view: View, text: str, places: Iterable[int]) -> list[Span]:
    match_at, refine = compiled(rule.pattern).match, rule.refine or _grouped
    found, position = [], 0
    for place in places:
        if place >= position and (match := match_at(text, place)):
            for start, end in refine(match, view):
                if start < end:
                    found.append((start, end))
                    position = end
    return found


def _grouped(match: Match, view: View) -> Iterable[Span]:
    groups = [span for span in match.regs[1:] if span[0] >= 0]
    return [(groups[0][0], groups[-1][1]) if groups else match.span()]
