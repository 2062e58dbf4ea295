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
from forecalld.json_values import Json, table
from forecalld.lint.lenient import FIELDS, has_name
from redaction.names import words_of, wordset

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
# A name that starts with one of these says what the tool does, and not where it belongs.
_VERBS = wordset(
    "add analyze apply browse build calculate call cancel check clear close compare compute "
    "convert copy count create delete describe disable download edit enable execute export "
    "extract fetch find generate get import insert inspect list load lookup make manage modify "
    "move open parse patch post put query read remove rename render reset resolve retrieve run "
    "save search select send set show start stop submit toggle update upload validate verify view "
    "write"
)
_PROMISES_PROSE = re.compile(
    r"(?i)\b(?:(?:returns?|provides?) (?:an? )?(?:detailed|comprehensive|full|complete"
    r"|lengthy|long)(?! (?:errors?|paths?|urls?|ids?|names?|lists?|json|objects?|records?)\b)"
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
        *_overlaps(listing.tools),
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
    if _PROMISES_PROSE.search(description) and not _has_typed_output(tool):
        yield _finding("prose-output-hint", "It promises prose; return typed fields.", name)
    if "outputSchema" not in tool:
        yield _finding("no-output-schema", "Declare an outputSchema.", name)


def _has_typed_output(tool: Json) -> bool:
    """An SDK gives a tool that returns text a schema too, with one string in it."""
    fields = table(tool, "outputSchema", "properties")
    return len(fields) > 1 or any(table(field).get("type") != "string" for field in fields.values())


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
        if len(names) >= 3 and count > len(names) / 2 and usual not in _VERBS:
            message = f"Most tools start with `{usual}`, and this one does not."
            odd = (name for name, prefix in zip(names, prefixes, strict=True) if prefix != usual)
            yield from (_finding("prefix-consistency", message, name) for name in odd)


def _overlaps(tools: list[Json]) -> Iterator[Finding]:
    words = [words_of(tool["name"]) or [tool["name"]] for tool in tools]
    for later, tool in enumerate(tools):
        alike = (tools[earlier] for earlier in range(later) if _alike(words[earlier], words[later]))
        unexplained = (other for other in alike if not _are_told_apart(tool, other))
        for other in islice(unexplained, OVERLAPS_PER_TOOL):
            message = f"The name is close to `{other['name']}`; say when to use which."
            yield _finding("overlapping-tool-names", message, tool["name"])


def _are_told_apart(one: Json, other: Json) -> bool:
    """Whether either description speaks of the other tool."""
    return one["name"] != other["name"] and any(
        not named["name"].isalpha()
        and named["name"] in naming.get("description", "").replace(naming["name"], "")
        for named, naming in ((one, other), (other, one))
    )


def _alike(one: list[str], other: list[str]) -> bool:
    """`get_note` is not like `set_note`, nor `lock` like `unlock`, nor `read` like `thread`."""
    if len(one) == len(other):
        differing = [
            sorted(pair, key=len) for pair in zip(one, other, strict=True) if pair[0] != pair[1]
        ]
        if len(differing) == 1 and _are_other_actions(*differing[0]):
            return False
    spaced, other_spaced = (f" {' '.join(words)} ".replace("s ", " ") for words in (one, other))
    if spaced in other_spaced or other_spaced in spaced:
        return True
    bare, other_bare = "".join(one), "".join(other)
    return min(len(bare), len(other_bare)) >= 5 and _within_edits(bare, other_bare, 2)


def _are_other_actions(shorter: str, longer: str) -> bool:
    return {shorter, longer} <= _VERBS or longer in (f"un{shorter}", f"de{shorter}")


def _within_edits(one: str, other: str, edits: int) -> bool:
    if not edits or abs(len(one) - len(other)) > edits:
        return one == other
    same = next((i for i, (a, b) in enumerate(zip(one, other, strict=False)) if a != b), None)
    if same is None:
        return True
    rests = ((same + 1, same + 1), (same + 1, same), (same, same + 1))
    return any(_within_edits(one[a:], other[b:], edits - 1) for a, b in rests)
