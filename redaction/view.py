"""A text as the rules see it: decoded, indexed, and with a way back to the original."""

import re
import string
from bisect import bisect_left, bisect_right
from itertools import accumulate

from redaction import escapes
from redaction.names import Name, find_names

Span = tuple[int, int]

PLACEHOLDER = re.compile("<(?:SECRET|TOKEN|EMAIL|QUERY|ID|PATH|IP|PORT)>")
# Stands in for each character of a placeholder, so that no rule reads one as a word.
HIDDEN = "\0"
WORD_CHARS = string.ascii_letters + string.digits + "_+-"
LONG_WORD_CHARS = 12

_DIGITS_TO_ZERO = bytes.maketrans(b"123456789", b"0" * 9)
_WORD_CHARS_TO_X = bytes(ord("x" if chr(byte) in WORD_CHARS else " ") for byte in range(256))
# Spelled out, because `re` searches for a literal far faster than for a repeat.
_LONG_WORD = re.compile(b"x" * LONG_WORD_CHARS + b"x*")


class View:
    """`text`, `lower` and `sketch` share their positions; `to_raw` gives those of `raw`."""

    def __init__(self, raw: str) -> None:
        self.raw = PLACEHOLDER.sub(_hide, raw) if "<" in raw else raw
        self._raw_pieces = escapes.split(self.raw)
        self._pieces = self._raw_pieces.copy()
        self._pieces[1::2] = map(escapes.decode, self._pieces[1::2])
        self._ends: list[int] = []
        self._raw_ends: list[int] = []
        self.text = "".join(self._pieces)
        self.escaped = len(self._pieces) > 1
        # The dotted capital I is the one character that grows when it is lowered.
        self.lower = self.text.replace("İ", "i").lower()
        self.sketch = (
            self.lower.encode("utf-8", "surrogatepass")
            .translate(_DIGITS_TO_ZERO)
            .decode("utf-8", "surrogatepass")
        )
        mask = self.text.encode("ascii", "replace").translate(_WORD_CHARS_TO_X)
        self.long_words = [word.span() for word in _LONG_WORD.finditer(mask)]
        self.names: dict[int, Name] = find_names(self.text, self.lower)

    def before(self, position: int, chars: int) -> str:
        return self.lower[max(0, position - chars) : position]

    def run_start(self, position: int, alphabet: str, limit: int) -> int:
        """Where the run of `alphabet` that ends at `position` starts, at most `limit` earlier."""
        start = max(0, position - limit)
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
