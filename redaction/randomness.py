"""Tells generated strings from names and words.

A string's evidence is how many more bits it takes to spell as an identifier than as a draw from
its alphabet. Words come out below zero, and a key gains about three bits a character.
"""

import re
from itertools import pairwise
from math import log2

# The bits, in hex, that each letter, or the word's end (_), costs after a letter or a word's
# start (_). tests/redaction/count_letters.py counts them in Python's standard library.
_COLUMNS = "abcdefghijklmnopqrstuvwxyz_"
_LETTER_BITS = {
    #     a b c d e f g h i j k l m n o p q r s t u v w x y z _
    "a": "7 5 4 4 9 7 5 9 5 a 6 3 4 3 b 5 a 3 4 3 6 6 7 7 6 9 5",
    "b": "3 5 5 6 3 7 8 8 4 5 9 3 7 7 4 6 a 4 4 6 4 9 8 9 5 8 4",
    "c": "3 9 5 7 3 8 9 3 5 c 4 4 7 8 2 8 9 5 6 3 5 8 9 a 6 b 4",
    "d": "4 7 7 5 2 7 7 9 3 9 9 5 8 7 4 8 a 6 5 6 5 8 9 9 7 b 2",
    "e": "5 8 4 3 6 5 7 9 7 a 9 5 5 3 8 6 7 3 3 4 8 6 7 5 7 a 2",
    "f": "4 8 7 6 4 3 7 a 2 a b 5 8 7 3 7 a 4 5 5 4 9 9 a 6 c 3",
    "g": "5 8 7 8 2 8 6 4 4 c a 5 7 5 5 8 c 4 4 6 5 8 9 c 9 8 1",
    "h": "3 8 8 7 2 8 9 9 3 c 8 6 7 7 3 8 c 5 6 4 6 9 9 a 7 9 3",
    "i": "5 6 4 5 5 5 5 b 9 b 8 4 5 2 4 6 a 5 4 3 a 5 c 6 c 5 6",
    "j": "3 9 5 7 2 7 8 7 5 9 6 7 8 8 3 6 9 7 5 8 2 9 8 9 7 9 3",
    "k": "5 7 6 6 2 7 6 7 3 9 9 5 8 5 6 6 9 6 3 6 6 8 5 b 7 a 2",
    "l": "3 8 7 5 2 7 9 9 3 b 8 4 8 8 3 7 c 8 5 5 5 8 9 b 4 b 3",
    "m": "2 5 8 6 2 8 9 9 3 b 8 6 5 7 4 3 c 8 5 7 5 a a c 7 c 4",
    "n": "4 8 4 4 4 6 3 8 4 a 7 6 8 6 5 7 9 8 4 3 6 6 9 a 8 a 3",
    "o": "7 6 4 4 8 6 6 9 6 a 6 4 4 2 5 4 c 3 5 4 4 5 5 7 9 9 5",
    "p": "3 9 7 7 3 7 8 6 4 c 8 3 8 8 3 4 9 3 5 4 5 9 8 b 5 c 3",
    "q": "7 8 6 7 8 8 8 7 8 9 a 6 7 6 8 7 5 6 4 7 1 8 7 9 a a 3",
    "r": "3 7 5 5 2 7 6 9 3 c 7 6 5 6 4 7 c 5 4 4 6 7 8 b 6 c 3",
    "s": "5 9 5 7 3 8 8 5 4 b 7 6 7 8 5 5 8 8 4 3 4 9 7 a 6 b 2",
    "t": "4 8 6 7 2 7 a 4 3 c 8 6 7 8 4 7 b 4 4 5 5 8 7 9 5 9 2",
    "u": "5 4 5 6 4 6 6 a 5 c 9 3 4 3 6 4 c 3 3 3 9 a a 9 b a 6",
    "v": "2 7 7 9 1 7 7 9 3 c a 8 7 8 5 7 b 7 7 8 9 7 8 a 9 9 4",
    "w": "3 7 7 6 3 7 9 4 3 a 8 6 8 4 4 7 a 4 4 7 9 8 7 7 b a 3",
    "x": "5 6 4 6 3 5 9 6 3 b 9 6 6 7 6 3 a 6 6 3 7 7 8 5 6 8 2",
    "y": "7 7 6 7 5 7 8 9 5 c a 6 5 5 6 4 b 6 4 4 9 7 6 9 9 7 1",
    "z": "3 8 6 7 1 6 9 8 3 a a 7 7 8 4 8 a 7 7 6 7 a 7 a 6 6 3",
    "_": "4 5 4 4 4 4 5 5 4 8 7 5 4 5 5 4 8 4 3 4 5 6 5 7 8 8 c",
}
# The bits for going from a small letter (a), a capital (A), a digit (0) or the start (_) to each.
_CHANGE_BITS = {
    "_": {"a": 0.5, "A": 1.5, "0": 2.0},
    "a": {"a": 0.0, "A": 1.0, "0": 3.0},
    "A": {"a": 0.3, "A": 2.5, "0": 3.5},
    "0": {"a": 4.0, "A": 3.5, "0": 0.7},
}
MAX_WEIGHED_CHARS = 64

_SEGMENT = re.compile("[A-Za-z0-9]+")
# These are spelled like no word, and are common in the names that errors quote.
_ACRONYM = re.compile(
    r"(?:SHA|Sha|AES|PBKDF|PKCS|UTF|IPv|TLSv|RFC|ISO|MD)\d{1,4}|HMAC|Hmac|HTTP|JSON|ECDSA|ECDH|YYYY"
)


class _PairBits(dict[tuple[str, str], float]):
    def __missing__(self, pair: tuple[str, str]) -> float:
        first, second = map(_kind, pair)
        before, letter = pair[0].lower(), pair[1].lower()
        bits = _CHANGE_BITS[first][second]
        if first in "aA" and (second == "0" or first + second == "aA"):
            bits += _letter_bits(before, "_")
        if first == "0" or first + second == "aA":
            before = "_"
        self[pair] = bits + (log2(10) if second == "0" else _letter_bits(before, letter))
        return self[pair]


_pair_bits = _PairBits().__getitem__


def evidence(text: str) -> float:
    """The bits of evidence for the most random stretch of the text; below zero for words."""
    best, stretch = -99.0, 0.0
    for segment in _SEGMENT.findall(_ACRONYM.sub("-", text)):
        stretch = max(stretch, 0.0) + _segment_evidence(segment)
        best = max(best, stretch)
    return best


def _segment_evidence(segment: str) -> float:
    if segment.isdigit():
        return 0.0
    # Keys often open with a word or a fixed header, so each is also judged without its start.
    if len(segment) > MAX_WEIGHED_CHARS:
        return _weigh(segment[-MAX_WEIGHED_CHARS:])
    bits = _weigh(segment)
    return max(bits, _weigh(segment[3:]) - 2) if len(segment) >= 16 and bits < 30 else bits


def _weigh(segment: str) -> float:
    if segment.isupper():
        segment = segment.lower()
    if not segment.islower():
        alphabet = 52 if segment.isalpha() else 62
    elif segment.isalpha():
        alphabet = 26
    else:
        alphabet = 36 if segment.strip("0123456789abcdef") else 16
    return sum(map(_pair_bits, pairwise("_" + segment))) - len(segment) * log2(alphabet)


def _kind(char: str) -> str:
    return "_" if char == "_" else "0" if char.isdigit() else "A" if char.isupper() else "a"


def _letter_bits(before: str, letter: str) -> int:
    return int(_LETTER_BITS[before].split()[_COLUMNS.index(letter)], 16)
