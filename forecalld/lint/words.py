"""Words, name parts and cues, as the rules define them."""

import re

_WORD = re.compile(r"[A-Za-z][A-Za-z0-9_-]*")
_NAME_CUT = re.compile(r"[_.\s-]+|(?<=[a-z])(?=[A-Z])")
_FILLERS = frozenset(
    ("and", "are", "for", "from", "into", "that", "the", "this", "with", "you", "your")
)


def words(text: str) -> list[str]:
    return _WORD.findall(text)


def content_words(found: list[str]) -> frozenset[str]:
    return frozenset(word.lower() for word in found if len(word) >= 3) - _FILLERS


def name_parts(name: str) -> frozenset[str]:
    return frozenset(filter(None, _NAME_CUT.split(name)))
