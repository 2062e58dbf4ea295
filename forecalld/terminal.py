"""A terminal's width and colours, without rich, whose import would double the time of a run."""

import os
import re
import sys
import unicodedata
from typing import Literal, TextIO

from forecalld.text import printable

Style = Literal["bold", "dim", "red", "green", "yellow", "cyan"]
MIN_COLUMNS = 20
_CODES = {"bold": 1, "dim": 2, "red": 31, "green": 32, "yellow": 33, "cyan": 36}
COLOUR_CODE = re.compile(r"\x1b\[\d+m")
COLOUR_END = "\x1b[0m"


class Styled(str):
    """Text that is printable already, and whose colour codes are ours."""


def paint(style: Style | None, text: str) -> Styled:
    """Join the result with `styled`. An f-string makes it plain text, whose codes are spelled."""
    safe = styled(text)
    return Styled(f"\x1b[{_CODES[style]}m{safe}{COLOUR_END}") if style and text else safe


def styled(*parts: str) -> Styled:
    """Joins painted and plain parts, and makes the plain ones printable."""
    return Styled("".join(part if isinstance(part, Styled) else printable(part) for part in parts))


def uncoloured(text: str) -> str:
    return COLOUR_CODE.sub("", text)


def wants_colour(stream: TextIO | None = None) -> bool:
    if not (stream or sys.stdout).isatty() or os.getenv("NO_COLOR") or os.getenv("TERM") == "dumb":
        return False
    # The old console of Windows prints the codes. Its successors name themselves.
    return os.name != "nt" or any(map(os.getenv, ("WT_SESSION", "TERM", "TERM_PROGRAM")))


def columns(stream: TextIO | None = None) -> int | None:
    """The width to fit. None for a pipe or a file, unless COLUMNS asks for a width of results.

    Messages in a log stay on one line, where a search can find them.
    """
    stream = stream or sys.stdout
    if stream is sys.stderr and not stream.isatty():
        return None
    asked = os.getenv("COLUMNS", "")
    try:
        width = int(asked) if asked.isdecimal() else 0
        width = width or os.get_terminal_size(stream.fileno()).columns
    except (OSError, ValueError):
        return None
    return max(width, MIN_COLUMNS) if width else None


def cells(text: str) -> int:
    """How many columns a line takes. Colour codes and accents take none, and 漢 takes two."""
    text = uncoloured(text)
    if text.isascii():
        return len(text)
    spacing = (letter for letter in text if unicodedata.category(letter) not in ("Mn", "Me", "Cf"))
    return sum(1 + (unicodedata.east_asian_width(letter) in "WF") for letter in spacing)


def shortened(text: str, width: int) -> Styled:
    """At most `width` columns, with a closing ellipsis where something was cut."""
    safe = styled(text)
    if cells(safe) <= width:
        return safe
    kept, used = "", 0
    for piece in re.finditer(rf"{COLOUR_CODE.pattern}|.", safe):
        used += cells(piece[0])
        if used >= width:
            break
        kept += piece[0]
    return Styled(f"{kept}…{COLOUR_END}" if "\x1b" in kept else f"{kept}…")
