"""Recognises a failure that came back as a success.

A result counts when failing is all that it reports. One that holds an error among other things,
as a log, an issue or a build's record does, is the answer that was asked for.
"""

from forecalld.failure.suspect_json import failing_message
from redaction import head

MAX_LINE_CHARS = 300


def error_line(text: str) -> str | None:
    """The short line in which a raw result says that it failed, or None."""
    line = failing_message(text)
    if line is None:
        return None
    # Cut as raw text is, since the line may be redacted only afterwards.
    return head(" ".join(line[: 10 * MAX_LINE_CHARS].split()), MAX_LINE_CHARS) or "error"
