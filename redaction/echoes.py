"""The places where a result repeats the secrets that its call passed as arguments."""

import json
import re
from collections.abc import Iterator, Sequence
from urllib.parse import quote

from redaction.arguments import MAX_ADDRESS_CHARS as MAX_ADDRESS_CHARS
from redaction.arguments import secret_values as secret_values
from redaction.escapes import lowered, narrowed, unescaped
from redaction.view import Span, View

# A shorter secret is removed only where it stands alone, not from inside other words.
MIN_EMBEDDED_CHARS = 6
# The least of a secret's start or end that is recognised beside an ellipsis.
MIN_PART_CHARS = 4
MANY_SECRETS = 50

_ELLIPSIS = re.compile(r"\.\.\.+|…|\*\*\*+")
_PLAIN_OPENING = re.compile(r"[\w.-]{8}|[\w.-]{4}|[\w.-]{1,2}", re.ASCII)


def spellings(secrets: Sequence[str]) -> list[str]:
    """Each as given, and as inside JSON or a URL.

    Decoding the text finds most of these, but not where the secret itself reads as an escape.
    """
    forms: list[str] = []
    for secret in secrets:
        forms += [secret, quote(secret, safe="", errors="replace")]
        forms += [json.dumps(secret)[1:-1], json.dumps(secret, ensure_ascii=False)[1:-1]]
    return list(dict.fromkeys(forms))


def echo_spans(view: View, secrets: Sequence[str]) -> Iterator[Span]:
    """Where the secrets stand in the raw text, in any case, encoded, or shortened."""
    if not secrets:
        return
    if len(secrets) > MANY_SECRETS:
        secrets = _possible(secrets, view.lower + view.raw.lower())
    for secret in filter(None, secrets):
        for form in _decoded_forms(secret):
            # In another case, a short secret is more likely some other word.
            if len(form) >= MIN_EMBEDDED_CHARS:
                places = _places(lowered(form), view.lower)
            else:
                places = _places(form, view.text)
            yield from (view.to_raw(*span) for span in places)
        if view.escaped:
            yield from _places(secret, view.raw)
    yield from (view.to_raw(*span) for span in _shortened(view.text, secrets))


def _possible(secrets: Sequence[str], text: str) -> list[str]:
    """Keeps the time near the sum of the two sizes instead of their product."""
    pieces = {text[n : n + size] for size in (1, 2, 4, 8) for n in range(len(text))}
    openings = ((secret, _PLAIN_OPENING.match(secret)) for secret in secrets)
    return [secret for secret, opening in openings if not opening or opening[0].lower() in pieces]


def _decoded_forms(secret: str) -> set[str]:
    """What the secret becomes in a view, which also decodes whatever in it reads as an escape."""
    forms = {secret, secret.replace(" ", "+")}
    if "\\" in secret or "%" in secret or "&" in secret:
        backslashes = ("\\", "\\\\", "%5C")
        forms |= {
            unescaped(form.replace("\\", written)) for form in forms for written in backslashes
        }
    return {narrowed(form) for form in forms if form}


def _places(secret: str, text: str) -> Iterator[Span]:
    start = text.find(secret)
    while start >= 0:
        end = start + len(secret)
        neighbours = text[start - 1 : start] + text[end : end + 1]
        if len(secret) >= MIN_EMBEDDED_CHARS or not any(map(_is_word_char, neighbours)):
            yield start, end
        start = text.find(secret, end)


def _is_word_char(char: str) -> bool:
    return char.isascii() and char.isalnum()


def _shortened(text: str, secrets: Sequence[str]) -> Iterator[Span]:
    """Validators quote a long value as `its start...its end`."""
    if "..." not in text and "…" not in text and "***" not in text:
        return
    sizes = range(MIN_PART_CHARS, 65)
    long_enough = [secret for secret in secrets[:MANY_SECRETS] if len(secret) > MIN_PART_CHARS]
    starts = {secret[:size] for secret in long_enough for size in sizes}
    ends = {secret[-size:] for secret in long_enough for size in sizes}
    start_tails = {start[-MIN_PART_CHARS:] for start in starts}
    end_heads = {end[:MIN_PART_CHARS] for end in ends}
    for dots in _ELLIPSIS.finditer(text):
        left, right = dots.span()
        if text[max(0, left - MIN_PART_CHARS) : left] in start_tails:
            yield from (
                (left - n, left) for n in sizes if n <= left and text[left - n : left] in starts
            )
        if text[right : right + MIN_PART_CHARS] in end_heads:
            fitting = (n for n in sizes if right + n <= len(text))
            yield from ((right, right + n) for n in fitting if text[right : right + n] in ends)
