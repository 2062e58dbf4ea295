"""Secrets that a call passed as arguments, and the places where its result repeats them."""

import json
import re
from collections.abc import Iterator, Sequence
from urllib.parse import quote, unquote

from redaction.escapes import narrowed, unescaped
from redaction.names import MAX_NAME_CHARS, Strength, foreign_names, strength
from redaction.values import looks_generated
from redaction.view import Span, View

# A shorter secret is removed only where it stands alone, not from inside other words.
MIN_EMBEDDED_CHARS = 6
# The least of a secret's start or end that is recognised beside an ellipsis.
MIN_PART_CHARS = 4
MANY_SECRETS = 50
MAX_ADDRESS_CHARS = 2000

_ELLIPSIS = re.compile(r"\.\.\.+|…|\*\*\*+")
_PLAIN_OPENING = re.compile(r"[\w.-]{8}|[\w.-]{4}|[\w.-]{1,2}", re.ASCII)
_SCHEME = re.compile(r"(?i)(?:bearer|basic|token|bot) +")
_URL_PASSWORD = re.compile(r"[\w+.:-]{1,40}://[^\s/:]*+:([^\s/]+)@")
_DSN_PASSWORD = re.compile(r"(?i)[;&? ](?:password|pwd)=([^\s;&]+)")
_LABELS = ("name", "key", "Name", "Key", "field", "label", "header", "element", "selector")
_LABELLED = ("value", "Value", "text")
# What stands beside a secret in an object such as `credentials` and is not one.
_DESCRIPTIONS = ("type", "kind", "scheme", "method", "provider", "region", "scope", "scopes")


def secret_values(arguments: object) -> list[str]:
    """The values under secret-like names, at any depth, for `redact(secrets=...)`."""
    values: dict[str, None] = {}
    pending: list[tuple[object, Strength]] = [(arguments, Strength.NONE)]
    while pending:
        value, level = pending.pop()
        if isinstance(value, dict):
            pending += _members(value, level)
        elif isinstance(value, list | tuple):
            pending += [(item, level) for item in value]
        elif level > Strength.WEAK or (level and looks_generated(_as_text(value)[:200])):
            values.update(dict.fromkeys(_parts(_as_text(value))))
        if isinstance(value, str):
            values.update(dict.fromkeys(_passwords_in_address(value[:MAX_ADDRESS_CHARS])))
    return list(values)


def _members(members: dict[object, object], outer: Strength) -> Iterator[tuple[object, Strength]]:
    for key, value in members.items():
        level = max(_strength(key), Strength.NONE if key in _DESCRIPTIONS else outer)
        if level < Strength.SECRET and _holds_several_secrets(key, value):
            level = Strength.SECRET
        if key in _LABELLED:
            # {"name": "DB_PASSWORD", "value": ...}
            level = max(level, *(_strength(members.get(label)) for label in _LABELS))
        yield value, level


def _holds_several_secrets(name: object, value: object) -> bool:
    """As `api_keys` does. `tokens` and `max_tokens` are as often counts."""
    if not (isinstance(name, str) and name.endswith(("s", "S")) and isinstance(value, list | str)):
        return False
    items = value if isinstance(value, list) else [value]
    are_words = all(isinstance(item, str) and not item.isdigit() for item in items)
    return are_words and _strength(name[:-1]) >= Strength.SECRET


def _passwords_in_address(value: str) -> list[str]:
    """A connection string's password, which a driver's error may quote alone."""
    in_url = _URL_PASSWORD.match(value) if "://" in value else None
    found = in_url or (_DSN_PASSWORD.search(value) if "=" in value and "\n" not in value else None)
    return [found[1], unquote(found[1])] if found else []


def _strength(name: object) -> Strength:
    if not isinstance(name, str):
        return Strength.NONE
    name = name[-MAX_NAME_CHARS:]
    level = strength(name) if name.isascii() else _foreign_strength(name)
    # As an argument's whole name, these can mean nothing else.
    return Strength.SECRET if name.lower() in ("auth", "cookie", "cookies") else level


def _foreign_strength(name: str) -> Strength:
    return max([strength(name), *(level for _, level in foreign_names(name.lower()).values())])


def _as_text(value: object) -> str:
    if type(value) is int and value.bit_length() < 256:
        return str(value)
    return value if isinstance(value, str) else ""


def _parts(secret: str) -> list[str]:
    """The secret, and the pieces of it that a server would repeat alone."""
    scheme = _SCHEME.match(secret)
    lines = [line.strip() for line in secret.splitlines()] if "\n" in secret else []
    parts = [secret.strip(), secret[scheme.end() :].strip() if scheme else ""]
    return [part for part in parts if part] + [line for line in lines if len(line) >= 8]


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
    """Where the secrets stand in the raw text, as they are, encoded, or shortened."""
    if not secrets:
        return
    if len(secrets) > MANY_SECRETS:
        secrets = _possible(secrets, view.text + view.raw)
    for secret in filter(None, secrets):
        for form in _decoded_forms(secret):
            yield from (view.to_raw(*span) for span in _places(form, view.text))
        if view.escaped:
            yield from _places(secret, view.raw)
    yield from (view.to_raw(*span) for span in _shortened(view.text, secrets))


def _possible(secrets: Sequence[str], text: str) -> list[str]:
    """Keeps the time near the sum of the two sizes instead of their product."""
    pieces = {text[n : n + size] for size in (1, 2, 4, 8) for n in range(len(text))}
    openings = ((secret, _PLAIN_OPENING.match(secret)) for secret in secrets)
    return [secret for secret, opening in openings if not opening or opening[0] in pieces]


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
