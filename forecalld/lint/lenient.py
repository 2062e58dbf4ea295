"""Loading a tool list that lint might refuse, for `scan` and `search`, which use what they can."""

import os
from collections.abc import Iterable
from typing import Any

from forecalld.json_values import Json, text_of
from forecalld.lint import decoding
from forecalld.lint.reading import SNAKE_FIELDS, read_bytes

FIELDS = {"description": str, "inputSchema": dict, "outputSchema": dict, "annotations": dict}


def read_document(path: str | os.PathLike[str], max_bytes: int) -> Any:
    """Raises InputError for a file that cannot be read, is too large, or is not JSON."""
    return decoding.parse(decoding.decode(read_bytes(path, max_bytes), max_bytes))


def has_name(tool: object) -> bool:
    return bool(text_of(tool, "name"))


def usable_tools(items: Iterable[Any], *, snake_case: bool = False) -> list[Json]:
    """The tools that have a name, without any field of the wrong type.

    With `snake_case`, `input_schema` is taken for `inputSchema`, which no client would do.
    """
    return [_usable(item, snake_case) for item in items if has_name(item)]


def _usable(item: Json, snake_case: bool) -> Json:
    if snake_case:
        item = item | {
            proper: item.get(snake)
            for snake, proper in SNAKE_FIELDS.items()
            if not item.get(proper)
        }
    fields = {key: item[key] for key, kind in FIELDS.items() if isinstance(item.get(key), kind)}
    return {"name": item["name"], **fields}
