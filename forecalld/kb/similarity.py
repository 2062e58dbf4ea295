"""How alike two failures read."""

import re
from collections.abc import Set

MAX_WORDS = 60
NEAR = 0.5
_PLACEHOLDER = re.compile(r"<[A-Z*]+>")
# Chinese and Japanese have no spaces, so each pair of their characters stands for a word.
_UNSPACED = "\u3040-\u30ff\u3400-\u9fff"
_WORD = re.compile(rf"(?=([{_UNSPACED}]{{2}}))|([^\W{_UNSPACED}]+)")
_STATUS = re.compile(r"[45]\d\d")
_FILLER = frozenset(
    ("an", "and", "are", "as", "at", "be", "by", "error", "failed", "for", "in", "is", "it")
) | frozenset(("mcp", "of", "on", "or", "please", "that", "the", "this", "to", "was", "with"))


def words_in(template: str) -> list[str]:
    """The first distinct words that say something."""
    found = _WORD.findall(_PLACEHOLDER.sub(" ", template).casefold())
    words = dict.fromkeys((pair or word)[:40] for pair, word in found)
    return [word for word in words if word not in _FILLER][:MAX_WORDS]


def similarity(ours: Set[str], theirs: Set[str]) -> float:
    """From 0 to 1. An excerpt is near the whole, and a 401 is never near a 404."""
    shared = len(ours & theirs)
    if not shared:
        return 0.0
    both = 2 * shared / (len(ours) + len(theirs))
    excerpt = 0.75 * shared / min(len(ours), len(theirs)) if shared > 1 else 0.0
    score = max(both, excerpt)
    return 0.0 if score >= NEAR and _other_status(ours, theirs) else score


def _other_status(ours: Set[str], theirs: Set[str]) -> bool:
    mine, other = (set(filter(_STATUS.fullmatch, words)) for words in (ours, theirs))
    return bool(mine and other) and mine.isdisjoint(other)
