"""Sorts a text's words once, so that the rules need not each read the whole text."""

import re
import string
from collections.abc import Iterable
from functools import cache
from itertools import accumulate, compress, count
from operator import add
from typing import NamedTuple

from redaction.names import LAST_WORDS, STEMS, Strength, strength

WORD_CHARS = string.ascii_letters + string.digits + "_+-"
LONG_WORD_CHARS = 12
MAX_REMEMBERED_WORDS = 20_000

_HEX = "[0-9a-fA-F]"
_SEGMENT = (
    r"(?:[a-z]{1,15}+(?>(?:[A-Z][a-z]{3,15}+)*)\d{0,4}+|(?>(?:[A-Z][a-z]{3,15}+)+)\d{0,4}+"
    r"|[A-Z]{1,15}+\d{0,4}+|\d{1,8}+(?:T\d++Z?)?)(?![A-Za-z0-9])"
)
# Most long words are plain identifiers, and this is far cheaper than weighing them.
IDENTIFIER = rf"(?!(?:{_HEX}{{2}}-){{5}}|{_HEX}{{8}}-{_HEX}{{4}}-)[_+-]*+(?>(?:{_SEGMENT}[_+-]*+)+)"
_OTHERS_TO_SPACE = bytes(byte if chr(byte) in WORD_CHARS else 32 for byte in range(256))
DIGITS_TO_ZERO = bytes.maketrans(b"123456789", b"0" * 9)
_STEMS = [stem.decode() for stem in STEMS]


class Traits(NamedTuple):
    cues: tuple[str, ...] = ()
    # None unless the word is a secret's name, or could end one as in "API key".
    strength: Strength | None = None
    # Long, and no plain identifier.
    unusual: bool = False


PLAIN = Traits()


class Lexicon:
    """Finds the words that matter to a rule.

    Texts share most of their words, so verdicts are remembered. They are filed under the word's
    salted hash, which leaves no text in memory.
    """

    def __init__(self, cues: Iterable[str]) -> None:
        self._cues = list(dict.fromkeys(cues))
        self._remembered: dict[int, Traits] = {}

    def notable(self, words: list[bytes]) -> dict[bytes, Traits]:
        distinct = set(words)
        verdicts = zip(distinct, map(self._remembered.get, map(hash, distinct)), strict=True)
        notable = {word: known for word, known in verdicts if known is not PLAIN}
        if new := [word for word, known in notable.items() if known is None]:
            notable.update(self._learn(new))
        return {word: known for word, known in notable.items() if known and known is not PLAIN}

    def _learn(self, words: list[bytes]) -> dict[bytes, Traits]:
        # As text, since a search in bytes costs several times as much to start.
        sketch = " " + b" \n ".join(words).lower().translate(DIGITS_TO_ZERO).decode() + " "
        cues = [cue for cue in self._cues if cue in sketch]
        stems = [stem for stem in _STEMS if stem in sketch]
        lines = dict(zip(words, sketch.split("\n"), strict=True))
        learned = dict.fromkeys(words, PLAIN)
        for cue in cues:
            for word in [word for word, line in lines.items() if cue in line]:
                learned[word] = Traits((*learned[word].cues, cue))
        for word in {word for stem in stems for word, line in lines.items() if stem in line}:
            level = strength(word[-64:].decode())
            if level or word.lower() in LAST_WORDS:
                learned[word] = Traits(learned[word].cues, level)
        for word in [word for word in words if len(word) >= LONG_WORD_CHARS]:
            if not word.isdigit() and not _identifier().fullmatch(word):
                learned[word] = Traits(*learned[word][:2], unusual=True)
        if len(self._remembered) > MAX_REMEMBERED_WORDS:
            self._remembered = {}
        if len(words) <= MAX_REMEMBERED_WORDS:
            self._remembered.update(zip(map(hash, words), learned.values(), strict=True))
        return learned


@cache
def _identifier() -> re.Pattern[bytes]:
    return re.compile(IDENTIFIER.encode())


def words_in(ascii_text: bytes) -> list[bytes]:
    return ascii_text.translate(_OTHERS_TO_SPACE).split()


def split_words(ascii_text: bytes) -> list[bytes]:
    """Every other character gives an empty word, so that `located` can count positions."""
    return ascii_text.translate(_OTHERS_TO_SPACE).split(b" ")


def located(words: list[bytes], wanted: set[bytes]) -> list[tuple[int, bytes]]:
    """Each wanted word with where it ends."""
    ends = map(add, accumulate(map(len, words)), count())
    return list(compress(zip(ends, words, strict=True), map(wanted.__contains__, words)))
