"""Printing: results to stdout, messages to stderr, and nothing that a terminal would obey.

At a terminal, lines are wrapped at words and may have colour. A pipe gets them whole and plain.
"""

import json
import re
import sys
from collections.abc import Iterable
from typing import TextIO

from forecalld.errors import ForecallError
from forecalld.json_values import json_for_terminal
from forecalld.terminal import Styled, columns, paint, styled, uncoloured, wants_colour
from forecalld.text import printable
from forecalld.wrapping import wrap

_OUR_COMMAND = re.compile(r"`forecall [^`\x1b]*`")


def say(text: str = "", *more: str) -> None:
    """Prints the parts as one text. Those that come from `paint` keep their colour."""
    _write(styled(text, *more), sys.stdout)


def say_lines(lines: Iterable[str]) -> None:
    for line in lines:
        say(line)


def say_verbatim(text: str) -> None:
    """For what must never be wrapped, such as a diff, a piece of a file or the user's own text."""
    print(printable(text))


def warn(text: str) -> None:
    _write(styled(paint("yellow", "forecall:"), " ", text), sys.stderr, indent=2)


def print_error(error: ForecallError) -> None:
    _write(styled(paint("red", "forecall:"), " ", str(error)), sys.stderr, indent=2)
    if error.hint:
        _write(styled(paint("bold", "hint:"), " ", error.hint), sys.stderr)


def print_json(value: object) -> None:
    print(json_for_terminal(json.dumps(value, indent=2, ensure_ascii=False)))


def _write(text: Styled, stream: TextIO, indent: int | None = None) -> None:
    lines = "\n".join(wrap(text, columns(stream), indent))
    if wants_colour(stream):
        lines = _OUR_COMMAND.sub(lambda found: paint("cyan", found[0]), lines)
    else:
        lines = uncoloured(lines)
    print(lines, file=stream)
