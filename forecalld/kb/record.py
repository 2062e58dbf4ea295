"""A workaround, its evidence, and how far that evidence is to be trusted."""

import json
from collections.abc import Iterable
from functools import lru_cache
from typing import NamedTuple

from forecalld.failure.cause import digest
from forecalld.failure.steps import Step, Steps, describe
from forecalld.json_values import Json

# Seen by the sensor, told by an agent, or written by a person.
SOURCES = ("learned", "reported", "added")
HALF_LIFE_SECONDS = 90 * 86_400
MISS_FACTOR = 0.7
FADED_BELOW = 0.15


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

    def __str__(self) -> str:
        return describe(self.steps, self.wait_seconds) if self.steps else self.text


class Evidence(NamedTuple):
    held: int = 0
    failed: int = 0
    # The failures since it last held.
    misses: int = 0
    # When it last held, or was made; and when it was last tried.
    held_at: float = 0.0
    tried_at: float = 0.0
    # How many conversations or keys, other than its author's, found that it held.
    confirmations: int = 0

    def after(self, held: bool, at: float) -> "Evidence":
        if held:
            return self._replace(held=self.held + 1, misses=0, held_at=at, tried_at=at)
        return self._replace(failed=self.failed + 1, misses=self.misses + 1, tried_at=at)


class Record(NamedTuple):
    id: str
    group_id: str
    workaround: Workaround
    evidence: Evidence
    author: str
    created_at: float
    disputed: bool
    dispute_reason: str

    @property
    def state(self) -> str:
        if self.disputed:
            return "disputed"
        return (self.workaround.source, "reproduced", "verified")[
            min(self.evidence.confirmations, 2)
        ]

    def strength(self, now: float) -> float:
        """The share of tries that held, cautious while they are few, less for age and misses."""
        evidence = self.evidence
        share = (evidence.held + 0.5) / (evidence.held + evidence.failed + 2)
        written = self.workaround.source == "added"
        age = 0.0 if written else max(0.0, now - (evidence.held_at or self.created_at))
        return float(share * 0.5 ** (age / HALF_LIFE_SECONDS) * MISS_FACTOR**evidence.misses)

    def faded(self, now: float) -> bool:
        return self.strength(now) < FADED_BELOW or self.evidence.failed > 2 * self.evidence.held

    def worth_telling(self, now: float) -> bool:
        return not self.disputed and not self.faded(now)


def combined(parts: Iterable[Evidence]) -> Evidence:
    parts = list(parts)
    held_at = max((part.held_at for part in parts), default=0.0)
    return Evidence(
        held=sum(part.held for part in parts),
        failed=sum(part.failed for part in parts),
        misses=sum(part.misses for part in parts if part.tried_at >= held_at),
        held_at=held_at,
        tried_at=max((part.tried_at for part in parts), default=0.0),
        confirmations=sum(part.confirmations for part in parts),
    )


def ranked(records: Iterable[Record], now: float) -> list[Record]:
    """The strongest first; of two alike, the one that asks for less."""
    return sorted(
        records,
        key=lambda r: (r.disputed, -round(r.strength(now), 4), len(r.workaround.steps), r.id),
    )


def tally(evidence: Evidence) -> str:
    """Such as: 3 of 3 times."""
    return f"{evidence.held} of {evidence.held + evidence.failed} times"


def summary(record: Record, now: float) -> Json:
    workaround, evidence = record.workaround, record.evidence
    return {
        "id": record.id,
        "text": str(workaround),
        "steps": steps_as_json(workaround.steps),
        "notes": workaround.notes,
        "source": workaround.source,
        "state": record.state,
        "held": evidence.held,
        "failed": evidence.failed,
        "confirmations": evidence.confirmations,
        "faded": record.faded(now),
    }


def steps_as_json(steps: Steps) -> list[Json]:
    return [{key: value for key, value in step._asdict().items() if value} for step in steps]


def encode_steps(steps: Steps) -> str:
    return json.dumps(steps, separators=(",", ":"))


@lru_cache(maxsize=1024)
def decode_steps(text: str) -> Steps:
    return tuple(Step(*step) for step in json.loads(text))
