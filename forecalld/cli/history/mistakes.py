"""The most repeated mistakes, each with its fix."""

import time
from collections.abc import Sequence

from forecalld.cli.layout import heading
from forecalld.cli.output import say
from forecalld.history import wording
from forecalld.history.summary import mistake_as_json, most_repeated
from forecalld.json_values import Json
from forecalld.storage import database
from forecalld.terminal import paint
from forecalld.text import one_line

MAX_TEXT_CHARS = 140


def show_most_repeated(limit: int = 3) -> None:
    """From the local KB. Prints nothing where there is none."""
    with database.reading() as db:
        found = most_repeated(db, time.time(), limit) if db else []
    show([mistake_as_json(pitfall) for pitfall in found])


def show(mistakes: Sequence[Json]) -> None:
    if mistakes:
        say(heading(wording.mistakes_title(mistakes)))
    for mistake in mistakes:
        say("  ", wording.subject(mistake), "  ", paint("dim", wording.how_often(mistake)))
        say("    ", one_line(wording.cause(mistake), MAX_TEXT_CHARS))
        if mistake["fix"]:
            say("    ", paint("green", "fix:"), " ", one_line(mistake["fix"], MAX_TEXT_CHARS))
