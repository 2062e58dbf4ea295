"""JSON that we can edit, but that its own client then refuses or ignores."""

from pathlib import Path

from forecalld import paths
from forecalld.clients import jsonc
from forecalld.clients.catalog import Syntax
from forecalld.clients.documents import read_text
from forecalld.clients.locations import Location
from forecalld.errors import ForecallError


def syntax_problems(location: Location) -> list[ForecallError]:
    client = location.client
    refused: dict[Path | None, tuple[Syntax, ...]] = {
        location.hooks: client.hooks_refuse,
        location.servers: client.servers_refuse,
    }
    return [
        ForecallError(
            f"{client.title} does not load {paths.shown(file)}, as it has {syntax} (line {line})",
            "take that out",
        )
        for file, kinds in refused.items()
        if file and kinds
        for syntax, line in _extensions(read_text(file) or "").items()
        if syntax in kinds
    ]


def _extensions(text: str) -> dict[Syntax, int]:
    """The first line of each thing in the text that plain JSON does not allow."""
    found: dict[Syntax, int] = {"a BOM": 1} if text.startswith(jsonc.BOM) else {}
    text = text.removeprefix(jsonc.BOM)
    plain = jsonc.without_comments(text)
    if plain != text:
        found["a comment"] = _first_differing_line(text, plain)
    if (strict := jsonc.strict(plain)) != plain:
        found["a trailing comma"] = _first_differing_line(plain, strict)
    return found


def _first_differing_line(one: str, other: str) -> int:
    pairs = zip(one.split("\n"), other.split("\n"), strict=True)
    return next(number for number, (left, right) in enumerate(pairs, 1) if left != right)
