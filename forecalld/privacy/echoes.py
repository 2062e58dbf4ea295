"""Takes out of an error the prose that it repeats from the call's arguments."""

import re
from collections.abc import Iterator, Mapping
from itertools import islice
from typing import NamedTuple

from forecalld.failure.echoed import COMMON, RUN_WORDS, runs_of
from forecalld.failure.gist import LONG_QUOTATION, MAX_ECHO_CHARS, gist_of_text
from forecalld.failure.steps import is_plain_name
from forecalld.privacy.excerpt import Rules, safe_name
from redaction.view import PLACEHOLDER

# The work for one call stays bounded. What lies beyond these is not looked for.
MAX_PARTS = 5_000
MAX_NAMES = 20
MAX_COMPARED_CHARS = 400_000
# Scripts without spaces are compared by the character.
_UNSPACED = "\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff"
MAX_UNSPACED_TOKEN = 8
# An escaped line break or space parts two words as the plain one does.
_WORD = re.compile(rf"\\[nrt]|%20|([{_UNSPACED}]|[^\W_{_UNSPACED}]+)")
# What is left on each side where a message shortens a value in its middle.
_SHORTENED = re.compile(r"""(?<=['"])([^'"\n]{4,80}?)(?:\.\.\.|…)([^'"\n]{0,80})""")


class Span(NamedTuple):
    start: int
    end: int
    # The argument that it repeats.
    name: str


def without_echoes(text: str, arguments: Mapping[str, object], rules: Rules = ()) -> str:
    """Each echo of more than a short token becomes `<name>`, after the argument that held it."""
    prose = _prose(arguments) if text else {}
    words = [word for word in _WORD.finditer(text) if word[1]] if prose else []
    spans = [span for name, values in prose.items() for span in _echoes(text, words, name, values)]
    pieces, done = [], 0
    for start, end, name in _joined(text, sorted(spans)):
        if not _is_short_token(text[start:end]):
            is_showable = is_plain_name(name) and safe_name(name, rules) == name
            pieces += [text[done:start], f"<{name}>" if is_showable else "<argument>"]
            done = end
    return "".join(pieces) + text[done:]


def without_possible_echoes(text: str) -> str:
    """For an error whose call is not known: its gist alone, if the rest could be an echo."""
    return gist_of_text(text) if "\n" in text.strip() or LONG_QUOTATION.search(text) else text


def _is_short_token(text: str) -> bool:
    if len(text) > MAX_ECHO_CHARS or re.search(r"\s|\\[nrt]|%20", text):
        return False
    return len(re.findall(f"[{_UNSPACED}]", text)) <= MAX_UNSPACED_TOKEN


def _prose(arguments: Mapping[str, object]) -> dict[str, list[str]]:
    """The longer strings inside each argument."""
    found: dict[str, list[str]] = {}
    pending, room = list(islice(arguments.items(), MAX_PARTS)), MAX_COMPARED_CHARS
    for name, value in pending:
        if isinstance(value, dict | list):
            members = value.values() if isinstance(value, dict) else value
            pending += [(name, member) for member in islice(members, MAX_PARTS - len(pending))]
        elif isinstance(value, str) and room > 0 and not _is_short_token(value):
            # Half of what is left, so that one document leaves room for the other arguments.
            kept = value[: max(room // 2, 2_000)]
            found.setdefault(name if len(found) < MAX_NAMES else "argument", []).append(kept)
            room -= len(kept)
    return found


def _echoes(text: str, words: list[re.Match[str]], name: str, values: list[str]) -> Iterator[Span]:
    lowered = [word[1].lower() for word in words]
    said = set(lowered)
    runs: set[tuple[str, ...]] = set()
    for value in values:
        given = [word for word in _WORD.findall(value.lower()) if word]
        windows = runs_of(given, min(RUN_WORDS, len(given)))
        runs.update(run for run in windows if run[0] in said and said.issuperset(run))
    for size in {len(run) for run in runs}:
        for first, run in enumerate(runs_of(lowered, size)):
            # Such as "not found", which the message would have said anyway.
            if run in runs and not COMMON.issuperset(run):
                yield Span(words[first].start(), words[first + size - 1].end(), name)
    for found in _SHORTENED.finditer(text) if "..." in text or "…" in text else ():
        if any(one.startswith(found[1]) and one.endswith(found[2]) for one in values):
            yield Span(found.start(), found.end(), name)


def _joined(text: str, spans: list[Span]) -> list[Span]:
    """Spans that overlap are one echo, and so are two that only a hidden secret parts."""
    joined: list[Span] = []
    for span in spans:
        last = joined[-1] if joined else None
        if last and _is_inside_echo(text[last.end : span.start], last.name == span.name):
            joined[-1] = last._replace(end=max(span.end, last.end))
        else:
            joined.append(span)
    return joined


def _is_inside_echo(gap: str, is_same_argument: bool) -> bool:
    is_blank = not any(word for word in _WORD.findall(gap))
    hides_secret = bool(PLACEHOLDER.search(gap)) and len(gap.split()) < 2 * RUN_WORDS
    return not gap or (is_same_argument and (is_blank or hides_secret))
