"""Reads the items between brackets: a call's arguments, a row of an INSERT, a JSON array."""

from redaction.rule import compiled
from redaction.values import is_quote, read_value
from redaction.view import Span, View

MAX_ITEMS = 100
MAX_ITEM_CHARS = 2_000

# A number, a variable or a call such as now(), with no list inside it that is nested further.
_BARE_ITEM = r"(?>(?:[^,()\[\]]|\([^()]{0,120}+\)|\[[^\[\]]{0,120}+\]){0,200})"
_BEFORE_ITEM = r"\s{0,80}+(?:[NEbu](?=['\"]))?"


def items_at(view: View, opening: int) -> tuple[list[Span], int]:
    """The items after the bracket at `opening`, with their quotes, and where reading stopped.

    A list that was cut off gives the items that it has.
    """
    items: list[Span] = []
    text, position = view.text, opening + 1
    while len(items) < MAX_ITEMS:
        start = position = _after(_BEFORE_ITEM, text, position)
        # SQL writes a quote inside a string twice, which reads as one string after another.
        while is_quote(view, position) and position - start < MAX_ITEM_CHARS:
            position = min(len(text), read_value(view, position, MAX_ITEM_CHARS)[1] + 1)
        items.append((start, position if position > start else _after(_BARE_ITEM, text, start)))
        position = _after(_BARE_ITEM, text, position) + 1
        if text[position - 1 : position] != ",":
            break
    return items, min(position, len(text))


def unquoted(view: View, item: Span) -> Span:
    start, end = item
    if not is_quote(view, start):
        return item
    return start + 1, end - (view.text[end - 1] == view.text[start])


def _after(pattern: str, text: str, position: int) -> int:
    found = compiled(pattern).match(text, position)
    return found.end() if found else position
