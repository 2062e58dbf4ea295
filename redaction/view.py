"""A text as the rules see it: decoded, indexed, and with a way back to the original."""

import re
import string
from bisect import bisect_left, bisect_right
from itertools import accumulate

from redaction import escapes
from redaction.names import Name, Strength, foreign_names, name_at
from redaction.words import DIGITS_TO_ZERO, Lexicon, located, split_words, words_in

Span = tuple[int, int]

PLACEHOLDER = re.compile("<(?:SECRET|TOKEN|EMAIL|QUERY|ID|PATH|IP|PORT)>")
# Stands in for each character of a placeholder, so that no rule reads one as a word.
HIDDEN = "\0"

_LETTERS = string.ascii_letters.encode()


class View:
    """`text` and `lower` share their positions, and `to_raw` gives those of `raw`."""

    def __init__(self, raw: str, lexicon: Lexicon) -> None:
        self.raw = PLACEHOLDER.sub(_hide, raw) if "<" in raw else raw
        self._raw_pieces = escapes.split(self.raw)
        self._pieces = self._raw_pieces.copy()
        self._pieces[1::2] = map(escapes.decode, self._pieces[1::2])
        self._ends: list[int] = []
        self._raw_ends: list[int] = []
        self.text = escapes.narrowed("".join(self._pieces))
        self.escaped = len(self._pieces) > 1
        self.lower = escapes.lowered(self.text)
        ascii_text = self.text.encode("ascii", "replace")
        # The text without its letters, and with 0 for each digit.
        self.skeleton = ascii_text.translate(DIGITS_TO_ZERO, _LETTERS).decode()
        self.word_cues: set[str] = set()
        self.unusual_words: list[Span] = []
        # By where each ends, in order.
        self.names: dict[int, Name] = {}
        self._index(ascii_text, lexicon)
        self.secret_name_ends = [end for end, name in self.names.items() if name[1] > Strength.WEAK]

    def _index(self, ascii_text: bytes, lexicon: Lexicon) -> None:
        notable = lexicon.notable(words_in(ascii_text))
        self.word_cues.update(*[traits.cues for traits in notable.values()])
        wanted = {
            w for w, traits in notable.items() if traits.unusual or traits.strength is not None
        }
        names, weak = self.names, Strength.WEAK
        for end, word in located(split_words(ascii_text), wanted) if wanted else ():
            _, level, unusual = notable[word]
            start = end - len(word)
            if unusual:
                self.unusual_words.append((start, end))
            if level is None:
                continue
            if level > weak:
                names[end] = (start, level)
            elif name := name_at(self.text, start, end, level):
                names[end] = name
        if not self.text.isascii() and (foreign := foreign_names(self.lower)):
            self.names = dict(sorted({**foreign, **self.names}.items()))

    def has_name(self, start: int, end: int) -> bool:
        """Whether a name that is more than a weak sign ends in this stretch."""
        return bisect_right(self.secret_name_ends, start) < bisect_right(self.secret_name_ends, end)

    def before(self, position: int, chars: int) -> str:
        return self.lower[position - chars if position > chars else 0 : position]

    def run_start(self, position: int, alphabet: str, limit: int) -> int:
        """Where the run of `alphabet` that ends at `position` starts, at most `limit` earlier."""
        start = position - limit if position > limit else 0
        return start + len(self.text[start:position].rstrip(alphabet))

    def to_raw(self, start: int, end: int) -> Span:
        """Takes in whole escapes, and leaves out the colours on either side."""
        if not self.escaped:
            return start, end
        if not self._ends:
            self._ends = [0, *accumulate(map(len, self._pieces))]
            self._raw_ends = [0, *accumulate(map(len, self._raw_pieces))]
        first = bisect_right(self._ends, start) - 1
        last = bisect_left(self._ends, end) - 1
        raw_start = self._raw_ends[first] + start - self._ends[first]
        return raw_start, self._raw_ends[last + 1] - (self._ends[last + 1] - end)

    def spelling(self, position: int) -> str:
        """How one character was written, such as `\\"` or `%20`."""
        start, end = self.to_raw(position, position + 1)
        return self.raw[start:end]


def _hide(placeholder: re.Match[str]) -> str:
    return HIDDEN * len(placeholder[0])
