"""A known failure as every command reads it: its group, its count and its workarounds."""

from dataclasses import dataclass

from forecalld.failure.cause import alias_key
from forecalld.failure.steps import Step, Steps
from forecalld.failure.workaround import steps_as_json
from forecalld.json_values import Json
from forecalld.kb.store.groups import Group


@dataclass(frozen=True)
class RatedWorkaround:
    """A workaround with what its evidence said when it was read."""

    id: str
    text: str
    steps: Steps
    notes: str
    source: str
    state: str
    held: int
    failed: int
    confirmations: int
    faded: bool

    @classmethod
    def from_json(cls, summary: Json) -> "RatedWorkaround":
        """From what `record.summary` gives."""
        return cls(
            id=summary["id"],
            text=summary["text"],
            steps=tuple(Step(**step) for step in summary["steps"]),
            notes=summary["notes"],
            source=summary["source"],
            state=summary["state"],
            held=summary["held"],
            failed=summary["failed"],
            confirmations=summary["confirmations"],
            faded=summary["faded"],
        )

    def as_json(self) -> Json:
        return {**vars(self), "steps": steps_as_json(self.steps)}


@dataclass(frozen=True)
class Pitfall:
    group: Group
    # The failures in the period that was asked for. `group.failures` is for all time.
    count: int
    # The best first. Faded ones are here too, for a person to inspect.
    workarounds: tuple[RatedWorkaround, ...]

    @property
    def standing(self) -> list[RatedWorkaround]:
        """The only workarounds that a command may present as what works. The best first."""
        return [each for each in self.workarounds if not each.faded and each.state != "disputed"]

    @property
    def remedy(self) -> str:
        """The text of the best standing workaround, or ""."""
        return next((workaround.text for workaround in self.standing), "")

    def as_json(self) -> Json:
        """A row of `forecall failures --json`."""
        group = self.group
        return {
            "id": group.id,
            "server": group.server,
            "identity": group.identity,
            "tool": group.tool,
            "count": self.count,
            "total": group.failures,
            "suspected": bool(group.suspected),
            "first_at": group.first_at,
            "last_at": group.last_at,
            "text": group.text,
            "workarounds": [workaround.as_json() for workaround in self.workarounds],
        }

    @classmethod
    def from_json(cls, row: Json) -> "Pitfall":
        """Reads what `as_json` gives, which lacks the group's fingerprint and arguments."""
        group = Group(
            id=row["id"],
            server=row["server"],
            alias=alias_key(row["server"]),
            identity=row["identity"],
            tool=row["tool"],
            fingerprint="",
            suspected=int(row["suspected"]),
            failures=row["total"],
            first_at=row["first_at"],
            last_at=row["last_at"],
            arguments="{}",
            text=row["text"],
        )
        return cls(group, row["count"], tuple(map(RatedWorkaround.from_json, row["workarounds"])))
