"""The bounds, patterns and formats of one form that another does not already keep."""

import math
from collections.abc import Iterator
from fractions import Fraction
from typing import Any, NamedTuple

from forecalld.json_values import Json
from forecalld.lint.comparison.forms import Form

_SIZES = {"string": "Length", "array": "Items", "object": "Properties"}


class Limit(NamedTuple):
    keyword: str
    # The nearest that the first form has, if any, and what the second asks for.
    kept: Any
    asked: Any


class _Bound(NamedTuple):
    """The larger of two is the tighter, since an upper bound's number is negated."""

    number: float
    is_exclusive: bool
    keyword: str = ""
    written: Any = None


def unmet_limits(narrow: Form, wide: Form, kind: str) -> Iterator[Limit]:
    """For values of that JSON type."""
    if kind in ("integer", "number"):
        for keyword, sign in (("minimum", 1), ("maximum", -1)):
            kept, asked = (_bound(form, keyword, sign, kind) for form in (narrow, wide))
            if kept[:2] < asked[:2]:
                yield Limit(asked.keyword, kept.written, asked.written)
        yield from _steps(narrow, wide, kind)
    if size := _SIZES.get(kind):
        yield from _sizes(narrow, wide, size)
    for keyword in {"string": ("pattern", "format"), "array": ("uniqueItems",)}.get(kind, ()):
        have = narrow.each(keyword)
        for one in wide.each(keyword):
            if one and one not in have:
                yield Limit(keyword, have[0] if have else None, one)


def limits_met_by(value: object) -> Json:
    """The tightest bounds that hold for one value."""
    if isinstance(value, str):
        return {"minLength": len(value), "maxLength": len(value)}
    return {"minimum": value, "maximum": value, "multipleOf": value} if _is_number(value) else {}


def most(form: Form, keyword: str) -> float:
    return min(_numbers(form, keyword), default=math.inf)


def _bound(form: Form, keyword: str, sign: int, kind: str) -> _Bound:
    exclusive = f"exclusive{keyword.title()}"
    bounds = [_Bound(sign * one, True, exclusive, one) for one in _numbers(form, exclusive)]
    bounds += [
        # In draft 4 the exclusive keyword is a flag beside the bound.
        _Bound(sign * part[keyword], part.get(exclusive) is True, keyword, part[keyword])
        for part in form.parts
        if _is_number(part.get(keyword))
    ]
    if kind == "integer":
        bounds = [one._replace(number=_first_integer(one), is_exclusive=False) for one in bounds]
    return max(bounds, default=_Bound(-math.inf, False))


def _first_integer(bound: _Bound) -> int:
    return math.floor(bound.number) + 1 if bound.is_exclusive else math.ceil(bound.number)


def _steps(narrow: Form, wide: Form, kind: str) -> Iterator[Limit]:
    have = _numbers(narrow, "multipleOf")
    steps = [Fraction(str(step)) for step in ([*have, 1] if kind == "integer" else have)]
    for asked in filter(None, _numbers(wide, "multipleOf")):
        if all(step % Fraction(str(asked)) for step in steps):
            yield Limit("multipleOf", have[0] if have else None, asked)


def _sizes(narrow: Form, wide: Form, size: str) -> Iterator[Limit]:
    kept, asked = (max(_numbers(form, f"min{size}"), default=0) for form in (narrow, wide))
    if kept < asked:
        yield Limit(f"min{size}", kept or None, asked)
    kept, asked = (most(form, f"max{size}") for form in (narrow, wide))
    if kept > asked:
        yield Limit(f"max{size}", None if kept == math.inf else kept, asked)


def _numbers(form: Form, keyword: str) -> list[float]:
    return list(filter(_is_number, form.each(keyword)))


def _is_number(value: object) -> bool:
    return type(value) is int or (type(value) is float and math.isfinite(value))
