"""The release knew a call by its shape and a digest of each argument. Now it is outlined."""

from collections.abc import Mapping
from dataclasses import replace
from typing import NamedTuple

from forecalld.failure import differences
from forecalld.failure.gist import gist_of_text
from forecalld.failure.observation import Observation
from forecalld.failure.outline import Argument, Outline, Value
from forecalld.failure.steps import Step, Types, types_in


class Arguments(NamedTuple):
    types: Types
    digests: Mapping[str, str]


def arguments_of(observation: Observation) -> Arguments:
    return Arguments(types_in(observation.args_shape), observation.args_digests)


def difference(before: Arguments, after: Arguments) -> list[Step]:
    found = differences.difference(_outline(before, "before"), _outline(after, "after"))
    changed = [
        Step("changed", name)
        for name, digest in after.digests.items()
        if before.digests.get(name, digest) != digest
        and not any(f"{step.name}.".startswith(f"{name}.") for step in found.steps)
    ]
    return [*found.steps, *changed]


def outlined(call: Observation) -> Observation:
    """A call that a program made by hand, with what the sensor would add to it today."""
    if call.agent or call.gist:
        return call
    gist = gist_of_text(call.text or call.error_line) if call.failed else ""
    outline = _outline(arguments_of(call), "")
    return replace(call, outline=outline, gist=gist, wording=gist, agent=call.conversation)


def _outline(given: Arguments, side: str) -> Outline:
    """With a `side`, no value is the same as one of the other side, so nothing was renamed."""
    return Outline(
        {
            path: Argument(type_name, (Value(side + given.digests.get(path, path)),))
            for path, type_name in given.types.items()
        }
    )
