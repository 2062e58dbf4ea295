"""A note: what a person wants agents to know about a server's tools, and when it applies."""

import unicodedata
from collections.abc import Iterable
from typing import NamedTuple

from forecalld.privacy.ignore import names_server, names_tool
from redaction.view import PLACEHOLDER

ANY_TOOL = "*"
MAX_NOTE_CHARS = 500
MAX_WHEN_CHARS = 200
# Where a note comes from. Agents hear them in this order.
HERE, REPOSITORY, TEAM, IMPORT = SOURCES = ("here", "repository", "team", "import")


class Note(NamedTuple):
    id: str
    source: str
    # A name or a pattern, as its author wrote it.
    server: str
    tool: str
    text: str
    # It is told after any error that contains this. Without it, it is told before the first call.
    when: str = ""
    # What `server` stood for on its author's machine. A teammate may call it otherwise.
    identity: str = ""
    # The name of its author's key in a team.
    author: str = ""

    def is_for_server(self, server: str, identity: str) -> bool:
        is_same = bool(identity) and identity == self.identity
        return is_same or names_server(self.server, server, identity)

    def is_for(self, server: str, identity: str, tool: str) -> bool:
        return self.is_for_server(server, identity) and (
            self.tool == ANY_TOOL or names_tool(self.tool, server, identity, tool)
        )


def for_error(notes: Iterable[Note], *forms: str) -> list[Note]:
    """Those whose `when` is in any form of the error, whatever its case, spacing or escaping."""
    waiting = [note for note in notes if can_match(note.when)]
    errors = [_folded(form) for form in forms] if waiting else []
    return [note for note in waiting if any(_folded(note.when) in error for error in errors)]


def can_match(when: str) -> bool:
    """If redaction has left only placeholders, it would fit errors that it was never meant for."""
    rest = PLACEHOLDER.sub("", when)
    return bool(when) and (rest == when or any(map(str.isalnum, rest)))


def shown_tool(pattern: str) -> str:
    return "any tool" if pattern == ANY_TOOL else pattern


def tidied(text: str) -> str:
    """On one line, and with each accented letter in the one form that all keyboards give."""
    return " ".join(unicodedata.normalize("NFC", text).split())


def _folded(text: str) -> str:
    return tidied(text.replace('\\"', '"').replace("\\\\", "\\")).casefold()
