"""Keywords such as `not` and `oneOf`, under which even a wider schema can refuse more."""

from collections.abc import Iterator
from itertools import combinations, product
from typing import Any

from forecalld.json_values import Json, items_of
from forecalld.lint.comparison.forms import Form, Forms
from forecalld.lint.shapes import as_text
from forecalld.lint.subschemas import without_subschemas

_UNEVALUATED = ("unevaluatedProperties", "unevaluatedItems")
# Each with the type that it applies to, if only to one, and the keywords that work with it.
_CONDITIONS = {
    "not": (None, ()),
    "if": (None, ("then", "else")),
    "oneOf": (None, ()),
    "$ref": (None, ()),
    "contains": ("array", ("minContains", "maxContains")),
    "unevaluatedItems": ("array", ()),
    "dependencies": ("object", ()),
    "dependentRequired": ("object", ()),
    "dependentSchemas": ("object", ()),
    "unevaluatedProperties": ("object", ()),
}
_NO_EFFECT = frozenset(
    (
        "title",
        "description",
        "default",
        "examples",
        "deprecated",
        "$comment",
        "$defs",
        "definitions",
    )
)
_LEVELS_OF_TAGS = 3


class Conditions:
    """Remembers its answers, since every branch of a union asks about the same `oneOf`."""

    def __init__(self, narrows: Forms, wides: Forms) -> None:
        self._narrows, self._wides = narrows, wides
        self._same: dict[tuple[str, int, int], bool] = {}
        self._apart: dict[tuple[str, int], bool] = {}

    def changed(self, narrow: Form, wide: Form, kind: str) -> Iterator[str]:
        """The keywords of `wide` that `narrow` does not have in just the same form."""
        for part, (keyword, (only_for, _)) in product(wide.parts, _CONDITIONS.items()):
            if keyword not in part or only_for not in (None, kind):
                continue
            if keyword == "$ref" and self._wides.target(part[keyword]) is not None:
                continue
            if any(self._agree(keyword, one, part) for one in narrow.parts if keyword in one):
                continue
            if keyword != "oneOf" or not self._has_branches_apart(part, kind):
                yield keyword

    def _agree(self, keyword: str, narrow: Json, wide: Json) -> bool:
        question = keyword, id(narrow), id(wide)
        if question not in self._same:
            # What is left unevaluated depends on everything beside it.
            keys = None if keyword in _UNEVALUATED else (keyword, *_CONDITIONS[keyword][1])
            sides = _only(narrow, keys), _only(wide, keys)
            self._same[question] = _is_same(*sides, self._narrows, self._wides)
        return self._same[question]

    def _has_branches_apart(self, part: Json, kind: str) -> bool:
        """Then its `oneOf` takes just what an `anyOf` would."""
        if (kind, id(part)) not in self._apart:
            branches = [self._wides.of([branch]) for branch in items_of(part, "oneOf")]
            self._apart[kind, id(part)] = all(
                exclude_each_other(one, other, kind, self._wides, self._wides)
                for first, second in combinations(branches, 2)
                for one, other in product(first, second)
            )
        return self._apart[kind, id(part)]


def exclude_each_other(
    first: Form, second: Form, kind: str, firsts: Forms, seconds: Forms, level: int = 0
) -> bool:
    """Whether surely no value of that type is valid for both, as when their tags differ."""
    firsts.spend(1)
    if kind not in first.types or kind not in second.types:
        return True
    if first.values is not None and second.values is not None:
        return first.values.keys().isdisjoint(second.values)
    if kind != "object" or level > _LEVELS_OF_TAGS:
        return False

    def differ_in(name: str) -> bool:
        ones = firsts.of(first.member(name, surely=True))
        others = seconds.of(second.member(name, surely=True))
        return all(
            exclude_each_other(one, other, shared, firsts, seconds, level + 1)
            for one, other in product(ones, others)
            for shared in one.types & other.types
        )

    return any(map(differ_in, sorted(first.required | second.required)))


def _only(part: Json, keys: tuple[str, ...] | None) -> Json:
    return part if keys is None else {key: part[key] for key in keys if key in part}


def _is_same(first: Json, second: Json, firsts: Forms, seconds: Forms) -> bool:
    """Apart from their descriptions, and with what their references lead to."""
    waiting: list[tuple[Any, Any]] = [(first, second)]
    seen = set()
    while waiting:
        one, other = waiting.pop()
        if (id(one), id(other)) in seen:
            continue
        seen.add((id(one), id(other)))
        seconds.spend(1)
        if not (isinstance(one, dict) and isinstance(other, dict)):
            if as_text(one) != as_text(other):
                return False
            continue
        (own, inside), (others_own, others_inside) = map(_effective, (one, other))
        if own != others_own:
            return False
        waiting += ((child, others_inside[step]) for step, child in inside.items())
        if "$ref" in one:
            waiting.append((firsts.target(one["$ref"]), seconds.target(other["$ref"])))
    return True


def _effective(schema: Json) -> tuple[str, dict[Any, Any]]:
    """Its own keywords as text, and its subschemas by their place."""
    own, inside = without_subschemas({k: v for k, v in schema.items() if k not in _NO_EFFECT})
    return as_text(own), inside
