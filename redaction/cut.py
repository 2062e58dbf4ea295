"""Cuts raw text without leaving half a secret, which no rule would recognise."""

import re

MAX_WORD_CHARS = 512

# Both patterns read backwards from the cut. A word ends at a space, a " or East Asian text.
_WORD = re.compile(r"[^\s\"\u3000-\u9fff]*")
_TOKEN = re.compile(r"[\w+/=.~%@:-]*", re.ASCII)
# Card and phone numbers are written in groups.
_DIGIT_GROUPS = re.compile(r"(?: \)?[0-9][0-9().+-]{0,15}(?![A-Za-z0-9])){1,7}")


def head(text: str, limit: int) -> str:
    """The first `limit` characters, without a word or grouped number that the cut would split."""
    if len(text) <= limit:
        return text
    # The first character past the limit shows whether the cut splits anything.
    backwards = text[max(0, limit - MAX_WORD_CHARS) : limit + 1][::-1]
    split = _length(_WORD, backwards)
    if split > MAX_WORD_CHARS:
        split = _length(_TOKEN, backwards)
    if split > MAX_WORD_CHARS:
        # So much of a token is recognised without its end.
        return text[:limit]
    split += _length(_DIGIT_GROUPS, backwards[split:])
    return text[: min(limit, limit + 1 - split)].rstrip("\\")


def _length(pattern: re.Pattern[str], text: str) -> int:
    found = pattern.match(text)
    return found.end() if found else 0
