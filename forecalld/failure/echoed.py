"""Finds where an error repeats the call's argument values, or the words in them."""

import re
from collections.abc import Iterable, Iterator
from itertools import islice

from forecalld.failure.unspaced import MAX_WORD_CHARS, has_unspaced
from redaction.escapes import unescaped
from redaction.names import wordset

MASK = "\0"
MAX_LEVELS = 8
MAX_VALUES = 300
MAX_VALUE_CHARS = 4000
MAX_WORDS = 5000
MAX_UNSPACED_CHARS = 50_000
# A longer value is a document, which shares words with any message by chance.
SHORT_VALUE_WORDS = 24
RUN_WORDS = 4

# Messages are made of these, so one in a value is an echo only where a message would quote it.
COMMON = wordset(
    "a about access after again all allowed already an and any api are argument arguments array as "
    "at authentication available bad be been before between boolean but by call can cannot check "
    "client code column command config configuration connect connecting connection content could "
    "create data database default delete denied did directory do document documentation does "
    "during empty entry error errors exceeded exception execute executing execution exist exists "
    "expected expression fail failed failure false fetch fetching field file files find for "
    "forbidden format found from function get getting has have host http https id if in index info "
    "information input insert integer internal into invalid is issue it item json key later length "
    "limit line list load match may message method missing more must name near network no none not "
    "null number object of on one only open operation option or order out page parameter parse "
    "path permission please property provided queries query range rate read reading reason "
    "received record refused request required resolution resolve resource response result results "
    "retry row schema search searching select server service set should size status string such "
    "supported syntax table temporary text than that the this time timeout to token too tool true "
    "try type unable undefined unexpected unknown update url use user valid validation value "
    "values version was when where while with write you your"
)
_WORD = re.compile(r"\w+")
_QUOTES = "'\"`“”‘’「」«»"
# These name an argument that was left out, which is the cause and no echo.
_MISSING = re.compile(r"required|missing|received undefined", re.IGNORECASE)
_VERDICT = re.compile(r" (?:(?:was |is )?not found|does not exist|already exists)")
_KIND_OF_THING = re.compile(
    r"(?<!\w)(?!(?:the|this|that|requested|specified) )\w+ $", re.IGNORECASE
)
_ENDS_CLAUSE = re.compile(rf"[{_QUOTES})\]}}.,;]*+(?:\n|$|[,}}])|\. ")


def mask_echoes(text: str, arguments: object) -> str:
    """Puts MASK where the text repeats a value, a run of its words, or one telling word."""
    values = {
        unescaped(value[:MAX_VALUE_CHARS]).strip()
        for value in islice(_values(arguments), MAX_VALUES)
    }
    longest_first = sorted(values - {""}, key=lambda value: (-len(value), value))
    for value in [value for value in longest_first if value in text]:
        text = _masked(text, _echoes(text, value))
        if value.count(" ") < 3 and value.replace(" ", "").isalpha():
            # A name is repeated whole. A word of it elsewhere is the message's own.
            longest_first.remove(value)
    names = set(arguments) if isinstance(arguments, dict) else set()
    return _masked(text, _echoed_words(text, longest_first, names))


def mask_unspaced_echoes(text: str, arguments: object) -> str:
    """Puts MASK where Japanese or Chinese text repeats a word of a value, or a run of its text.

    `mask_echoes` finds only whole values there. It must stay so, as fingerprints rest on it.
    """
    if not has_unspaced(text):
        return text
    values = [value[:MAX_VALUE_CHARS] for value in islice(_values(arguments), MAX_VALUES)]
    prose = "\n".join(sorted(filter(has_unspaced, values), key=len))[:MAX_UNSPACED_CHARS]
    echoed: set[int] = set()
    for start in range(len(text) - MAX_WORD_CHARS + 1):
        run = text[start : start + MAX_WORD_CHARS]
        if has_unspaced(run) and run in prose:
            echoed.update(range(start, start + MAX_WORD_CHARS))
    text = _masked(text, [(position, position + 1) for position in sorted(echoed)])
    telling_words, _, _ = _index(values)
    names = set(arguments) if isinstance(arguments, dict) else set()
    repeated = [word for word in telling_words - names if len(word) > 1 and word in text]
    for word in sorted(repeated, key=lambda word: (-len(word), word)):
        if not word.isdigit():
            text = _masked(text, _echoes(text, word))
    return text


def _values(arguments: object) -> Iterator[str]:
    """Breadth first, so that a long list crowds out no other argument."""
    level = [arguments]
    for _ in range(MAX_LEVELS):
        below: list[object] = []
        for value in level[: 10 * MAX_VALUES]:
            if isinstance(value, str):
                yield value
            elif isinstance(value, dict | list | tuple):
                below += islice(value.values() if isinstance(value, dict) else value, MAX_VALUES)
            elif type(value) is float or (type(value) is int and value.bit_length() < 256):
                yield str(value)
        level = below


def _masked(text: str, spans: Iterable[tuple[int, int]]) -> str:
    pieces: list[str] = []
    done = 0
    for start, end in spans:
        pieces += (text[done:start], MASK)
        done = end
    return "".join(pieces) + text[done:]


def _echoes(text: str, value: str) -> Iterator[tuple[int, int]]:
    # "a", "open" and "not found" may be the message's own words, and 404 its status.
    is_common = value.isascii() and (
        len(value) < 3 or COMMON.issuperset(_WORD.findall(value.lower()))
    )
    start = text.find(value)
    while start >= 0:
        end = start + len(value)
        is_own = (
            _is_code(text, start)
            if value.lstrip("-").isdigit()
            else is_common and not _is_quoted(text, start, end)
        )
        if not is_own and _stands_alone(text, start, end):
            yield start, end
        start = text.find(value, end)


def _stands_alone(text: str, start: int, end: int) -> bool:
    def joined(pair: str) -> bool:
        return len(pair) == 2 and pair.isascii() and pair.replace("_", "a").isalnum()

    return not joined(text[max(0, start - 1) : start + 1]) and not joined(text[end - 1 : end + 1])


def _is_code(text: str, start: int) -> bool:
    before = text[max(0, start - 12) : start].lower().rstrip(" :=\"'(-")
    in_brackets = text[start - 1 : start] == "(" and text[start] in "45"
    return in_brackets or before.endswith(("status", "code", "http", "error", "errno"))


def _is_quoted(text: str, start: int, end: int) -> bool:
    """In quotes (but not as a JSON key), alone after a colon, or as in "Sheet X not found"."""
    before, after = text[max(0, start - 2) : start], text[end : end + 2]
    if before and after and before[-1] in _QUOTES and after[0] in _QUOTES:
        return after != '":' or not text[max(0, start - 12) : start - 1].rstrip().endswith(
            ("{", ",")
        )
    if before.endswith(" ") and _VERDICT.match(text, end):
        return bool(_KIND_OF_THING.search(text[max(0, start - 12) : start]))
    return before.endswith((": ", "=", ":\n")) and bool(_ENDS_CLAUSE.match(text, end))


def _echoed_words(text: str, values: list[str], names: set[object]) -> list[tuple[int, int]]:
    anywhere, in_quotes, runs = _index(values)
    if not runs and all(map(str.isdigit, in_quotes)):
        return []
    words = list(_WORD.finditer(text))
    lowered = [word[0].lower() for word in words]
    echoed = {
        position
        for first, run in enumerate(runs_of(lowered))
        if run in runs and not COMMON.issuperset(run)
        for position in range(first, first + RUN_WORDS)
    }
    if not _MISSING.search(text):
        echoed.update(
            position
            for position, word in enumerate(words)
            if lowered[position] in in_quotes and word[0] not in names and not word[0].isdigit()
            if word[0] in anywhere or _is_quoted(text, *word.span())
        )
    return [words[position].span() for position in sorted(echoed)]


def runs_of(words: list[str], size: int = RUN_WORDS) -> Iterator[tuple[str, ...]]:
    return zip(*(words[n:] for n in range(size)), strict=False)


def _index(values: list[str]) -> tuple[set[str], set[str], set[tuple[str, ...]]]:
    """The words that are an echo anywhere, those that are one in quotes, and the runs of words."""
    anywhere: set[str] = set()
    in_quotes: set[str] = set()
    runs: set[tuple[str, ...]] = set()
    for value in reversed(values):
        words = _WORD.findall(value)
        lowered = [word.lower() for word in words]
        in_quotes.update(lowered)
        runs.update(runs_of(lowered))
        telling = (word for word in words if word.lower() not in COMMON)
        is_short = len(words) <= SHORT_VALUE_WORDS
        # Databases repeat a name in their own case.
        cases = (str, str.lower, str.upper)
        anywhere.update(case(w) for w in telling if is_short or not w.isalpha() for case in cases)
        if len(runs) > MAX_WORDS:
            break
    return anywhere, in_quotes, runs
