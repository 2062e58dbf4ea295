"""Japanese and Chinese put no space between words, so their prose is measured in characters."""

import re

# Kana and Han characters, for use inside a character class.
UNSPACED = "\u3005\u3040-\u30ff\u3400-\u9fff\uf900-\ufaff\uff66-\uff9f"
# More of them than this make a phrase, and not one word or name.
MAX_WORD_CHARS = 8
_CHARACTER = re.compile(f"[{UNSPACED}]")


def has_unspaced(text: str) -> bool:
    return bool(_CHARACTER.search(text))


def is_unspaced_phrase(text: str) -> bool:
    return len(_CHARACTER.findall(text)) > MAX_WORD_CHARS
