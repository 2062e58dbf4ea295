"""The file that `kb export` writes and `kb import` reads."""

import json
from typing import Any

from forecalld.checked_json import BadField, Fields
from forecalld.errors import ForecallError
from forecalld.json_values import Json, json_for_terminal
from forecalld.kb import exchange
from forecalld.kb.cleaning import Intake

MAX_IMPORT_BYTES = 256 * 1024 * 1024
MAX_IMPORT_GROUPS = 1_000_000
EXPORT_HINT = "give a file that `forecall kb export` wrote"


def as_text(groups: list[Json]) -> str:
    lines = ",\n".join(json.dumps(group, ensure_ascii=False) for group in groups)
    heading = f'"format": "{exchange.FORMAT}", "version": {exchange.VERSION}'
    return json_for_terminal(f'{{{heading}, "groups": [\n{lines}\n]}}\n')


def read(content: bytes, intake: Intake, now: float) -> list[Json]:
    """Every group is read before any is taken, so that a bad file changes nothing."""
    document = _parsed(content)
    if not isinstance(document, dict) or document.get("format") != exchange.FORMAT:
        raise _refusal("the file is not a KB export")
    # Each version only adds to the one before, so the same code reads them all.
    if document.get("version") not in range(1, exchange.VERSION + 1):
        raise _refusal("the export is of another version", "upgrade Forecall")
    found: list[Json] = []
    try:
        for group in Fields(document, "the file").items("groups", MAX_IMPORT_GROUPS):
            found.append(exchange.arriving_as_json(exchange.read_group(group, intake, now)))
    except BadField as error:
        raise _refusal(f"in group {len(found) + 1} of the file, {error}") from None
    return found


def _parsed(content: bytes) -> Any:
    if len(content) > MAX_IMPORT_BYTES:
        raise _refusal("the file is larger than 256 MiB")
    try:
        return json.loads(content)
    except (ValueError, RecursionError) as error:
        where = f" (line {error.lineno})" if isinstance(error, json.JSONDecodeError) else ""
        raise _refusal(f"the file is not JSON{where}") from None


def _refusal(problem: str, hint: str = EXPORT_HINT) -> ForecallError:
    return ForecallError(f"{problem}; nothing was imported", hint)
