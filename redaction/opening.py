"""Redacts the beginning of a long text, and reads no more of it than that needs.

Most rules decide by what stands within a few hundred characters. Those that look further are
known, and wherever one of them might bear on the beginning, the whole text is read.
"""

from collections.abc import Iterable, Sequence

from redaction.cut import head
from redaction.engine import Removal, explain, redact
from redaction.escapes import unescaped
from redaction.rule import SECRET, TOKEN, Rule

# What is read beyond the part that is kept, in characters after decoding.
LOOKAHEAD_CHARS = 1_000
# Placeholders are mostly shorter than what they replace, so more is read than will be kept.
FIRST_TRY_FACTOR = 1.25
# A key whose first line is missing is recognised only by its last.
_KEY_ENDING = "-END"


def redact_opening(
    text: str, chars: int, *, secrets: Iterable[str] = (), rules: Sequence[Rule] = ()
) -> str:
    """The first `chars` characters of what `redact` returns."""
    secrets = tuple(secrets)
    # A call's own secret may be of any length, and a user's pattern may span any distance.
    size = len(text) if secrets or rules else int(chars * FIRST_TRY_FACTOR) + LOOKAHEAD_CHARS
    while size + LOOKAHEAD_CHARS < len(text) and _KEY_ENDING not in text:
        part = head(text, size)
        redacted, removals = explain(part)
        # What follows a secret may belong to it, up to a closing quote that is far away.
        if any(removal.placeholder in (SECRET, TOKEN) for removal in removals):
            break
        if _looks_far_enough(part, _source_of(chars, removals)):
            return redacted[:chars]
        size *= 2
    return redact(text, secrets=secrets, rules=rules)[:chars]


def _source_of(position: int, removals: Sequence[Removal]) -> int:
    """How much of the original text it took to give this much of the redacted one."""
    for start, end, placeholder, _ in removals:
        if start >= position:
            break
        position = max(end, position + (end - start) - len(placeholder))
    return position


def _looks_far_enough(part: str, kept: int) -> bool:
    ahead = unescaped(part[kept:])
    # A table's row is understood only once it has ended.
    is_line_whole = "\n" in ahead or "\n" not in unescaped(part[:kept])
    return len(ahead) >= LOOKAHEAD_CHARS and is_line_whole
