"""Checks a schema against its meta-schema. Loading jsonschema takes longer than a whole lint."""

import json
from collections.abc import Iterator
from functools import lru_cache
from typing import Any, NamedTuple

import jsonschema
from jsonschema.exceptions import best_match

from forecalld.json_values import Json, text_of
from forecalld.lint.reading import Pointer
from forecalld.lint.subschemas import all_schemas, without_subschemas
from forecalld.text import one_line

MAX_MESSAGE_CHARACTERS = 160
_DEFAULT = jsonschema.Draft202012Validator
# By a part of the address, which people write with and without `https` and the closing `#`.
_OLDER_DRAFTS = {
    "/draft-04/": jsonschema.Draft4Validator,
    "/draft-06/": jsonschema.Draft6Validator,
    "/draft-07/": jsonschema.Draft7Validator,
    "/2019-09/": jsonschema.Draft201909Validator,
}


class Fault(NamedTuple):
    # It ends at the keyword.
    pointer: Pointer
    message: str


def faults(root: Json, *, also_as_2020: bool) -> Iterator[Fault]:
    """By the draft that `$schema` names, and else by 2020-12, which is MCP's default.

    Each part is checked apart from those inside it, so that any depth is reached and parts that
    repeat are checked once.
    """
    address = text_of(root, "$schema")
    named = next((draft for name, draft in _OLDER_DRAFTS.items() if name in address), _DEFAULT)
    drafts = dict.fromkeys([named, _DEFAULT] if also_as_2020 else [named])
    for pointer, schema in all_schemas(root):
        own = json.dumps(_bare(schema))
        found = {key: why for draft in drafts for key, why in _own_faults(draft, own).items()}
        yield from (Fault((*pointer, key), why) for key, why in found.items())


def _bare(schema: Json) -> Json:
    """Without its texts and its subschemas' names, in which most parts differ and none is wrong."""
    own = without_subschemas(schema)[0]
    for key in ("title", "description"):
        if isinstance(own.get(key), str):
            del own[key]
    if isinstance(members := own.get("properties"), dict):
        own["properties"] = {name: member for name, member in members.items() if member != {}}
    return own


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
