"""Sets and removes one value in JSON text by splicing, so that every other byte stays.

Removing undoes adding exactly, but for the whitespace inside a container that was empty, which
`prune` gives back. Each edit is read back, and refused unless it changed only what was meant.
"""

import json
import re
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

from forecalld.clients import jsonc
from forecalld.setup.lines import CannotEdit, newline_of

Keys = tuple[str | int, ...]
_BLANKS = " \t\r\n"
_SPACE = re.compile(r"[ \t\r\n]*")
_REST_OF_LINE = re.compile(r"[ \t]*")
_SURROGATE = re.compile("[\ud800-\udfff]")
_DECODER = json.JSONDecoder()
_MISSING = object()


@dataclass(frozen=True)
class _Member:
    key: str | int
    start: int
    value_start: int
    end: int
    comma: int | None


@dataclass(frozen=True)
class _Container:
    open: int
    close: int
    members: list[_Member]

    def find(self, key: str | int) -> _Member | None:
        # Of two members with one name, every client reads the last.
        return next((member for member in reversed(self.members) if member.key == key), None)


def put(text: str, keys: Keys, value: object) -> str:
    """Sets a value, making the objects above it. An index one past an array's end appends."""
    expected = jsonc.loads(text)
    while len(keys) > 1 and _lookup(expected, keys[:-1]) is _MISSING:
        keys, value = keys[:-1], [value] if keys[-1] == 0 else {keys[-1]: value}
    parent, key = _lookup(expected, keys[:-1]), keys[-1]
    if not isinstance(parent, dict if isinstance(key, str) else list):
        kind = "an object" if isinstance(key, str) else "a list"
        raise CannotEdit(f"`{'.'.join(map(str, keys[:-1]))}` is not {kind}")
    if _lookup(parent, (key,)) == value:
        return text
    _assign(parent, key, value)
    return _checked(_put(text, keys, value), expected)


def remove(text: str, keys: Keys) -> str:
    expected = jsonc.loads(text)
    if _lookup(expected, keys) is _MISSING:
        return text
    del _lookup(expected, keys[:-1])[keys[-1]]
    container = _container(text, keys[:-1])
    # A name can stand twice. From the last one up, the positions of the others hold.
    for position in reversed(range(len(container.members))):
        if container.members[position].key == keys[-1]:
            container = _container(text, keys[:-1])
            text = _without(text, container, container.members[position])
    return _checked(text, expected)


def prune(text: str, keys: Keys, original: str) -> str:
    """Takes out the containers along `keys` that are empty and were not in the original."""
    before = jsonc.loads(original)
    for depth in range(len(keys), -1, -1):
        path = keys[:depth]
        if not _is_empty(text, path):
            break
        was = _lookup(before, path)
        if depth == 0 or was in ({}, []) or (depth == 1 and was is not _MISSING):
            return _refilled(text, path, _inside(original, path) if was in ({}, []) else "")
        text = remove(text, path)
    return text


def edit_members(text: str, keys: Keys, edit: Callable[[str, str], str]) -> str:
    """Gives `edit` the name and the source of each member of an object, and splices its answer."""
    members = {member.key: member for member in _container(text, keys).members}
    pieces, end = [], 0
    for member in sorted(members.values(), key=lambda one: one.start):
        source = text[member.value_start : member.end]
        pieces += [text[end : member.value_start], edit(str(member.key), source)]
        end = member.end
    return "".join([*pieces, text[end:]])


def source_of(text: str, keys: Keys) -> str:
    """A value as it is written."""
    member = _member(text, keys)
    return text[member.value_start : member.end]


def put_source(text: str, keys: Keys, source: str) -> str:
    """Replaces a value by one that is already written."""
    expected, member = jsonc.loads(text), _member(text, keys)
    _assign(_lookup(expected, keys[:-1]), keys[-1], json.loads(source))
    return _checked(text[: member.value_start] + source + text[member.end :], expected)


def prepend(text: str, keys: Keys, sources: list[str]) -> str:
    """Puts written values at the start of an array, laid out as its first one is."""
    expected, container = jsonc.loads(text), _container(text, keys)
    _lookup(expected, keys)[:0] = map(json.loads, sources)
    at, added = container.open + 1, ", ".join(sources)
    if container.members:
        at = container.members[0].start
        indent = _own_indent(text, at)
        separator = ", " if indent is None else f",{newline_of(text)}{indent}"
        added = separator.join([*sources, ""])
    return _checked(text[:at] + added + text[at:], expected)


def remove_first(text: str, keys: Keys, count: int) -> str:
    """Undoes `prepend`, also for an array that was empty but for its whitespace."""
    for _ in range(count):
        first, *others = _container(text, keys).members
        if others or first.comma is not None:
            text = remove(text, (*keys, 0))
        else:
            text = text[: first.start] + text[first.end :]
    return text


def source_for(value: object) -> str:
    """A value as it would be written on one line."""
    return _rendered("", value, None)


def _member(text: str, keys: Keys) -> _Member:
    member = _container(text, keys[:-1]).find(keys[-1])
    assert member is not None
    return member


def _refilled(text: str, keys: Keys, whitespace: str) -> str:
    container = _container(text, keys)
    inside = "" if whitespace.strip(_BLANKS) else whitespace
    return text[: container.open + 1] + inside + text[container.close :]


def _lookup(document: Any, keys: Keys) -> Any:
    for key in keys:
        in_list = isinstance(document, list) and isinstance(key, int) and key < len(document)
        if not in_list and not (isinstance(document, dict) and key in document):
            return _MISSING
        document = document[key]
    return document


def _assign(parent: Any, key: str | int, value: object) -> None:
    if key == len(parent):
        parent.append(value)
    else:
        parent[key] = value


def _checked(text: str, expected: object) -> str:
    try:
        if jsonc.loads(text) == expected:
            return text
    except ValueError:
        pass
    raise CannotEdit("the edited text would not read back as intended")


def _container(text: str, keys: Keys) -> _Container:
    plain, strict, container = _outline(text)
    for key in keys:
        member = container.find(key)
        assert member is not None
        container = _scan(plain, strict, member.value_start)
    return container


@lru_cache(maxsize=1)
def _outline(text: str) -> tuple[str, str, _Container]:
    """The text without its comments, also without its trailing commas, and its root."""
    # Claude Code's file is plain JSON and can be many megabytes, all read under its lock.
    with suppress(ValueError, IndexError):
        return text, text, _scan(text, text, text.index("{", 0, _skip(text, 0) + 1))
    plain, strict = jsonc.without_comments(text), jsonc.strict(text)
    return plain, strict, _scan(plain, strict, _skip(plain, 0))


def _scan(plain: str, strict: str, opening: int) -> _Container:
    members: list[_Member] = []
    at = _skip(plain, opening + 1)
    while plain[at] not in "]}":
        start, key = at, len(members)
        if plain[opening] == "{":
            key, at = _DECODER.raw_decode(strict, at)
            at = _skip(plain, plain.index(":", at, _skip(plain, at) + 1) + 1)
        end = _DECODER.raw_decode(strict, at)[1]
        after = _skip(plain, end)
        members.append(_Member(key, start, at, end, after if plain[after] == "," else None))
        at = _skip(plain, after + 1) if plain[after] == "," else after
    return _Container(opening, at, members)


def _skip(text: str, at: int, pattern: re.Pattern[str] = _SPACE) -> int:
    found = pattern.match(text, at)
    return found.end() if found else at


def _is_empty(text: str, keys: Keys) -> bool:
    """A container with a comment in it is not."""
    return _lookup(jsonc.loads(text), keys) in ({}, []) and not _inside(text, keys).strip(_BLANKS)


def _inside(text: str, keys: Keys) -> str:
    container = _container(text, keys)
    return text[container.open + 1 : container.close]


def _put(text: str, keys: Keys, value: object) -> str:
    container = _container(text, keys[:-1])
    if member := container.find(keys[-1]):
        rendered = _rendered(text, value, _own_indent(text, member.start))
        return text[: member.value_start] + rendered + text[member.end :]
    label = f"{json.dumps(keys[-1])}: " if isinstance(keys[-1], str) else ""
    if container.members:
        return _after_last(text, container, label, value)
    return _into_empty(text, container, label, value)


def _after_last(text: str, container: _Container, label: str, value: object) -> str:
    last = container.members[-1]
    indent = _own_indent(text, last.start)
    member = label + _rendered(text, value, indent)
    if indent is None:
        at, lead = (last.end if last.comma is None else last.comma + 1), " "
    else:
        at, lead = _end_of_content(text, container), newline_of(text) + indent
    if last.comma is not None:
        return f"{text[:at]}{lead}{member},{text[at:]}"
    return f"{text[: last.end]},{text[last.end : at]}{lead}{member}{text[at:]}"


def _into_empty(text: str, container: _Container, label: str, value: object) -> str:
    newline = newline_of(text)
    line = text[text.rfind("\n", 0, container.open) + 1 : container.open]
    outer = line[: _skip(line, 0, _REST_OF_LINE)]
    indent = outer + _indent_unit(text)
    member = newline + indent + label + _rendered(text, value, indent)
    at = _end_of_content(text, container)
    if text[container.open + 1 : at].strip(_BLANKS):
        return text[:at] + member + text[at:]
    return text[: container.open + 1] + member + newline + outer + text[container.close :]


def _end_of_content(text: str, container: _Container) -> int:
    """The end of the last line that holds a member or a comment, short of the closing bracket."""
    end = len(text[: container.close].rstrip(_BLANKS))
    line_end = _skip(text, end, _REST_OF_LINE)
    return end if line_end == container.close else line_end


def _own_indent(text: str, start: int) -> str | None:
    """The indentation of what starts there, or None where it does not begin its line."""
    before = text[:start].rstrip(" \t")
    return text[len(before) : start] if before.endswith("\n") else None


def _indent_unit(text: str) -> str:
    members = _container(text, ()).members
    return (members and _own_indent(text, members[0].start)) or "  "


def _rendered(text: str, value: object, indent: str | None) -> str:
    unit = None if indent is None else _indent_unit(text)
    rendered = json.dumps(value, indent=unit, ensure_ascii=False)
    rendered = _SURROGATE.sub(lambda found: f"\\u{ord(found[0]):04x}", rendered)
    return rendered.replace("\n", newline_of(text) + (indent or ""))


def _without(text: str, container: _Container, member: _Member) -> str:
    position = container.members.index(member)
    previous = container.members[position - 1].comma if position else None
    gap_start = (container.open if previous is None else previous) + 1
    gap, after = text[gap_start : member.start], text[member.end :]
    before = text[:gap_start]
    if member.comma is not None:
        after = text[member.end : member.comma] + text[member.comma + 1 :]
    elif previous is not None:
        before = text[:previous]
    return before + _closed_gap(gap, after, first=not position)


def _closed_gap(gap: str, after: str, *, first: bool) -> str:
    """Joins what stood on the two sides of a member, without the space that was made for it."""
    trimmed, rest = gap.rstrip(" \t"), after.lstrip(" \t")
    if not trimmed.endswith("\n"):
        return gap + rest if first else gap.removesuffix(" ") + after
    joined = trimmed[:-2] if trimmed.endswith("\r\n") else trimmed[:-1]
    ends_in_comment = not jsonc.without_comments(joined + "x").endswith("x")
    if rest[0] in "\r\n" or (rest[0] in "]}" and not ends_in_comment):
        return joined + after
    return gap + rest
