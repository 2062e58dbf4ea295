"""Finds the secrets among a call's arguments, so that they can be removed from its result."""

import json
import re
from collections.abc import Collection, Iterable, Iterator
from itertools import chain, islice, pairwise
from typing import Any
from urllib.parse import unquote

from redaction.cues import LEXICON, cued_rules
from redaction.cut import head
from redaction.escapes import lowered
from redaction.names import (
    MAX_NAME_CHARS,
    NAME_PARTS,
    Strength,
    foreign_names,
    label_strength,
    strength,
)
from redaction.rule import spans
from redaction.rules import BY_CONTEXT
from redaction.values import is_secret, is_wordy, looks_generated
from redaction.view import View

# Collecting stops here. A caller that gets this many cannot know that it has them all.
MAX_SECRETS = 2_000
# Every name and value is visited. These bound the costlier steps, each for a whole call.
MAX_JUDGED = 2_000
MAX_WORD_LISTS = 200
MAX_SEARCHED_CHARS = 8_000
MAX_SETTING_CHARS = 2_000
MAX_ADDRESS_CHARS = 2_000

_SCHEME = re.compile(r"(?i)(?:bearer|basic|token|bot) +")
_URL_PASSWORD = re.compile(r"[\w+.:-]{1,40}://[^\s/:]*+:([^\s/]+)@")
_DSN_PASSWORD = re.compile(r"(?i)[;&? ](?:password|pwd)=([^\s;&]+)")
_SETTING = re.compile(r"([\w.-]{2,64}+)(?:=|: ?)([^\n;&=]++=*)")
_NAME = re.compile(r"[\w.-]{2,64}")
_LABELS = ("name", "key", "Name", "Key", "field", "label", "header", "element", "selector", "type")
_LABELLED = frozenset(("value", "Value", "text"))
# What stands beside a secret in an object such as `credentials` and is not one.
_DESCRIPTIONS = ("type", "kind", "scheme", "method", "provider", "region", "scope", "scopes")
_RULES = frozenset(rule.name for rule in BY_CONTEXT) - {"url-login"}

# The values at one depth, listed by the strength of the name that they stand under.
_Layer = list[list[Any]]
_NONE, _WEAK, _SECRET = int(Strength.NONE), int(Strength.WEAK), int(Strength.SECRET)


def secret_values(arguments: object) -> list[str]:
    """The secrets in a call's arguments, at any depth, for `redact(secrets=...)`."""
    return _Search().through(arguments)


class _Search:
    """Goes down one depth at a time, so that the rows of a table share the work on their names."""

    def __init__(self) -> None:
        self._found: dict[str, None] = {}
        self._strengths: dict[str, int] = {}
        # Such as `api_keys`.
        self._plurals: set[str] = set()
        self._judgements_left = dict.fromkeys(("weak value", "setting"), MAX_JUDGED)
        self._lists_left = MAX_WORD_LISTS
        # Commands, queries and files, for the rules to search. The telling ones come first.
        self._telling_texts: list[str] = []
        self._texts: list[str] = []

    def through(self, arguments: object) -> list[str]:
        layer: _Layer = [[arguments], [], []]
        while any(layer) and len(self._found) < MAX_SECRETS:
            deeper: _Layer = [[], [], []]
            for level, values in enumerate(layer):
                if values:
                    self._visit(values, level, deeper)
            layer = deeper
        self._keep(_found_by_rules(chain(self._telling_texts, self._texts)))
        return list(self._found)

    def _keep(self, secrets: Iterable[str]) -> None:
        for secret in secrets:
            if len(self._found) >= MAX_SECRETS:
                return
            self._found[secret] = None

    def _within_limit(self, job: str, items: list[str]) -> list[str]:
        allowed = items[: self._judgements_left[job]]
        self._judgements_left[job] -= len(allowed)
        return allowed

    def _visit(self, values: list[Any], level: int, deeper: _Layer) -> None:
        kinds = set(map(type, values))
        if objects := _of_kind(values, kinds, dict):
            self._visit_objects(objects, level, deeper)
        if lists := _of_kind(values, kinds, (list, tuple)):
            deeper[level] += chain.from_iterable(lists)
            self._visit_word_lists(lists)
        texts = list(dict.fromkeys(_of_kind(values, kinds, str)))
        if level == _SECRET:
            numbers = {n for n in values if type(n) is int and n.bit_length() < 256}
            self._keep(chain.from_iterable(map(_parts, chain(texts, map(str, numbers)))))
        elif level == _WEAK:
            long_texts = self._within_limit("weak value", [t for t in texts if len(t) >= 8])
            self._keep(part for t in long_texts if looks_generated(t[:200]) for part in _parts(t))
        if texts:
            self._visit_texts(texts, deeper)

    def _visit_objects(self, objects: list[dict[Any, Any]], outer: int, deeper: _Layer) -> None:
        names = set(chain.from_iterable(objects))
        levels = self._levels(names)
        if not _LABELLED.isdisjoint(names):
            for label in names.intersection(_LABELS):
                self._visit_labelled(objects, label, deeper)
        if "args" in names and "command" in names:
            commands = (o for o in objects[:MAX_WORD_LISTS] if isinstance(o.get("args"), list))
            self._visit_word_lists([[o.get("command"), *o["args"][:100]] for o in commands])
        if not levels and not outer:
            deeper[_NONE] += chain.from_iterable(map(dict.values, objects))
            return
        if outer:
            levels = {name: max(level, outer) for name, level in levels.items()}
        levels.update(dict.fromkeys(_DESCRIPTIONS, _NONE))
        for name, value in chain.from_iterable(map(dict.items, objects)):
            several = name in self._plurals and _are_words(value)
            deeper[_SECRET if several else levels.get(name, outer)].append(value)

    def _visit_labelled(self, objects: list[dict[Any, Any]], label: str, deeper: _Layer) -> None:
        """As in {"name": "DB_PASSWORD", "value": ...}."""
        labelled = [o for o in objects if type(o.get(label)) is str]
        if levels := self._levels({o[label] for o in labelled}):
            for members in labelled:
                if level := levels.get(members[label]):
                    deeper[level] += [members[name] for name in _LABELLED if name in members]

    def _levels(self, names: Collection[object]) -> dict[str, int]:
        """Of the names that could be a secret's. Past the limit, each is taken for one."""
        telling = _holding(NAME_PARTS, [name for name in names if type(name) is str])
        known = self._strengths
        for name in islice((n for n in telling if n not in known), MAX_JUDGED - len(known)):
            known[name] = min(_strength(name), _SECRET)
            if name[-1] in "sS" and _strength(name[:-1]) >= _SECRET:
                self._plurals.add(name)
        return {name: known.get(name, _SECRET) for name in telling}

    def _visit_word_lists(self, lists: list[Any]) -> None:
        """A command's arguments, or a header as a name and a value."""
        of_words = (items for items in lists if len(items) > 1 and type(items[0]) is str)
        for items in islice(of_words, self._lists_left):
            self._lists_left -= 1
            words = [item[:MAX_SETTING_CHARS] for item in items[:100] if type(item) is str]
            levels = self._levels(words)
            for name, value in pairwise(words):
                if levels.get(name) != _SECRET or not _NAME.fullmatch(name) or value[:1] == "-":
                    continue
                # ["password", "email"] is a list of fields.
                if name[0] == "-" or (len(words) == 2 and ("-" in name or not is_wordy(value))):
                    self._keep(_parts(value))
            if any(word[:1] == "-" for word in words):
                self._texts.append(json.dumps(words, ensure_ascii=False))

    def _visit_texts(self, texts: list[str], deeper: _Layer) -> None:
        telling = self._within_limit("setting", _holding((*NAME_PARTS, "@"), texts))
        for text in telling:
            if (decoded := _from_json(text)) is not None:
                deeper[_NONE].append(decoded)
                continue
            self._keep(_passwords_in_address(text[:MAX_ADDRESS_CHARS]))
            self._telling_texts.append(text)
            if len(text) <= MAX_SETTING_CHARS and (setting := _SETTING.fullmatch(text)):
                level = _strength(setting[1])
                if level and is_secret(setting[2][:200], level, certain=True):
                    self._keep(_parts(setting[2]))
        if len(self._texts) < MAX_JUDGED:
            searched = set(telling)
            self._texts += [t for t in texts[:MAX_JUDGED] if " " in t and t not in searched]


def _of_kind(values: list[Any], kinds: set[type], kind: type | tuple[type, ...]) -> list[Any]:
    wanted = {found for found in kinds if issubclass(found, kind)}
    if wanted == kinds:
        return values
    return [value for value in values if type(value) in wanted] if wanted else []


def _holding(parts: Iterable[str], texts: list[str]) -> list[str]:
    """The texts with one of the parts in them. Most parts are in none, which one search shows."""
    together = lowered("\n".join(texts))
    present = [part for part in parts if part in together]
    if not present:
        return []
    lower = list(map(str.lower if together.isascii() else lowered, texts))
    places = {n for part in present for n, text in enumerate(lower) if part in text}
    return [texts[n] for n in sorted(places)]


def _from_json(text: str) -> object:
    if text[:80].lstrip()[:1] not in ("{", "["):
        return None
    try:
        return json.loads(text)
    except (ValueError, RecursionError):
        return None


def _found_by_rules(texts: Iterable[str]) -> Iterator[str]:
    pieces, room = [], MAX_SEARCHED_CHARS
    for text in texts:
        if room <= 0:
            break
        # One long file leaves room for the command beside it.
        pieces.append(head(text, min(room, MAX_SEARCHED_CHARS // 2)))
        room -= min(len(text), MAX_SEARCHED_CHARS // 2) + 2
    if not pieces:
        return
    view = View("\n\n".join(pieces), LEXICON)
    for rule in cued_rules(view):
        if rule.name in _RULES:
            for start, end in spans(rule, view):
                yield from _parts(view.raw[start:end])


def _are_words(value: object) -> bool:
    """As the value of `api_keys` is. `tokens` and `max_tokens` are as often counts."""
    items = value if isinstance(value, list) else [value]
    return all(isinstance(item, str) and not item.isdigit() for item in items)


def _passwords_in_address(value: str) -> list[str]:
    """A connection string's password, which a driver's error may quote alone."""
    in_url = _URL_PASSWORD.match(value) if "://" in value else None
    found = in_url or (_DSN_PASSWORD.search(value) if "=" in value and "\n" not in value else None)
    return [found[1], unquote(found[1])] if found else []


def _strength(name: str) -> Strength:
    name = name[-MAX_NAME_CHARS:]
    # As an argument's whole name, these can mean nothing else.
    if name.lower() in ("auth", "cookie", "cookies"):
        return Strength.SECRET
    # A label such as "Password field" has a space, and `password_field` is about a password.
    level = max(strength(name), label_strength(name) if " " in name else Strength.NONE)
    foreign = {} if name.isascii() else foreign_names(lowered(name))
    return max([level, *(found for _, found in foreign.values())])


def _parts(secret: str) -> Iterator[str]:
    """The secret, and the pieces of it that a server would repeat alone."""
    scheme = _SCHEME.match(secret)
    yield from filter(None, [secret.strip(), secret[scheme.end() :].strip() if scheme else ""])
    if "\n" in secret:
        yield from (line for line in map(str.strip, secret.splitlines()) if len(line) >= 8)
