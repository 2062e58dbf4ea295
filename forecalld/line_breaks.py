"""Breaks lines between words, and never inside a path, a URL or a command."""

import re
from collections.abc import Iterator

from forecalld.terminal import COLOUR_CODE, COLOUR_END, Styled, cells, styled, uncoloured

# A later word with a slash in it continues a path, as in ~/Library/Application Support/Claude.
_PATH = r"[(\"']?(?:~?/|~\\|[A-Z]:\\)\S+(?:(?: [^\s/\\~.:`]{1,40}){1,2}[/\\]\S+)*"
_WORD = re.compile(rf"( *)({_PATH}|(?:`[^`\s][^`]{{0,300}}`|[^ ])+)")
# A command that stands alone, or after a label, is there to be copied. Before a colon it is
# only the name of what complains.
_BARE_COMMAND = re.compile(r"(?:^ *|  )(?:\$ \w|forecall (?![a-z ]*: )[a-z])")
# The lines after the first start below the text that follows a label, a bullet or a number.
_LEAD = re.compile(r".*\S {2,}(?=\S)| *(?:(?:[-*•]|\d+\.|hint:|fix:|when:|then:|rate:) )?")
# Chinese and Japanese have no spaces, and break before any letter, but not before punctuation.
# So large a class is slow to compile, and is left until it is needed.
_BEFORE_WIDE_LETTER = r"(`[^`]*`)|(?=[\u3041-\u30fa\u4e00-\u9fff])"


def break_lines(text: str, width: int | None, indent: int | None = None) -> list[Styled]:
    """The printable lines of a text. With no width, it is split only at its own line ends.

    `indent` is the column at which a broken line goes on. By default it follows the line's start.
    """
    lines = styled(text).split("\n")
    if width is not None:
        lines = [part for line in lines for part in _broken(line.expandtabs(), width, indent)]
    return list(_each_with_its_colour(lines))


def _each_with_its_colour(lines: list[str]) -> Iterator[Styled]:
    """A colour ends with its line and starts again on the next, so that columns do not share it."""
    carried = ""
    for line in lines:
        line = carried + line
        carried = "".join(COLOUR_CODE.findall(line.rpartition(COLOUR_END)[2]))
        yield Styled(line + COLOUR_END if carried else line)


def _broken(line: str, width: int, indent: int | None) -> Iterator[str]:
    if cells(line) <= width or _BARE_COMMAND.search(uncoloured(line)):
        yield line
        return
    if indent is None:
        lead = _LEAD.match(uncoloured(line)[: width // 2])
        indent = cells(lead[0]) if lead else 0
    current, used = "", 0
    for gap, word in _words(line.rstrip(" ")):
        size = cells(word)
        if current and used > indent and used + len(gap) + size > width:
            yield current
            # A long path gives up its indent sooner than be broken by the terminal.
            used = indent if indent + size <= width else max(width - size, 0)
            current, gap = " " * used, ""
        current += gap + word
        used += len(gap) + size
    yield current


def _words(line: str) -> Iterator[tuple[str, str]]:
    """Each piece that must stay whole, after the spaces that come before it."""
    for gap, word in _WORD.findall(line):
        if word.isascii() or "/" in word or "\\" in word:
            yield gap, word
            continue
        for piece in filter(None, re.split(_BEFORE_WIDE_LETTER, word)):
            yield gap, piece
            gap = ""
