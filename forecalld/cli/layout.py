"""Tables and labelled lines that fit the terminal. Print them with `output.say_lines`."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import zip_longest
from typing import Literal

from forecalld.line_breaks import break_lines
from forecalld.terminal import Styled, cells, columns, paint, shortened, styled

GAP = "  "
MIN_CELL_COLUMNS = 10


@dataclass(frozen=True)
class Column:
    """`overflow` is what a cell does in a table that is too wide. Numbers and ids are kept."""

    title: str = ""
    right: bool = False
    overflow: Literal["keep", "cut", "break"] = "keep"


def heading(title: str, note: str = "") -> Styled:
    """With an empty line above it."""
    return styled("\n", paint("bold", title), f" ({note})" if note else "")


def figure_columns(name: str, *figures: str) -> list[Column]:
    """For a table whose rows have a name, and then figures."""
    return [Column(name, overflow="cut"), *(Column(title, right=True) for title in figures)]


def table(
    heads: Sequence[Column],
    rows: Iterable[Sequence[str]],
    indent: int = 0,
    width: int | None = None,
) -> list[Styled]:
    """Each row has a cell for each column, plain or painted. A pipe gets every cell whole."""
    grid = [[Styled(styled(cell).replace("\n", " ").expandtabs(1)) for cell in row] for row in rows]
    if any(head.title for head in heads):
        grid.insert(0, [paint("dim", head.title) for head in heads])
    if not grid:
        return []
    widths = [max(map(cells, column)) for column in zip(*grid, strict=True)]
    if (room := width or columns()) is not None:
        widths = _fitted(heads, widths, room - indent - len(GAP) * (len(heads) - 1))
    return [
        Styled((" " * indent + line).rstrip()) for row in grid for line in _row(heads, widths, row)
    ]


def fields(rows: Iterable[tuple[str, str]], indent: int = 0) -> list[Styled]:
    """Labels in one column, and their values in the next, broken into lines."""
    labelled = list(rows)
    width = max((cells(label) for label, _ in labelled), default=0)
    lines = []
    for label, value in labelled:
        line = styled(" " * indent, paint("bold", label), " " * (width - cells(label)), GAP, value)
        lines += break_lines(line, columns(), indent + width + len(GAP))
    return lines


def _fitted(heads: Sequence[Column], natural: list[int], room: int) -> list[int]:
    """Takes from the widest of the columns that can give, until the table fits."""
    widths = [
        width if head.overflow == "keep" else min(width, max(room, MIN_CELL_COLUMNS))
        for head, width in zip(heads, natural, strict=True)
    ]
    giving = [index for index, head in enumerate(heads) if head.overflow != "keep"]
    while giving and sum(widths) > room:
        widest = max(giving, key=widths.__getitem__)
        if widths[widest] <= MIN_CELL_COLUMNS:
            break
        widths[widest] -= 1
    return widths


def _row(heads: Sequence[Column], widths: list[int], row: Sequence[Styled]) -> Iterator[str]:
    stacks = (
        break_lines(cell, width, 0) if head.overflow == "break" else [shortened(cell, width)]
        for head, width, cell in zip(heads, widths, row, strict=True)
    )
    for line in zip_longest(*stacks, fillvalue=""):
        yield GAP.join(map(_padded, heads, widths, line))


def _padded(head: Column, width: int, cell: str) -> str:
    padding = " " * (width - cells(cell))
    return padding + cell if head.right else cell + padding
