"""Whether a value fits a server's JSON Schema. No reference is ever fetched."""

import re
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from itertools import islice
from typing import Any

from jsonschema import Draft202012Validator, ValidationError, validators
from jsonschema.exceptions import best_match
from referencing import Registry

from forecalld.connect.reply import Reply
from forecalld.json_values import Json
from forecalld.text import one_line
from redaction.backtracking import guarded

COMPARED_ERRORS = 100
SHORT_TEXT = 20
# The library's words for these name only keys. For the others it quotes the value.
_ABOUT_KEYS = ("required", "additionalProperties", "unevaluatedProperties", "dependentRequired")
_JSON_TYPES = {
    dict: "an object",
    list: "an array",
    str: "a string",
    bool: "a boolean",
    type(None): "null",
}


def misfit(value: object, root: Json, part: object = None) -> str:
    """How the value breaks the schema, or `part` of it. "" if it fits, or if nobody can tell."""
    try:
        draft = validators.validator_for(root, Draft202012Validator)
        validator = _lenient(draft)(root, registry=Registry())
        if part is not None:
            validator = validator.evolve(schema=part)
        errors = validator.iter_errors(value)
        error = best_match(islice(errors, COMPARED_ERRORS))
    except Exception:  # noqa: BLE001
        # A malformed schema makes the library raise anything. That is for lint to report.
        return ""
    return "" if error is None else _described(error)


def output_misfit(tool: Json, reply: Reply) -> str:
    """How a successful result breaks the tool's `outputSchema`, or ""."""
    schema = tool.get("outputSchema")
    if not isinstance(schema, dict) or reply.kind != "result":
        return ""
    if "structuredContent" not in reply.raw and reply.structured is None:
        return "it has no structuredContent"
    return misfit(reply.structured, schema)


@cache
def _lenient(validator: Any) -> Any:
    return validators.extend(validator, {"pattern": _pattern})  # type: ignore[no-untyped-call]


def _pattern(validator: Any, pattern: str, value: object, schema: Json) -> Iterator[Exception]:
    """Patterns are JavaScript's. One that Python cannot read must not hide the other faults."""
    if not isinstance(value, str):
        return
    with suppress(re.error, ValueError):
        if len(value) > SHORT_TEXT:
            # Raises for a pattern that could backtrack for very long.
            guarded(f"x(?:{pattern})")
        if not re.search(pattern, value):
            yield ValidationError("does not match")


def _described(error: ValidationError) -> str:
    """Without the value, which may be private."""
    place = f"`{one_line(error.json_path.removeprefix('$').lstrip('.'), 80)}`"
    subject = place if error.absolute_path else "it"
    if error.validator in _ABOUT_KEYS:
        where = f"in {place}, " if error.absolute_path else ""
        return one_line(where + error.message, 200)
    if error.validator == "type":
        found = _JSON_TYPES.get(type(error.instance), "a number")
        wanted = error.validator_value
        names = " or ".join(map(str, wanted)) if isinstance(wanted, list) else wanted
        return one_line(f"{subject} is {found}, and should be of type {names}", 200)
    return f"{subject} breaks `{error.validator}`: {one_line(str(error.validator_value), 80)}"
