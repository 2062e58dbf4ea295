"""Builds HTML in which any plain string is escaped, so that none can be forgotten."""

import re
from html import escape

from forecalld.text import printable


class Markup(str):
    """Text that is HTML already."""


def tag(name: str, /, *children: str, **attributes: object) -> Markup:
    """An element. `class_` is written `class`, and `aria_label` `aria-label`."""
    written = "".join(
        f' {key.rstrip("_").replace("_", "-")}="{_escaped(str(value))}"'
        for key, value in attributes.items()
    )
    inside = "".join(child if isinstance(child, Markup) else _escaped(child) for child in children)
    return Markup(f"<{name}{written}>{inside}</{name}>")


def prose(text: str) -> Markup:
    """Shows what stands between backticks as code."""
    parts = enumerate(re.split(r"`([^`]+)`", text))
    return Markup("".join(tag("code", one) if place % 2 else _escaped(one) for place, one in parts))


def _escaped(text: str) -> str:
    return escape(printable(text))
