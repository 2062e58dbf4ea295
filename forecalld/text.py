"""Keeps other people's text harmless, and measures it as JavaScript does."""

import re

# Controls, invisible and direction marks, line separators, lone surrogates and tag characters.
_UNPRINTABLE = re.compile(
    "[\x00-\x08\x0b-\x1f\x7f-\x9f\u061c\u200b\u200e\u200f\u2028-\u202e\u2060-\u2069\ufeff"
    "\ud800-\udfff\U000e0000-\U000e007f]"
)


def printable(text: str) -> str:
    """Spells out whatever a terminal would obey or hide. Newlines and tabs stay."""
    return _UNPRINTABLE.sub(lambda found: ascii(found[0])[1:-1], text)


def one_line(text: str, limit: int | None = None) -> str:
    """Printable, on one line, and at most `limit` characters with the closing ellipsis."""
    line = printable(" ".join(text.split()))
    return line if limit is None or len(line) <= limit else line[: limit - 1] + "…"


def storable(text: str) -> str:
    """Without lone surrogates and NULs, which UTF-8, SQLite or PostgreSQL refuse."""
    if not text.isascii():
        text = text.encode("utf-16-le", "surrogatepass").decode("utf-16-le", "replace")
    return text.replace("\x00", "\ufffd")


def utf16_length(text: str) -> int:
    return len(text) if text.isascii() else len(text.encode("utf-16-le", "surrogatepass")) // 2


def cut_utf16(text: str, units: int) -> str:
    """The first `units` UTF-16 units, without half a surrogate pair."""
    if text.isascii():
        return text[:units]
    return (
        text[:units].encode("utf-16-le", "surrogatepass")[: units * 2].decode("utf-16-le", "ignore")
    )


def counted(number: int, noun: str) -> str:
    """`1 tool`, `1,200 tools`."""
    return f"{number:,} {noun}{'' if number == 1 else 's'}"
