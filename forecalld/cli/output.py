"""Printing: results to stdout, messages to stderr, and nothing that a terminal would obey.

At a terminal, lines break at words and may have colour. A pipe gets them whole and plain.
"""

import json
import re
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import TextIO

from forecalld.errors import ForecallError
from forecalld.json_values import json_for_terminal
from forecalld.line_breaks import break_lines
from forecalld.terminal import (
    Styled,
    cells,
    columns,
    paint,
    shortened,
    styled,
    uncoloured,
    wants_colour,
)
from forecalld.text import one_line, printable

_OUR_COMMAND = re.compile(r"`forecall [^`\x1b]*`")


def say(text: str = "", *more: str) -> None:
    """Prints the parts as one text. Those that come from `paint` keep their colour."""
    _write(styled(text, *more), sys.stdout)


def say_lines(lines: Iterable[str]) -> None:
    for line in lines:
        say(line)


def say_verbatim(text: str) -> None:
    """Breaks no line, for a diff, a piece of a file or the user's own text."""
    print(printable(text))


def say_aside(text: str, indent: int | None = None) -> None:
    """As `say`, to stderr."""
    _write(styled(text), sys.stderr, indent)


def warn(text: str) -> None:
    # Where both streams go to one pipe, the message must not overtake the results.
    sys.stdout.flush()
    say_aside(styled(paint("yellow", "forecall:"), " ", text), indent=2)


def print_error(error: ForecallError) -> None:
    say_aside(styled(paint("red", "forecall:"), " ", str(error)), indent=2)
    if error.hint:
        say_aside(styled(paint("bold", "hint:"), " ", error.hint))


def print_json(value: object) -> None:
    print(json_for_terminal(json.dumps(value, indent=2, ensure_ascii=False)))


@contextmanager
def progress_line(first: str) -> Iterator[Callable[[str], None]]:
    """Gives a function that replaces one passing line at a terminal. A pipe gets nothing."""
    width = columns(sys.stderr) if sys.stderr.isatty() else None

    def show(text: str) -> None:
        if width:
            line = shortened(one_line(text), width - 1)
            print(
                f"\r{line}{' ' * (width - 1 - cells(line))}\r", end="", file=sys.stderr, flush=True
            )

    show(first)
    try:
        yield show
    finally:
        show("")


def _write(text: Styled, stream: TextIO, indent: int | None = None) -> None:
    lines = "\n".join(break_lines(text, columns(stream), indent))
    if wants_colour(stream):
        lines = _OUR_COMMAND.sub(lambda found: paint("cyan", found[0]), lines)
    else:
        lines = uncoloured(lines)
    print(lines, file=stream)
