"""mcp-fit's ten rules, which need only the tool list."""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import islice

from forecalld.fit.axes import (
    ERRORS,
    LEANNESS,
    NAMESPACING,
    SELECTION,
    STRICTNESS,
    Finding,
    Severity,
)
from forecalld.fit.listing import Listing, parameters
from forecalld.json_values import Json
from forecalld.lint.lenient import FIELDS, has_name

OVERLAPS_PER_TOOL = 10
_RULES: dict[str, tuple[str, Severity]] = {
    "no-missing-tool-description": (NAMESPACING, "error"),
    "vague-tool-name": (NAMESPACING, "warning"),
    "prefix-consistency": (NAMESPACING, "warning"),
    "overlapping-tool-names": (SELECTION, "warning"),
    "no-required-param-description": (STRICTNESS, "error"),
    "no-param-type": (STRICTNESS, "warning"),
    "optional-required-confusion": (STRICTNESS, "warning"),
    "prose-output-hint": (LEANNESS, "warning"),
    "no-output-schema": (LEANNESS, "info"),
    "no-error-docs": (ERRORS, "info"),
    "malformed-tool": (NAMESPACING, "error"),
}
_VAGUE_NAME = re.compile(
    "(?i).{0,2}|call|delete|do|exec|execute|fetch|get|go|list|post|put|read|run|send|set|write"
)
_PREFIX = re.compile(r"[a-z0-9]++(?=[_A-Z-])")
_PROMISES_PROSE = re.compile(
    r"(?i)\b(?:(?:returns?|provides?) (?:an? )?(?:detailed|comprehensive|full|complete"
    r"|lengthy|long)"
    r"|returns? (?:an? )?(?:description|explanation|summary|overview|narrative)"
    r"|outputs? (?:an? )?(?:human.readable|prose|natural.language)"
    r"|returns? a string (?:that|containing|with|describing))\b"
)
_TELLS_OF_ERRORS = re.compile(
    r"(?i)\b(?:errors?|fail(?:s|ed|ure)?|exceptions?|throws?|invalid|not found|does not exist"
    r"|returns? null|undefined)\b"
)


def check(listing: Listing) -> list[Finding]:
    names = [tool["name"] for tool in listing.tools]
    return [
        *_malformed(listing.document["tools"]),
        *(found for tool in listing.tools for found in (*_wording(tool), *_arguments(tool))),
        *_odd_prefixes(names),
        *_overlaps(names),
    ]


def _finding(rule: str, message: str, tool: str = "", param: str = "") -> Finding:
    return Finding(rule, *_RULES[rule], message, tool, param)


def _malformed(tools: list[Json]) -> Iterator[Finding]:
    for index, tool in enumerate(tools):
        if not has_name(tool):
            yield _finding("malformed-tool", f"Give tools[{index}] a name; clients refuse it.")
            continue
        for key, kind in FIELDS.items():
            if not isinstance(tool.get(key), kind | None):
                message = f"Make `{key}` {'a string' if kind is str else 'an object'}."
                yield _finding("malformed-tool", message, tool["name"])


def _wording(tool: Json) -> Iterator[Finding]:
    name, description = tool["name"], tool.get("description", "").strip()
    if not description:
        yield _finding("no-missing-tool-description", "Say what the tool does.", name)
    elif not _TELLS_OF_ERRORS.search(description):
        yield _finding("no-error-docs", "Say when the tool fails, and what to do then.", name)
    if _VAGUE_NAME.fullmatch(name):
        yield _finding("vague-tool-name", "Put what it acts on in the name.", name)
    if _PROMISES_PROSE.search(description):
        yield _finding("prose-output-hint", "It promises prose; return typed fields.", name)
    if "outputSchema" not in tool:
        yield _finding("no-output-schema", "Declare an outputSchema.", name)


def _arguments(tool: Json) -> Iterator[Finding]:
    for parameter in parameters(tool):
        where = tool["name"], parameter.name
        if parameter.required and parameter.schema is None:
            message = "Declare and describe this required argument."
            yield _finding("no-required-param-description", message, *where)
        elif parameter.required and not parameter.shape.described:
            message = "Describe this required argument: its form, and where it comes from."
            yield _finding("no-required-param-description", message, *where)
        if parameter.schema is not None and parameter.shape.types is None:
            yield _finding("no-param-type", "Give this argument a type.", *where)
        if parameter.required and "optional" in parameter.name.lower():
            message = "It is named optional, but is required."
            yield _finding("optional-required-confusion", message, *where)


def _odd_prefixes(names: list[str]) -> Iterator[Finding]:
    prefixes = [found[0] if (found := _PREFIX.match(name)) else "" for name in names]
    for usual, count in Counter(filter(None, prefixes)).most_common(1):
        if len(names) >= 3 and count > len(names) / 2:
            message = f"Most tools start with `{usual}`, and this one does not."
            odd = (name for name, prefix in zip(names, prefixes, strict=True) if prefix != usual)
            yield from (_finding("prefix-consistency", message, name) for name in odd)


def _overlaps(names: list[str]) -> Iterator[Finding]:
    bare = [re.sub(r"[_\s-]", "", name).lower() for name in names]
    for later, name in enumerate(names):
        alike = (names[earlier] for earlier in range(later) if _alike(bare[earlier], bare[later]))
        for other in islice(alike, OVERLAPS_PER_TOOL):
            message = f"The name is close to `{other}`; say when to use which."
            yield _finding("overlapping-tool-names", message, name)


def _alike(one: str, other: str) -> bool:
    if one in other or other in one:
        return True
    return min(len(one), len(other)) >= 5 and _within_edits(one, other, 2)


def _within_edits(one: str, other: str, edits: int) -> bool:
    if not edits or abs(len(one) - len(other)) > edits:
        return one == other
    same = next((i for i, (a, b) in enumerate(zip(one, other, strict=False)) if a != b), None)
    if same is None:
        return True
    rests = ((same + 1, same + 1), (same + 1, same), (same, same + 1))
    return any(_within_edits(one[a:], other[b:], edits - 1) for a, b in rests)
