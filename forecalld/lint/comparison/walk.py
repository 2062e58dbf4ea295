"""Walks two versions of a schema side by side, and finds each change that a caller would meet.

One side is the narrow one, all of whose values the other must accept. For arguments that is the
old schema. For a result it is the new one, since callers were written for the old.
"""

from collections import deque
from collections.abc import Hashable, Iterator
from typing import NamedTuple

from forecalld.json_values import Json
from forecalld.lint.comparison.conditions import Conditions, exclude_each_other
from forecalld.lint.comparison.forms import Form, Forms, Schemas, patterns_of
from forecalld.lint.comparison.limits import limits_met_by, most, unmet_limits
from forecalld.lint.shapes import as_text, type_names, type_of

# The changes that refuse nothing.
HARMLESS = ("member_added", "text_changed", "default_noted")
_AN_OBJECT, _A_STRING = {"type": "object"}, {"type": "string"}
_ALL_VALUES: dict[str, list[object]] = {"null": [None], "boolean": [True, False]}
_STRUCTURE = frozenset(
    ("properties", "required", "additionalProperties", "patternProperties", "propertyNames")
) | frozenset(("items", "prefixItems", "maxItems"))


class Change(NamedTuple):
    kind: str
    # Such as `a.b[].c`, and empty for the whole schema. `*` is any member that is not declared.
    path: str
    keyword: str = ""
    # What each side has, as text.
    narrow: str = ""
    wide: str = ""


class _Pair(NamedTuple):
    path: str
    narrow: Schemas
    wide: Schemas


_Found = Iterator[Change | _Pair]


class Walk:
    def __init__(self, narrow: Json, wide: Json, *, is_result: bool) -> None:
        self._narrows, self._wides = Forms(narrow), Forms(wide)
        self._conditions = Conditions(self._narrows, self._wides)
        self._is_result = is_result
        # What was compared, in order. It is taken to fit, which is what ends a cycle.
        self._seen: dict[Hashable, None] = {}

    def changes(self) -> Iterator[Change]:
        """A change inside a shared definition is named at its first use. Raises TooIntricate."""
        root = _Pair("", [self._narrows.root, _AN_OBJECT], [self._wides.root])
        return self._followed(self._compare(root))

    def _followed(self, start: _Found) -> Iterator[Change]:
        waiting = deque([start])
        while waiting:
            for found in waiting.popleft():
                self._narrows.spend(1 + len(found.path) // 64)
                if isinstance(found, Change):
                    yield found
                else:
                    waiting.append(self._compare(found))

    def _is_new(self, *key: Hashable) -> bool:
        is_new = key not in self._seen
        self._seen[key] = None
        return is_new

    def _compare(self, pair: _Pair) -> _Found:
        if not self._is_new(tuple(map(id, pair.narrow)), tuple(map(id, pair.wide))):
            return
        narrows, wides = self._narrows.of(pair.narrow), self._wides.of(pair.wide)
        yield from self._notes(pair.path, narrows, wides)
        had, has = _types_of(narrows), _types_of(wides)
        if had - has:
            yield Change("type", pair.path, "type", type_names(had), type_names(has))
        for kind in sorted(had & has):
            of_kind = [form for form in wides if kind in form.types]
            for narrow in (form for form in narrows if kind in form.types):
                yield from self._place(pair.path, narrow, of_kind, kind)

    def _place(self, path: str, narrow: Form, wides: list[Form], kind: str) -> _Found:
        """Looks for a form on the wide side that takes this form's values of one type."""
        unlisted = [wide for wide in wides if wide.values is None]
        if narrow.values is None and kind not in _ALL_VALUES:
            if unlisted:
                yield from self._best(path, narrow, unlisted, kind)
            else:
                texts = (text for wide in wides for text in wide.values or ())
                yield from (Change("values_limited", path, "enum", wide=text) for text in texts)
            return
        values = _ALL_VALUES[kind] if narrow.values is None else list(narrow.values.values())
        for value in values:
            if type_of(value) != kind:
                continue
            text = as_text(value)
            self._wides.spend(len(wides) // 16)
            if takers := [wide for wide in wides if wide.values is None or text in wide.values]:
                yield from self._best(
                    path, Form([*narrow.parts, limits_met_by(value)]), takers, kind
                )
            else:
                yield Change("value_removed", path, "enum", narrow=text)

    def _best(self, path: str, narrow: Form, wides: list[Form], kind: str) -> _Found:
        """What stands against the branch of a union that fits best."""
        if len(wides) > 1 and kind == "object":
            sides = (self._narrows, self._wides)
            wides = [w for w in wides if not exclude_each_other(narrow, w, kind, *sides)] or wides
        if len(wides) == 1:
            yield from self._fit(path, narrow, wides[0], kind)
            return
        self._wides.spend(len(wides) // 4)
        trials = []
        for wide in sorted(wides, key=lambda wide: _distance(narrow, wide)):
            self._wides.spend(1)
            seen_before = len(self._seen)
            changes = list(self._followed(self._fit(path, narrow, wide, kind)))
            harm = sum(change.kind not in HARMLESS for change in changes)
            trials.append((harm, changes))
            if not harm:
                break
            # What a failed trial took to fit may not.
            while len(self._seen) > seen_before:
                self._seen.popitem()
        yield from min(trials, key=lambda trial: trial[0])[1]

    def _fit(self, path: str, narrow: Form, wide: Form, kind: str) -> _Found:
        for keyword, kept, asked in unmet_limits(narrow, wide, kind):
            yield Change(
                "limit", path, keyword, "" if kept is None else as_text(kept), as_text(asked)
            )
        for keyword in self._conditions.changed(narrow, wide, kind):
            yield Change("condition", path, keyword)
        if kind == "array" and self._is_new(kind, _structure(narrow), _structure(wide)):
            yield from _items(path, narrow, wide)
        if kind == "object" and self._is_new(kind, _structure(narrow), _structure(wide)):
            yield from self._members(path, narrow, wide)
            yield from self._other_members(path, narrow, wide)

    def _members(self, path: str, narrow: Form, wide: Form) -> _Found:
        older, newer = (wide, narrow) if self._is_result else (narrow, wide)
        gone = {name: None for name in older.names if name not in newer.names}
        yield from (Change("member_removed", _within(path, name)) for name in gone)
        for name in sorted(wide.required - narrow.required - gone.keys()):
            yield Change("required", _within(path, name))
        for name in newer.names:
            if name not in older.names:
                yield Change("member_added", _within(path, name))
                if not self._was_in_use(path, name, older):
                    continue
            inside = narrow.member(name, surely=True), wide.member(name, surely=False)
            yield _Pair(_within(path, name), *inside)

    def _was_in_use(self, path: str, name: str, older: Form) -> bool:
        """Whether callers may have relied on a member that the older schema did not declare.

        An open schema lets them send any. Without this, no argument could ever be added.
        """
        others = older.each("additionalProperties")
        if self._is_result:
            return any(other and isinstance(other, dict) for other in others)
        is_free_form = bool(path) and not older.names
        return (
            bool(is_free_form or others or older.each("patternProperties"))
            or name in older.required
        )

    def _other_members(self, path: str, narrow: Form, wide: Form) -> _Found:
        anything = _within(path, "*")
        if names := wide.each("propertyNames"):
            yield _Pair(f"{anything} (name)", [_A_STRING, *narrow.each("propertyNames")], names)
        for part in wide.parts:
            for pattern, schema in patterns_of(part).items():
                kept = [own[pattern] for own in map(patterns_of, narrow.parts) if pattern in own]
                yield _Pair(anything, kept, [schema])
            if "additionalProperties" not in part:
                continue
            kept = [
                own["additionalProperties"]
                for own in narrow.parts
                if "additionalProperties" in own
                and patterns_of(own).keys() <= patterns_of(part).keys()
            ]
            if part["additionalProperties"] is not False:
                yield _Pair(anything, kept, [part["additionalProperties"]])
            elif self._narrows.of(kept) and not self._is_result:
                yield Change("closed", path)

    def _notes(self, path: str, narrows: list[Form], wides: list[Form]) -> Iterator[Change]:
        if not (narrows and wides):
            return
        narrow_text, wide_text = _first(narrows, "description"), _first(wides, "description")
        if narrow_text != wide_text:
            narrow, wide = (str(text[0]) if text else "" for text in (narrow_text, wide_text))
            yield Change("text_changed", path, "description", narrow, wide)
        narrow, wide = _default_text(narrows), _default_text(wides)
        if narrow != wide:
            moves_calls = narrow and wide and not self._is_result
            kind = "default" if moves_calls else "default_noted"
            yield Change(kind, path, "default", narrow, wide)


def _items(path: str, narrow: Form, wide: Form) -> Iterator[_Pair]:
    length = max(narrow.tuple_length, wide.tuple_length)
    for index in range(length + 1):
        if index < most(narrow, "maxItems"):
            place = f"{path}[{index if index < length else ''}]"
            if wide.item(index):
                yield _Pair(place, narrow.item(index), wide.item(index))


def _types_of(forms: list[Form]) -> frozenset[str]:
    return frozenset(kind for form in forms for kind in form.types)


def _first(forms: list[Form], keyword: str) -> list[object]:
    """A list of one, or of none, since the value may itself be null."""
    return next((found[:1] for form in forms if (found := form.each(keyword))), [])


def _default_text(forms: list[Form]) -> str:
    found = _first(forms, "default")
    return as_text(found[0]) if found else ""


def _structure(form: Form) -> tuple[int, ...]:
    return tuple(id(part) for part in form.parts if not _STRUCTURE.isdisjoint(part))


def _distance(narrow: Form, wide: Form) -> tuple[int, bool]:
    """The branch that is most likely the same one comes first."""
    return len(narrow.names.keys() ^ wide.names.keys()), narrow.parts[-1:] != wide.parts[-1:]


def _within(path: str, name: str) -> str:
    return f"{path}.{name}" if path else name
