"""The steps of a learned fix, and how they are put into words. A step never holds a value."""

import json
import re
from collections.abc import Iterable, Mapping
from functools import lru_cache
from types import MappingProxyType
from typing import NamedTuple

from forecalld.failure import forms, naming
from forecalld.failure.outline import JSON_STRING, name_of
from forecalld.failure.safeguards import is_safeguard, reads_as_sentence
from forecalld.json_values import Json
from forecalld.text import one_line

MAX_ARGUMENTS = 200
MAX_STEPS = 6
MAX_SHOWN_NAME = 80
MAX_SHOWN_VALUE = 60
# `changed` is no longer learned, and never told, but older records have it.
KINDS = (
    *("called", "added", "dropped", "retyped", "changed", "waited"),
    *("renamed", "reformatted", "replaced", "looked_up", "used_instead"),
)
TOOL_KINDS = ("called", "used_instead")
TYPES = ("string", "number", "boolean", "null", "array", "object")
_PLAIN_NAME = re.compile(rf"[\w.$@/:\[\]-]{{1,{MAX_SHOWN_NAME}}}")
_LITERAL = re.compile(r"true|false|null|-?[0-9]+(?:\.[0-9]+)?(?:e[+-]?[0-9]+)?")

# Each argument's type, by its path: `filter.since`.
Types = Mapping[str, str]
NO_TYPES: Types = MappingProxyType({})
# The text of each digest, as far as the user has chosen to keep values.
Spellings = Mapping[str, str]
NO_SPELLINGS: Spellings = MappingProxyType({})


class Step(NamedTuple):
    kind: str
    # An argument's path, or for `TOOL_KINDS` a tool.
    name: str = ""
    type: str = ""
    # renamed: the new path. reformatted: the form. looked_up: the tool. dropped: whether it was
    # empty. retyped: whether it was a JSON string. replaced: the digest of the new value.
    other: str = ""
    # replaced: the digest of the old value.
    old: str = ""

    @property
    def paths(self) -> tuple[str, ...]:
        """The arguments that it is about."""
        if self.kind in (*TOOL_KINDS, "waited"):
            return ()
        return (self.name, self.other) if self.kind == "renamed" else (self.name,)

    @property
    def tool(self) -> str:
        """The other tool that it asks for, if any."""
        if self.kind == "looked_up":
            return self.other
        return self.name if self.kind in TOOL_KINDS else ""

    @property
    def touches_safeguard(self) -> bool:
        return any(map(is_safeguard, self.paths))


Steps = tuple[Step, ...]
WAITED: Steps = (Step("waited"),)


def types_in(shape: Json) -> Types:
    """Outer arguments first, so that the limit only ever costs the deepest."""
    types: dict[str, str] = {}
    levels = [("", shape)]
    for prefix, members in levels:
        for name, described in members.items():
            if len(types) == MAX_ARGUMENTS:
                return types
            types[prefix + name] = described["type"]
            if described.get("properties"):
                levels.append((f"{prefix}{name}.", described["properties"]))
    return types


def ordered(steps: Iterable[Step]) -> Steps:
    return tuple(sorted(set(steps), key=lambda step: (KINDS.index(step.kind), step)))


def is_named_in(step: Step, text: str) -> bool:
    names = [name_of(path) for path in step.paths] or [step.name]
    return any(naming.is_named_in(name, text) for name in names)


def could_help(steps: Steps, types: Types) -> bool:
    """False when a call with these arguments has already taken every step."""
    return not steps or not all(_is_taken(step, types) for step in steps)


def _is_taken(step: Step, types: Types) -> bool:
    # A shape stops at an array, and so cannot tell what its items hold.
    if "[" in step.name and not any("[" in path for path in types):
        return step.name.partition("[")[0] not in types
    if step.kind in ("added", "retyped"):
        return types.get(step.name) == step.type
    return bool(step.paths) and step.name not in types


def describe(steps: Steps, wait_seconds: float = 0, spellings: Spellings = NO_SPELLINGS) -> str:
    """Such as: adding `since` (string) and dropping `from`."""
    *firsts, last = (_phrase(step, wait_seconds, spellings) for step in steps)
    return f"{', '.join(firsts)} and {last}" if firsts else last


def _phrase(step: Step, wait_seconds: float, spellings: Spellings) -> str:
    name, other = shown_name(step.name), shown_name(step.other)
    if step.kind == "replaced":
        if step.old not in spellings or step.other not in spellings:
            return f"replacing one value of {name} with another"
        old, new = quoted(spellings[step.old], 60), quoted(spellings[step.other], 60)
        return f"replacing {old} with {new} in {name}"
    if step.kind == "retyped" and step.other == JSON_STRING:
        return f"passing {name} as {with_article(step.type)}, not a JSON string"
    return {
        "called": f"calling {name} first",
        "added": f"adding {name} ({step.type})",
        "dropped": f"dropping {name} when it is empty" if step.other else f"dropping {name}",
        "retyped": f"passing {name} as {step.type}",
        "changed": f"changing the value of {name}",
        "waited": f"retrying the same call after a {_wait(wait_seconds)}",
        "renamed": f"renaming {name} to {other}",
        "reformatted": f"giving {name} {_in_form(step.other)}",
        "looked_up": f"taking {name} from the result of {other}",
        "used_instead": f"using {name} instead",
    }[step.kind]


def _in_form(form: str) -> str:
    if form in (forms.UPPER_CASE, forms.LOWER_CASE):
        return f"in {form}"
    return form if form == forms.SMALLER else f"as {form}"


def with_article(type_name: str) -> str:
    if type_name == "null":
        return type_name
    return f"an {type_name}" if type_name[:1] in "aeiou" else f"a {type_name}"


def _wait(seconds: float) -> str:
    if seconds < 1:
        return "short wait"
    return f"wait of about {seconds:.0f} s" if seconds < 120 else f"wait of {seconds / 60:.0f} min"


def is_plain_name(name: str) -> bool:
    return bool(_PLAIN_NAME.fullmatch(name)) and not reads_as_sentence(name)


@lru_cache(maxsize=1024)
def shown_name(name: str) -> str:
    """Servers choose these names, so one that could be a sentence is quoted as data."""
    return f"`{name}`" if is_plain_name(name) else quoted(name, MAX_SHOWN_NAME)


def shown_value(spelling: str, type_name: str) -> str:
    """As a call's JSON has it. 500 and "500" are spelled alike, so only the type can tell."""
    if type_name in ("number", "boolean", "null") and could_be_literal(spelling):
        return spelling
    return quoted(spelling, MAX_SHOWN_VALUE)


def could_be_literal(spelling: str) -> bool:
    """Whether it reads as a number, `true`, `false` or `null`."""
    return bool(_LITERAL.fullmatch(spelling))


def quoted(text: str, limit: int) -> str:
    """A JSON string on one line, of at most `limit` characters, that closes no tag around it."""
    room = limit - 2
    while True:
        line = json.dumps(one_line(text, room), ensure_ascii=False).replace("</", "<\\/")
        if len(line) <= limit:
            return line
        room -= (len(line) - limit + 1) // 2
