"""A record: a workaround, its evidence, and how far that evidence is to be trusted."""

from collections.abc import Iterable
from typing import NamedTuple

from forecalld.failure.workaround import Workaround, steps_as_json
from forecalld.json_values import Json

HALF_LIFE_SECONDS = 90 * 86_400
MISS_FACTOR = 0.7
FADED_BELOW = 0.15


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
        """A try from before the latest, as an import brings, changes only the totals."""
        is_latest = at >= self.tried_at
        tried = self._replace(tried_at=max(self.tried_at, at))
        if held:
            misses = 0 if is_latest else self.misses
            return tried._replace(held=self.held + 1, misses=misses, held_at=max(self.held_at, at))
        return tried._replace(failed=self.failed + 1, misses=self.misses + int(is_latest))


class Record(NamedTuple):
    id: str
    group_id: str
    workaround: Workaround
    evidence: Evidence
    author: str
    created_at: float
    disputed: bool
    dispute_reason: str
    # The name of the author's key in a team. Empty for what was made on this machine.
    author_name: str = ""
    # On a team's server: the `Words` that an admin approved with it, and the version of it that
    # an admin rejected. It has both when a change to an approved record was rejected.
    approved: str = ""
    rejected: str = ""

    @property
    def kind(self) -> str:
        kinds = {"learned": "learned fix", "reported": "agent's report", "added": "person's note"}
        return kinds[self.workaround.source]

    @property
    def state(self) -> str:
        if self.disputed:
            return "disputed"
        return (self.workaround.source, "reproduced", "verified")[
            min(self.evidence.confirmations, 2)
        ]

    def state_in_team(self, review: bool) -> str:
        """As `state`, unless it was rejected or still waits for approval."""
        if self.approved or self.disputed:
            return self.state
        if self.rejected:
            return "rejected"
        return "pending" if review else self.state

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
