"""Arguments made from a schema: ones that fit it, and ones with exactly one mistake."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from forecalld.fit.listing import Parameter, parameters
from forecalld.fit.pattern_sample import matching
from forecalld.json_values import Json, items_of
from forecalld.lint.arguments import branches_of, properties_of, required_of
from forecalld.lint.shapes import resolve
from redaction.names import words_of

MAX_LENGTH = 10_000
MAX_LEVELS = 4
MAX_MEMBERS = 10
# The `.invalid` domain never resolves, and the IP addresses are those kept for documentation,
# so a tool that fetches these reaches nobody.
_FORMATS = {
    "uri": "https://example.invalid/",
    "url": "https://example.invalid/",
    "hostname": "example.invalid",
    "email": "someone@example.invalid",
    "date": "2024-01-02",
    "date-time": "2024-01-02T03:04:05Z",
    "time": "03:04:05Z",
    "duration": "PT1S",
    "ipv4": "192.0.2.1",
    "ipv6": "2001:db8::1",
    "uuid": "00000000-0000-4000-8000-000000000000",
}
# No lenient validator turns these into another type.
_WRONG_VALUES: dict[str, object] = {"string": "wrong", "array": [12345], "boolean": True}


@dataclass(frozen=True)
class Mistake:
    argument: str
    # Completes "When ...".
    occasion: str
    arguments: Json


def fitting_arguments(tool: Json, known: Mapping[str, object] | None) -> Json:
    """The required arguments, from `known` by name or else made up, so naming nothing real."""
    root = tool.get("inputSchema", {})
    made = {p.name: sample(p.schema, root, p.name) for p in parameters(tool) if p.required}
    return {name: (known or {}).get(name, value) for name, value in made.items()}


def mistakes(tool: Json, fitting: Json) -> Iterator[Mistake]:
    """At most one of each kind: missing, mistyped and out of range."""
    root = tool.get("inputSchema", {})
    ordered = sorted(parameters(tool), key=lambda parameter: not parameter.required)
    # A server is right to fill in a default, even of an argument that it calls required.
    if ordered and ordered[0].required and "default" not in flattened(ordered[0].schema, root):
        name = ordered[0].name
        rest = {key: value for key, value in fitting.items() if key != name}
        yield Mistake(name, "the argument is missing", rest)
    wrong = {
        "has the wrong type": ((p.name, _mistyped(p)) for p in ordered),
        "is out of range": ((p.name, _out_of_range(flattened(p.schema, root))) for p in ordered),
    }
    for fault, candidates in wrong.items():
        for name, value in candidates:
            if value is not None:
                yield Mistake(name, f"the argument {fault}", fitting | {name: value})
                break


def flattened(schema: object, root: Json) -> Json:
    """The schema with its reference, or its first branch that is not null, merged in."""
    flat = dict(schema) if isinstance(schema, dict) else {}
    for _ in range(MAX_LEVELS):
        reference = flat.pop("$ref", None)
        inner = [resolve(root, reference)] if isinstance(reference, str) else []
        inner += [branch for _, _, branch in branches_of(flat)]
        usable = [each for each in inner if isinstance(each, dict) and each.get("type") != "null"]
        if not usable:
            break
        own = {key: value for key, value in flat.items() if not key.endswith("Of")}
        flat = usable[0] | own | ({"union": True} if len(usable) > 1 else {})
    return flat


def type_of(flat: Json) -> str:
    declared = flat.get("type", "object" if "properties" in flat else "string")
    names = declared if isinstance(declared, list) else [declared]
    return next((name for name in names if isinstance(name, str) and name != "null"), "string")


def _bound(flat: Json, key: str) -> float | None:
    value: Any = flat.get(key)
    # NaN fails the comparison too.
    is_number = isinstance(value, int | float) and not isinstance(value, bool)
    return value if is_number and abs(value) < 2**53 else None


def sample(schema: object, root: Json, name: str, level: int = 0) -> object:
    flat = flattened(schema, root)
    lists = [[flat.get("const")], flat.get("enum")]
    given = [v for values in lists if isinstance(values, list) for v in values if v is not None]
    kind = type_of(flat)
    if given:
        return given[0]
    if kind in ("integer", "number"):
        return _number(flat)
    if kind == "array":
        return _members(flat, root, name, level + 1) if level < MAX_LEVELS else []
    if kind == "object":
        wanted = sorted(required_of(flat))[:MAX_MEMBERS] if level < MAX_LEVELS else []
        return {key: sample(properties_of(flat).get(key), root, key, level + 1) for key in wanted}
    return False if kind == "boolean" else _text(flat, name)


def _members(flat: Json, root: Json, name: str, level: int) -> list[object]:
    if fixed := items_of(flat, "prefixItems") or items_of(flat, "items"):
        return [sample(schema, root, name, level) for schema in fixed[:MAX_MEMBERS]]
    count = min(max(1, int(_bound(flat, "minItems") or 0)), MAX_MEMBERS)
    first = sample(flat.get("items"), root, name, level)
    if not flat.get("uniqueItems"):
        return [first] * count
    if choices := items_of(flattened(flat.get("items"), root), "enum"):
        return choices[:count]
    if isinstance(first, str):
        return [first + "x" * extra for extra in range(count)]
    return [first + extra for extra in range(count)] if isinstance(first, int) else [first]


def _number(flat: Json) -> float:
    low, high = _bound(flat, "minimum"), _bound(flat, "maximum")
    above, below = _bound(flat, "exclusiveMinimum"), _bound(flat, "exclusiveMaximum")
    lows = [low, None if above is None else math.floor(above) + 1]
    highs = [high, None if below is None else math.ceil(below) - 1]
    lowest = max((each for each in lows if each is not None), default=-math.inf)
    highest = min((each for each in highs if each is not None), default=math.inf)
    number = min(max(1, lowest), highest)
    if (step := _bound(flat, "multipleOf") or 0) >= 1:
        rounded_up = math.ceil(number / step) * step
        return rounded_up if rounded_up <= highest else rounded_up - step
    floor = low if above is None else above
    ceiling = high if below is None else below
    if floor is not None and ceiling is not None and (number < floor or number == above):
        # No whole number lies between such bounds as 0 and 1.
        return (floor + ceiling) / 2
    return number


def _text(flat: Json, name: str) -> str:
    last_word = (words_of(name) or [""])[-1]
    by_name = _FORMATS.get(last_word, "test")
    text = _FORMATS.get(str(flat.get("format")), by_name)
    shortest = min(int(_bound(flat, "minLength") or 0), MAX_LENGTH)
    # A pattern may spell out a real address, which must not be fetched.
    if isinstance(pattern := flat.get("pattern"), str) and "format" not in flat:
        patterned = matching(pattern, shortest)
        if patterned and "://" not in patterned + text:
            return patterned
    return text.ljust(shortest, "x")[: int(_bound(flat, "maxLength") or MAX_LENGTH)]


def _mistyped(parameter: Parameter) -> object:
    types = parameter.shape.types
    for kind, value in _WRONG_VALUES.items():
        if types and kind not in types:
            return value
    return None


def _out_of_range(flat: Json) -> object:
    """None where the schema sets no limit, since then no value is wrong."""
    if flat.get("union"):
        return None
    for key, step in (
        ("maximum", 1),
        ("exclusiveMaximum", 1),
        ("minimum", -1),
        ("exclusiveMinimum", -1),
    ):
        if (bound := _bound(flat, key)) is not None:
            return math.floor(bound) + step
    if isinstance(options := flat.get("enum"), list) and options:
        wrong = "not-an-option" if isinstance(options[0], str) else 987_654_321
        return None if wrong in options else wrong
    if (longest := _bound(flat, "maxLength")) is not None and 0 <= longest < MAX_LENGTH:
        return "x" * int(longest + 1)
    if (_bound(flat, "minItems") or 0) > 0:
        return []
    return "" if (_bound(flat, "minLength") or 0) > 0 else None
