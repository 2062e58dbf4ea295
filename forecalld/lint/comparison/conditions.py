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


def changed_conditions(
    narrow: Form, wide: Form, kind: str, narrows: Forms, wides: Forms
) -> Iterator[str]:
    """The keywords of `wide` that `narrow` does not have in just the same form."""
    for part, (keyword, (only_for, others)) in product(wide.parts, _CONDITIONS.items()):
        if keyword not in part or only_for not in (None, kind):
            continue
        if keyword == "$ref" and wides.target(part[keyword]) is not None:
            continue
        # These depend on everything beside them.
        keys = None if keyword in _UNEVALUATED else (keyword, *others)
        asked = _only(part, keys)
        if any(_is_same(_only(one, keys), asked, narrows, wides) for one in narrow.parts):
            continue
        if keyword != "oneOf" or not _are_apart(items_of(part, keyword), kind, wides):
            yield keyword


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


def _are_apart(branches: list[Any], kind: str, forms: Forms) -> bool:
    return all(
        exclude_each_other(one, other, kind, forms, forms)
        for first, second in combinations(branches, 2)
        for one, other in product(forms.of([first]), forms.of([second]))
    )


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
