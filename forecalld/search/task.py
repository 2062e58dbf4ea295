"""Reads a task: the ideas in it, each with the terms that a tool might use for it."""

import re
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from forecalld.search.terms import STOP_WORDS, stems, words
from forecalld.search.thesaurus import Phrase, actions_in, forms_of, verbs_of

MAX_IDEAS = 32
MAX_PHRASE_WORDS = 3
# The weights of a stop word that hints at something, a quoted word, and a word of a known phrase.
IMPLIED = 0.7
QUOTED = 0.4
IN_PHRASE = 0.7
_PARTICLES = ("off", "out", "up", "down", "back", "away", "on")
_QUESTION_WORDS = frozenset(
    "what which who whose when where is are was were did does has have any how".split()  # noqa: SIM905
)
_HOW_TO = re.compile(r"(?i)\s*how (?:(?:do|can|would|should) (?:i|we|you)|to)\b")
_CLAUSE_END = re.compile(r"[.,;?!] ")
_QUOTE = re.compile(r"\"[^\"]+\"|“[^“”]+”|(?<!\w)'[^']+'(?!\w)")
_FILE = r"[\w/~-]*\.(?:%s)\b"
# A value in a task is no word to look for, but it says what kind of thing is handled.
_VALUES = [
    (re.compile(rf"(?<![\w/~-]){pattern}", re.IGNORECASE), kind)
    for pattern, kind in (
        (r"[\w.+-]+@[\w-]+\.[\w.-]+", "email"),
        (r"(?:https?://|www\.)\S+|[\w-]+\.(?:com|org|net|io|dev|ai|co|edu|gov)\b\S*", "url"),
        (_FILE % "docx?", "docx"),
        (_FILE % "xlsx?", "xlsx"),
        (_FILE % "pptx?", "pptx"),
        (_FILE % "pdf", "pdf"),
        (_FILE % "png|jpe?g|gif|webp|svg", "image file"),
        (_FILE % "txt|md|json|ya?ml|toml|csv|log|py|ts|go|rs|java|html|css|xml|ini|sh", "file"),
        (r"#[a-z][\w-]*", "channel"),
        (r"#\d+\b", "issue number"),
        (r"[a-z][\w-]*:[\w:*-]*[\w*]", "cache key"),
        (r"\d{1,2}(?::\d\d)? ?[ap]m\b|\d{1,2}:\d\d\b", "time"),
        (r"\d{1,3}(?:\.\d{1,3}){3}\b", "ip"),
        (r"-?\d{1,3}\.\d+, ?-?\d{1,3}\.\d+", "coordinates"),
        (r"[$€£]\d[\d,.]*", "amount"),
    )
]


class Idea(NamedTuple):
    # The stems that the task itself has for it.
    said: Phrase
    # Each way to put it, and how surely that means the same.
    forms: dict[Phrase, float]
    # Which of the task's words it is made of.
    places: tuple[int, ...]
    weight: float = 1.0


class ParsedTask(NamedTuple):
    ideas: list[Idea]
    # Keys of the thesaurus's ACTIONS; none when the task does not say.
    actions: set[str]
    # The stems of every verb for those.
    verbs: set[str]
    # The stems of its own words, which may be just a tool's name.
    terms: set[str]


def read_task(text: str) -> ParsedTask:
    quoted = {word for quote in _QUOTE.findall(text) for word in words(quote)}
    for pattern, kind in _VALUES:
        text = pattern.sub(f" {kind} ", text)
    said = words(text)
    stem = stems([*said, *(first + second for first, second in pairwise(said))])
    phrases = list(_phrases(said, stem))
    in_phrases = {place for idea in phrases for place in idea.places}
    singles = [
        idea._replace(weight=idea.weight * (IN_PHRASE if idea.places[0] in in_phrases else 1))
        for idea in _single_words(said, stem, quoted)
    ]
    ordered = sorted([*phrases, *singles], key=lambda idea: idea.places[0])
    ideas: dict[Phrase, Idea] = {}
    for idea in [*ordered, *_compounds(said, stem)]:
        ideas.setdefault(idea.said, idea)
    actions = set().union(*(_clause_actions(*clause, ordered) for clause in _clauses(text)))
    terms = {stem[word] for word in said if word not in STOP_WORDS}
    return ParsedTask(list(ideas.values())[:MAX_IDEAS], actions, verbs_of(actions), terms)


def _single_words(said: list[str], stem: dict[str, str], quoted: set[str]) -> Iterator[Idea]:
    for place, word in enumerate(said):
        own = (stem[word],)
        if word in STOP_WORDS:
            if forms := forms_of(own):
                yield Idea(own, forms, (place,), IMPLIED)
        elif not word.isdigit():
            weight = QUOTED if word in quoted else 1.0
            yield Idea(own, {**forms_of(own), own: 1.0}, (place,), weight)


def _phrases(said: list[str], stem: dict[str, str]) -> Iterator[Idea]:
    """Those that the thesaurus has, also "take off" in "take Bob off the team"."""
    spans = [
        tuple(range(start, start + length))
        for length in range(MAX_PHRASE_WORDS, 1, -1)
        for start in range(len(said) - length + 1)
    ]
    spans += [(0, place) for place, word in enumerate(said) if place > 1 and word in _PARTICLES]
    for places in spans:
        phrase = tuple(stem[said[place]] for place in places)
        if forms := forms_of(phrase):
            yield Idea(phrase, forms, places)


def _compounds(said: list[str], stem: dict[str, str]) -> Iterator[Idea]:
    """A tool may write "time zone" as one word."""
    for place, (first, second) in enumerate(pairwise(said)):
        joined = stem[first + second]
        # Stemming may leave too little of the second word to tell the two from the first alone.
        keeps_second = len(joined) > len(first) + 2
        if len(first) > 1 and second not in STOP_WORDS and keeps_second:
            yield Idea((joined,), {(joined,): 1.0}, (place, place + 1))


def _clauses(text: str) -> Iterator[tuple[int, str]]:
    """Each with the place of its first word. People often give a reason before the request."""
    place = 0
    for clause in _CLAUSE_END.split(text):
        yield place, clause
        place += len(words(clause))


def _clause_actions(start: int, clause: str, ideas: list[Idea]) -> set[str]:
    said = words(clause)
    if said and said[0] in _QUESTION_WORDS and not _HOW_TO.match(clause):
        return {"read"}
    return _actions([idea for idea in ideas if start <= idea.places[0] < start + len(said)])


def _actions(ideas: list[Idea]) -> set[str]:
    """A request opens with its verb. Where that is not one that we know, its synonyms may be."""
    if not ideas:
        return set()
    first = ideas[0]
    own = actions_in(first.said) if len(first.said) == 1 else set()
    return own or actions_in(form[0] for form in first.forms)
