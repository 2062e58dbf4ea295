"""What to do about a failure."""

import json
from functools import lru_cache
from typing import NamedTuple

from forecalld.failure.cause import Cause, digest
from forecalld.failure.steps import Step, Steps, describe
from forecalld.json_values import Json

# Seen by the sensor, told by an agent, or written by a person.
SOURCES = ("learned", "reported", "added")


class Workaround(NamedTuple):
    """A learned one has steps; any other has text."""

    source: str
    steps: Steps = ()
    text: str = ""
    notes: str = ""
    wait_seconds: float = 0.0

    @property
    def signature(self) -> str:
        """Alike for two workarounds that say the same."""
        return digest(encode_steps(self.steps), " ".join(self.text.casefold().split()))

    @property
    def other_tools(self) -> list[str]:
        """The tools that it names besides the one that failed."""
        return [step.tool for step in self.steps if step.tool]

    @property
    def holds_values(self) -> bool:
        """Its digests stand for values, and never leave this machine."""
        return any(step.kind == "replaced" for step in self.steps)

    def __str__(self) -> str:
        return describe(self.steps, self.wait_seconds) if self.steps else self.text


class SharedRecord(NamedTuple):
    """A workaround with its failure, on its way to a team."""

    cause: Cause
    workaround: Workaround
    # For a failure that claimed success: the line that gave it away.
    error_line: str = ""


def steps_as_json(steps: Steps) -> list[Json]:
    return [{key: value for key, value in step._asdict().items() if value} for step in steps]


def encode_steps(steps: Steps) -> str:
    # A record's id is made from this, so a step with no later field is written without them.
    rows = [step if step.other else step[:3] for step in steps]
    return json.dumps(rows, separators=(",", ":"))


@lru_cache(maxsize=1024)
def decode_steps(text: str) -> Steps:
    return tuple(Step(*step) for step in json.loads(text))
