"""Checks a schema against its meta-schema. Loading jsonschema takes longer than a whole lint."""

import json
from collections.abc import Iterator
from functools import lru_cache
from typing import Any, NamedTuple

from jsonschema import Draft202012Validator
from jsonschema.exceptions import best_match
from jsonschema.validators import validator_for

from forecalld.json_values import Json, text_of
from forecalld.lint.reading import Pointer
from forecalld.lint.subschemas import all_schemas, without_subschemas
from forecalld.text import one_line

MAX_MESSAGE_CHARACTERS = 160


class Fault(NamedTuple):
    # It ends at the keyword.
    pointer: Pointer
    message: str


def faults(root: Json, *, also_as_2020: bool) -> Iterator[Fault]:
    """By the draft that `$schema` names, and else by 2020-12, which is MCP's default.

    Each part is checked apart from those inside it, so that any depth is reached and parts that
    repeat are checked once.
    """
    named = validator_for({"$schema": text_of(root, "$schema")}, default=Draft202012Validator)
    drafts = dict.fromkeys([named, Draft202012Validator] if also_as_2020 else [named])
    for pointer, schema in all_schemas(root):
        own = json.dumps(_without_prose(without_subschemas(schema)[0]))
        found = {key: why for draft in drafts for key, why in _own_faults(draft, own).items()}
        yield from (Fault((*pointer, key), why) for key, why in found.items())


def _without_prose(schema: Json) -> Json:
    prose = (key for key in ("title", "description") if isinstance(schema.get(key), str))
    return schema | dict.fromkeys(prose, "")


@lru_cache(maxsize=4096)
def _own_faults(draft: Any, schema: str) -> dict[str, str]:
    found: dict[str, str] = {}
    try:
        for error in draft(draft.META_SCHEMA).iter_errors(json.loads(schema)):
            keyword = str(error.path[0]) if error.path else "$schema"
            found.setdefault(keyword, one_line(best_match([error]).message, MAX_MESSAGE_CHARACTERS))
    except RecursionError:
        found.setdefault("$schema", "a value in it is nested too deeply to check")
    return found
