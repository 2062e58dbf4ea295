"""Turns raw arguments into an outline. The work is bounded, however large they are."""

import json
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import islice
from typing import Any

import redaction
from forecalld.failure import forms
from forecalld.failure.echoed import COMMON
from forecalld.failure.outline import (
    JSON_STRING,
    OPERATION_ARGUMENTS,
    Argument,
    Outline,
    Value,
    bounds_work,
    name_of,
    parent_of,
    tokens_of,
)
from forecalld.privacy.excerpt import Rules, safe_name
from forecalld.sensor.digests import Digests
from redaction.names import mentions_secret, words_of, wordset

MAX_NODES = 250
MAX_ITEMS = 8
MAX_MEMBERS = 60
MAX_NAME_CHARS = 100
MAX_READ_CHARS = 2_000
MAX_JSON_CHARS = 100_000
MAX_WORDS = 60
MAX_SPELLED_CHARS = 48
MAX_SPELLED_WORDS = 3
_OPERATION = re.compile(r"[A-Za-z][\w.:/-]{0,63}")
# Only these are split into words. Other text is prose, of which not even digests are kept.
_CODE_NAMES = wordset(
    "args argv cmd code command cql cypher expr expression filter jql promql q query script "
    "selector sql statement stmt xpath"
)
_WORD = re.compile(r"(?<![\w-])--?[A-Za-z][\w-]*|[A-Za-z_]\w+")


@dataclass
class _Found:
    """All that one path holds."""

    type: str
    secret: bool
    values: list[Any] = field(default_factory=list)


def outline_of(
    arguments: Mapping[str, Any],
    digests: Digests,
    rules: Rules,
    secrets: list[str],
    *,
    error: str = "",
    compared: bool = False,
    spelled: bool = False,
) -> Outline:
    """`compared` is for a failed call and those after it. `spelled` is the user's `--values`."""
    found = _walk(arguments, rules)
    outlined = {}
    spellings: dict[str, str] = {}
    for path, one in found.items():
        secret = one.secret or any(_holds_any(value, secrets) for value in one.values)
        values = tuple(_value(path, value, digests, compared, error) for value in one.values)
        parent = found.get(parent_of(path))
        partial = parent is not None and parent.type != "array" and len(values) < len(parent.values)
        outlined[path] = Argument(one.type, values, partial, secret)
        if spelled and compared and not secret:
            for value in one.values:
                spellings |= _spellings(path, value, digests, rules)
    for name in OPERATION_ARGUMENTS:
        given = arguments.get(name)
        if name in outlined and isinstance(given, str) and _OPERATION.fullmatch(given):
            return Outline(outlined, name, outlined[name].values[0].digest, spellings)
    return Outline(outlined, spellings=spellings)


def _walk(arguments: Mapping[str, Any], rules: Rules) -> dict[str, _Found]:
    """Breadth first, so that the limit only ever costs the deepest."""
    found: dict[str, _Found] = {}
    pending: list[tuple[str, Any, bool]] = [("", arguments, False)]
    for path, given, secret in pending:
        value = _parsed(given)
        if path:
            type_name = _type_of(given) if value is given else JSON_STRING
            found.setdefault(path, _Found(type_name, secret)).values.append(value)
        room = MAX_NODES - len(pending)
        if isinstance(value, list):
            pending += [(f"{path}[]", item, secret) for item in value[: min(MAX_ITEMS, room)]]
        elif isinstance(value, Mapping):
            for key, member in islice(value.items(), min(MAX_MEMBERS, room)):
                name = safe_name(redaction.head(key, MAX_NAME_CHARS), rules) or "?"
                hidden = secret or _is_secret_name(name)
                pending.append((f"{path}.{name}" if path else name, member, hidden))
    return found


@lru_cache(maxsize=2048)
def _is_secret_name(name: str) -> bool:
    return mentions_secret(name) or "<" in name


def _parsed(value: Any) -> Any:
    if isinstance(value, str) and value[:1] in ("{", "[") and len(value) <= MAX_JSON_CHARS:
        try:
            return json.loads(value)
        except (ValueError, RecursionError):
            pass
    return value


def _type_of(value: object) -> str:
    if isinstance(value, bool):
        return "boolean"
    kinds = {str: "string", int: "number", float: "number", dict: "object", list: "array"}
    return kinds.get(type(value), "null")


def _holds_any(value: object, secrets: list[str]) -> bool:
    if not secrets or isinstance(value, dict | list):
        return False
    text = _text_of(value)[:MAX_READ_CHARS]
    return any(secret in text for secret in secrets[:MAX_NODES])


def _text_of(value: object) -> str:
    """A number and the string that spells it are the same value, in another type."""
    if isinstance(value, str):
        return value
    if isinstance(value, int) and value.bit_length() > 64:
        return "a huge number"
    return json.dumps(value)


def _value(path: str, value: Any, digests: Digests, compared: bool, error: str) -> Value:
    if isinstance(value, dict | list):
        return Value("", "" if value else forms.EMPTY)
    whole = _text_of(value)
    text = whole[:MAX_READ_CHARS]
    digest = digests.short(text if text == whole else f"{text}{whole[-200:]}{len(whole)}")
    form = forms.form_of(text) if isinstance(value, str) else forms.EMPTY if value is None else ""
    words = {word: digests.short(word.lower(), "word") for word in _words(path, text)}
    if not compared:
        return Value(digest, form, tuple(words.values()))
    echoed = frozenset(
        known for part, known in [(text, digest), *words.items()] if _is_echoed(part, error)
    )
    is_bound = type(value) in (int, float) and bounds_work(path)
    return Value(
        digest, form, tuple(words.values()), tokens_of(text), echoed, value if is_bound else None
    )


def _words(path: str, text: str) -> list[str]:
    if not _is_code_name(name_of(path)) or not re.search(r"[\s(]", text):
        return []
    return _WORD.findall(text)[:MAX_WORDS]


@lru_cache(maxsize=2048)
def _is_code_name(name: str) -> bool:
    return not _CODE_NAMES.isdisjoint(words_of(name))


def _is_echoed(part: str, error: str) -> bool:
    start = error.find(part) if len(part) > 1 else -1
    while start >= 0:
        around = error[start - 1 : start] + error[start + len(part) : start + len(part) + 1]
        if not re.search(r"[A-Za-z0-9_]", around):
            is_quoted = re.search(r"""['"`]|: $""", error[max(0, start - 2) : start])
            return bool(is_quoted) or part.lower() not in COMMON
        start = error.find(part, start + len(part))
    return False


def _spellings(path: str, value: Any, digests: Digests, rules: Rules) -> dict[str, str]:
    """Only what redaction leaves whole, in its place after the argument's name."""
    if isinstance(value, dict | list):
        return {}
    text = _text_of(value)[:MAX_READ_CHARS]
    words = _words(path, text)
    is_short = len(text) <= MAX_SPELLED_CHARS and len(text.split()) <= MAX_SPELLED_WORDS
    if not (words or is_short):
        return {}
    named = f"{name_of(path)}: {text}"
    redacted = redaction.redact(named, rules=rules)
    # A word that was removed anywhere is not kept, although it may also stand elsewhere.
    spellings = {
        digests.short(word.lower(), "word"): word
        for word in words
        if len(word) <= MAX_SPELLED_CHARS and redacted.count(word) == named.count(word)
    }
    if is_short and redacted == named and text.isprintable():
        spellings[digests.short(text)] = text
    return spellings
