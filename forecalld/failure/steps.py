"""How one call differed from another, in names and types and never in values."""

import json
import re
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from forecalld.failure import naming
from forecalld.json_values import Json
from forecalld.text import one_line

MAX_ARGUMENTS = 200
MAX_STEPS = 6
MAX_SHOWN_NAME = 48
KINDS = ("called", "added", "dropped", "retyped", "changed", "waited")
TYPES = ("string", "number", "boolean", "null", "array", "object")
_PLAIN_NAME = re.compile(rf"[\w.$@/:\[\]-]{{1,{MAX_SHOWN_NAME}}}")

# Each argument's type, by its path: `filter.since`.
Types = Mapping[str, str]


class Step(NamedTuple):
    kind: str
    # An argument's path, or for `called` a tool.
    name: str = ""
    type: str = ""


class Arguments(NamedTuple):
    types: Types
    digests: Mapping[str, str]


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


def difference(before: Arguments, after: Arguments) -> list[Step]:
    steps = [Step("dropped", path) for path in before.types if path not in after.types]
    for path, type_name in after.types.items():
        if before.types.get(path) != type_name:
            steps.append(Step("retyped" if path in before.types else "added", path, type_name))
    steps = _outermost(steps, before.types, after.types)
    for name, value in after.digests.items():
        differs = before.digests.get(name, value) != value
        if differs and not any(f"{step.name}.".startswith(f"{name}.") for step in steps):
            steps.append(Step("changed", name))
    return steps


def _outermost(steps: list[Step], before: Types, after: Types) -> list[Step]:
    """Adding an object adds its members too, which goes without saying."""
    whole = {s.name for s in steps if "object" in (before.get(s.name), after.get(s.name))}
    return [step for step in steps if not any(step.name.startswith(f"{w}.") for w in whole)]


def ordered(steps: Iterable[Step]) -> Steps:
    return tuple(sorted(set(steps), key=lambda step: (KINDS.index(step.kind), step)))


def is_named_in(step: Step, text: str) -> bool:
    name = step.name if step.kind == "called" else step.name.rpartition(".")[2]
    return naming.is_named_in(name, text)


def could_help(steps: Steps, types: Types) -> bool:
    """False when a call with these arguments has already taken every step."""
    return not steps or not all(_is_taken(step, types) for step in steps)


def _is_taken(step: Step, types: Types) -> bool:
    if step.kind in ("added", "retyped"):
        return types.get(step.name) == step.type
    return step.kind in ("dropped", "changed") and step.name not in types


def describe(steps: Steps, wait_seconds: float = 0) -> str:
    """Such as: adding `since` (string) and dropping `from`."""
    *firsts, last = (_phrase(step, wait_seconds) for step in steps)
    return f"{', '.join(firsts)} and {last}" if firsts else last


def _phrase(step: Step, wait_seconds: float) -> str:
    name = shown_name(step.name)
    return {
        "called": f"calling {name} first",
        "added": f"adding {name} ({step.type})",
        "dropped": f"dropping {name}",
        "retyped": f"passing {name} as {step.type}",
        "changed": f"changing the value of {name}",
        "waited": f"retrying the same call after a {_wait(wait_seconds)}",
    }[step.kind]


def _wait(seconds: float) -> str:
    if seconds < 1:
        return "short wait"
    return f"wait of about {seconds:.0f} s" if seconds < 120 else f"wait of {seconds / 60:.0f} min"


def is_plain_name(name: str) -> bool:
    return bool(_PLAIN_NAME.fullmatch(name))


def shown_name(name: str) -> str:
    """Servers choose these names, so one that could be a sentence is quoted as data."""
    return f"`{name}`" if is_plain_name(name) else quoted(name, MAX_SHOWN_NAME)


def quoted(text: str, limit: int) -> str:
    """A JSON string on one line, of at most `limit` characters, that closes no tag around it."""
    room = limit - 2
    while True:
        line = json.dumps(one_line(text, room), ensure_ascii=False).replace("</", "<\\/")
        if len(line) <= limit:
            return line
        room -= (len(line) - limit + 1) // 2
