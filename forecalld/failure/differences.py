"""How one call differs from an earlier one, at any depth, as steps that an agent could take."""

from collections.abc import Iterator, Mapping
from typing import NamedTuple

from forecalld.failure import forms
from forecalld.failure.outline import (
    JSON_STRING,
    TOKEN_BYTES,
    Argument,
    Outline,
    Value,
    is_within,
    name_of,
    parent_of,
)
from forecalld.failure.steps import Step
from redaction.names import words_of

Arguments = Mapping[str, Argument]


class Difference(NamedTuple):
    # Renamed, retyped, reformatted, added and dropped arguments.
    steps: list[Step]
    # The paths whose value is simply another.
    changed: list[str]
    # How many values are the same.
    kept: int

    @property
    def is_none(self) -> bool:
        return not self.steps and not self.changed


def difference(earlier: Outline, later: Outline) -> Difference:
    before, after = earlier.arguments, later.arguments
    retyped = [path for path in before if path in after and before[path].type != after[path].type]
    # Whatever lies inside a retyped argument goes without saying.
    gone = _outside([path for path in before if path not in after], retyped)
    new = _outside([path for path in after if _is_new(path, before, after)], retyped)
    moves = _moves(gone, new, before, after)
    steps = [Step("renamed", old, _plain_type(after[moved]), moved) for old, moved in moves.items()]
    for path in _outside(retyped, retyped):
        was_json = JSON_STRING if before[path].type == JSON_STRING else ""
        steps.append(Step("retyped", path, _plain_type(after[path]), was_json))
    for path in _outermost(new, list(moves.values())):
        steps.append(Step("added", path, _plain_type(after[path])))
    for path in _outermost(gone, list(moves)):
        was_empty = all(value.form == forms.EMPTY for value in before[path].values)
        steps.append(Step("dropped", path, other=forms.EMPTY if was_empty else ""))
    changed, kept = [], len(moves)
    for path, argument in after.items():
        if path not in before or argument.is_container or path in retyped or path in new:
            continue
        if argument.digests == before[path].digests:
            kept += 1
        elif form := _new_form(before[path], argument):
            steps.append(Step("reformatted", path, other=form))
        else:
            changed.append(path)
    return Difference(steps, changed, kept)


def changed_values(before: Argument, after: Argument) -> list[tuple[Value, Value]]:
    pairs = zip(before.values, after.values, strict=False)
    return [(old, new) for old, new in pairs if old.digest != new.digest]


def _is_new(path: str, before: Arguments, after: Arguments) -> bool:
    return path not in before or (before[path].partial and not after[path].partial)


def _plain_type(argument: Argument) -> str:
    return "string" if argument.type == JSON_STRING else argument.type


def _outside(paths: list[str], outer: list[str]) -> list[str]:
    return [path for path in paths if not any(is_within(path, other) for other in outer)]


def _outermost(paths: list[str], moved: list[str]) -> list[str]:
    """Without what was moved, what only holds that, and the members of what is listed."""
    unmoved = [path for path in _outside(paths, moved) if path not in moved]
    rest = [path for path in unmoved if not any(is_within(other, path) for other in moved)]
    return _outside(rest, rest)


def _moves(gone: list[str], new: list[str], before: Arguments, after: Arguments) -> dict[str, str]:
    """Where the same value went, for each path that lost it."""
    if not gone or not new:
        return {}
    holders: dict[tuple[object, ...], list[str]] = {}
    for path in new:
        holders.setdefault(_content(path, after), []).append(path)
    moves: dict[str, str] = {}
    for path in gone:
        if any(is_within(path, moved) for moved in moves):
            continue
        content = _content(path, before)
        taken = list(moves.values())
        free = [one for one in _outside(holders.get(content, []), taken) if one not in taken]
        # `true` or `1` may be in both calls by chance, so such a move needs more to show for it.
        is_plain = before[path].type in ("boolean", "null") or _is_empty(before[path])
        if is_plain and (len(gone), len(new)) != (1, 1):
            free = [one for one in free if _shared_words(path, one)]
        if content and free:
            moves[path] = max(free, key=lambda one: _likeness(path, one))
    return moves


def _is_empty(argument: Argument) -> bool:
    return all(value.form == forms.EMPTY for value in argument.values)


def _content(path: str, arguments: Arguments) -> tuple[object, ...]:
    """An argument's values, with those of its members by their place in it."""
    return tuple(sorted(_leaves(path, arguments)))


def _leaves(path: str, arguments: Arguments) -> Iterator[tuple[str, tuple[str, ...]]]:
    if not arguments[path].is_container:
        yield "", arguments[path].digests
        return
    for inner, argument in arguments.items():
        if is_within(inner, path) and not argument.is_container:
            yield inner.removeprefix(path), argument.digests


def _shared_words(one: str, other: str) -> int:
    return len(set(words_of(name_of(one))) & set(words_of(name_of(other))))


def _likeness(one: str, other: str) -> tuple[int, bool]:
    return _shared_words(one, other), parent_of(one) == parent_of(other)


def _new_form(before: Argument, after: Argument) -> str:
    """The form that every changed value took, where it is still the same thing."""
    found = {_form_taken(old, new) for old, new in changed_values(before, after)}
    return found.pop() if len(found) == 1 else ""


def _form_taken(old: Value, new: Value) -> str:
    if old.number is not None and new.number is not None:
        return forms.SMALLER if new.number < old.number else ""
    if old.form == new.form or not old.tokens or not new.tokens:
        return ""
    if new.form in forms.TIMES:
        return new.form
    if old.tokens == new.tokens and new.form in (forms.UPPER_CASE, forms.LOWER_CASE):
        return new.form
    if new.form in (forms.URL, forms.ABSOLUTE_PATH):
        # `~/a/b` and `./b` keep all but their first word.
        tail = old.tokens[TOKEN_BYTES:] if len(old.tokens) > 2 * TOKEN_BYTES else old.tokens
        return new.form if tail in new.tokens or new.tokens in old.tokens else ""
    if old.form in (forms.URL, forms.ABSOLUTE_PATH) and old.tokens.endswith(new.tokens):
        return forms.RELATIVE_PATH if new.form == forms.RELATIVE_PATH else forms.LAST_PART
    return ""
