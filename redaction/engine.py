"""Runs the rules whose cues are in a text, and puts placeholders where they point."""

import re
from bisect import bisect_right
from collections.abc import Collection, Iterable, Iterator, Sequence
from operator import itemgetter
from typing import NamedTuple

from redaction.cues import LEXICON, cued_rules
from redaction.echoes import echo_spans, spellings
from redaction.rule import EMAIL, ID, IP, PATH, PORT, QUERY, SECRET, Rule, spans
from redaction.view import HIDDEN, PLACEHOLDER, Span, View

# Real texts settle in two. One that does not in these is removed whole, which bounds its time.
MAX_PASSES = 4


class Removal(NamedTuple):
    """A stretch of the original text, what stands in its place, and the rule that found it."""

    start: int
    end: int
    placeholder: str
    rule: str


# No built-in rule finds anything in the name of a server, a tool or an argument of this form.
_PLAIN_NAME = re.compile(r"(?:[A-Z]?[a-z]{3,11}+(?:[A-Z][a-z]{3,11}+){0,4}(?:[_-]{1,2}|\Z)){1,8}")
_ENCODED_REST = re.compile(r"%[0-9A-Fa-f]{2}[\w%.~+*!-]*", re.ASCII)
_LETTER_OR_DIGIT = re.compile(r"[^\W_]")


def redact(text: str, *, secrets: Iterable[str] = (), rules: Sequence[Rule] = ()) -> str:
    """The text with placeholders for all that the rules find, and for each of `secrets`.

    `rules` are added to the built-in ones. Redacting the result again changes nothing.
    """
    if not secrets and not rules and _PLAIN_NAME.fullmatch(text):
        return text
    return _settle(text, tuple(secrets), rules)[0]


def redact_secrets(text: str, *, rules: Sequence[Rule] = ()) -> str:
    """As `redact`, for a text that stays with its author: paths, addresses and ids are kept."""
    return _settle(text, (), rules, kept=(EMAIL, ID, IP, PATH, PORT, QUERY))[0]


def explain(
    text: str, *, secrets: Iterable[str] = (), rules: Sequence[Rule] = ()
) -> tuple[str, list[Removal]]:
    """What `redact` returns, and each removal in order."""
    return _settle(text, tuple(secrets), rules)


def hide(text: str, secrets: Sequence[str]) -> str:
    """Removes only these secrets, as they are, encoded or shortened. No rule is run."""
    if not secrets:
        return text
    places = echo_spans(View(text, LEXICON), spellings(secrets))
    return replaced(text, _merged([Removal(*span, SECRET, "argument") for span in places]))


def _settle(
    original: str, secrets: Sequence[str], rules: Sequence[Rule], kept: Collection[str] = ()
) -> tuple[str, list[Removal]]:
    """A removal can uncover something beside it, so the rules run until they find nothing."""
    text = original
    removals: list[Removal] = []
    for _ in range(MAX_PASSES):
        found = _find(text, secrets, rules, kept)
        if not found:
            return text, removals
        removals = _merged([*removals, *_in_original(found, removals)] if removals else found)
        text = replaced(original, removals)
    return SECRET, [Removal(0, len(original), SECRET, "unsettled")]


def _find(
    text: str, secrets: Sequence[str], rules: Sequence[Rule], kept: Collection[str]
) -> list[Removal]:
    """In order of precedence. Built-in rules whose placeholder is among `kept` are not run."""
    view = View(text, LEXICON)
    found = [Removal(*span, SECRET, "argument") for span in echo_spans(view, secrets)]
    built_in = [rule for rule in cued_rules(view) if rule.placeholder not in kept]
    for rule in (*rules, *built_in):
        if not (places := spans(rule, view)):
            continue
        name, placeholder = rule.name, rule.placeholder
        if view.escaped and placeholder in (SECRET, QUERY, PATH):
            places = [(start, _encoded_end(view.raw, start, end)) for start, end in places]
        found += [Removal(start, end, placeholder, name) for start, end in places]
    return list(_outside_placeholders(found, text, view)) if HIDDEN in view.raw else found


def _encoded_end(raw: str, start: int, end: int) -> int:
    """In `password=a%26b` the encoded `&` is part of the value, since the `=` is not encoded."""
    rest = raw[start - 1 : start] in ("=", ":") and _ENCODED_REST.match(raw, end)
    return rest.end() if rest else end


def _outside_placeholders(found: list[Removal], text: str, view: View) -> Iterator[Removal]:
    """Drops what holds nothing but placeholders, and never splits one."""
    for removal in found:
        removed = view.raw[removal.start : removal.end]
        if HIDDEN not in removed or HIDDEN in text[removal.start : removal.end]:
            yield removal
        elif _LETTER_OR_DIGIT.search(removed):
            start, end = _around(text, removal.start)[0], _around(text, removal.end)[1]
            yield removal._replace(start=start, end=end)


def _around(text: str, position: int) -> Span:
    """The placeholder that a position lies strictly within, or an empty span at that position."""
    start = text.rfind("<", max(0, position - len(SECRET)), position)
    found = PLACEHOLDER.match(text, start) if start >= 0 else None
    return found.span() if found and found.end() > position else (position, position)


def _in_original(found: list[Removal], earlier: list[Removal]) -> Iterator[Removal]:
    """Moves removals from the text that `earlier` made to the text that it was made from."""
    ends, shifts = [], [0]
    for start, end, placeholder, _ in earlier:
        ends.append(start - shifts[-1] + len(placeholder))
        shifts.append(end - ends[-1])
    for removal in found:
        start, end = (place + shifts[bisect_right(ends, place)] for place in removal[:2])
        yield removal._replace(start=start, end=end)


def _merged(found: list[Removal]) -> list[Removal]:
    """Joins what overlaps. The longest names the whole, and of equals the one found first."""
    merged: list[Removal] = []
    longest = reached = 0
    for removal in sorted(found, key=itemgetter(0)):
        start, end, _, _ = removal
        if start >= reached:
            merged.append(removal)
            longest, reached = end - start, end
        elif end > reached:
            _, _, placeholder, rule = removal if end - start > longest else merged[-1]
            merged[-1] = Removal(merged[-1].start, end, placeholder, rule)
            longest, reached = max(longest, end - start), end
    return merged


def replaced(text: str, removals: list[Removal]) -> str:
    pieces: list[str] = []
    position = 0
    for start, end, placeholder, _ in removals:
        pieces += (text[position:start], placeholder)
        position = end
    return "".join(pieces) + text[position:]
