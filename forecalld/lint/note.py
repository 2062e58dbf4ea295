"""Finds sentences that most tools repeat, so that no tool earns points for boilerplate."""

import re
from collections import Counter

from forecalld.json_values import Json
from forecalld.lint.words import words
from forecalld.text import cut_utf16, utf16_length

MIN_CARRIERS = 3
MIN_WORDS = 20
EXCERPT_UNITS = 80
_SENTENCE_END = re.compile(r"(?<=[.!?])\s+|\n")


def without_repeated_note(descriptions: list[str]) -> tuple[list[str], Json | None]:
    """Each description without the note, and the values of the `repeated_note` issue."""
    split = [[(each, _key(each)) for each in _sentences(text)] for text in descriptions]
    carriers = Counter(key for sentences in split for key in {key for _, key in sentences if key})
    needed = max(MIN_CARRIERS, len(descriptions) / 2)
    shared = {key for key, count in carriers.items() if count >= needed}
    length = sum(len(words(key)) for key in shared)
    if length < MIN_WORDS:
        return descriptions, None
    remaining = list(descriptions)
    firsts = []
    for index, sentences in enumerate(split):
        if first := next((sentence for sentence, key in sentences if key in shared), None):
            firsts.append(first)
            remaining[index] = " ".join(each for each, key in sentences if key not in shared)
    return remaining, {"tools": len(firsts), "words": length, "excerpt": _excerpt(firsts[0])}


def _sentences(text: str) -> list[str]:
    return [sentence for piece in _SENTENCE_END.split(text) if (sentence := piece.strip())]


def _key(sentence: str) -> str:
    text = sentence[1:] if sentence[0] in "-*•" else sentence
    return " ".join(text.lower().rstrip(".!?:;,").split())


def _excerpt(sentence: str) -> str:
    fits = utf16_length(sentence) <= EXCERPT_UNITS
    return sentence if fits else cut_utf16(sentence, EXCERPT_UNITS - 1) + "…"
