"""Recognises a failure that came back as a success."""

import re

_FAILED = re.compile(r'\s*(?:"?(?:\w+ )?(?:error\b|failed to)|\{\s*"error":\s*")', re.IGNORECASE)


def error_line(text: str) -> str | None:
    """The short line in which a raw result says that it failed, or None."""
    return " ".join(text[:300].split()) if _FAILED.match(text) else None
