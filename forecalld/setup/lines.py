"""Adds a paragraph to the end of a text and takes it out again, to the byte."""

import re

from forecalld.clients.jsonc import BOM

_NEWLINE = re.compile(r"\r\n|\n")


class CannotEdit(Exception):
    """The text is valid, but has no safe place for our part. The message says why."""


def newline_of(text: str) -> str:
    found = _NEWLINE.search(text)
    return found[0] if found else "\n"


def appended(text: str, lines: list[str]) -> str:
    """After one blank line. A text with no final newline still has none."""
    newline = newline_of(text)
    paragraph = newline.join(lines)
    if not text.removeprefix(BOM):
        return text + paragraph + newline
    if text.endswith("\n"):
        return text + newline + paragraph + newline
    # After a lone CR, our LF would read as one CRLF with it.
    return text + ("\r\n" if text.endswith("\r") else newline) + newline + paragraph


def cut(text: str, start: int, end: int, *, paragraph: bool = True) -> str:
    """Without the whole lines from `start` to `end`, and the blank line above a paragraph."""
    before, after = text[:start], text[end:]
    shorter = _without_newline(before)
    if paragraph and (shorter.endswith("\n") or not shorter.removeprefix(BOM)):
        before = shorter
    if not after and not text.endswith("\n"):
        return _without_newline(before)
    return before + after


def replaced(text: str, start: int, end: int, lines: list[str]) -> str:
    """With other lines in place of those from `start` to `end`."""
    kept_from = start + len(_without_newline(text[start:end]))
    return text[:start] + newline_of(text).join(lines) + text[kept_from:]


def _without_newline(text: str) -> str:
    return text[:-2] if text.endswith("\r\n") else text.removesuffix("\n")
