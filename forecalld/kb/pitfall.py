"""One cause of failure of one tool, as every command and every hint reads it."""

from dataclasses import dataclass

from forecalld.failure.cause import alias_key
from forecalld.failure.nature import Nature, nature_of
from forecalld.failure.steps import Step, Steps
from forecalld.failure.triggers import Feature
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
    # What an agent may be told of it, which may be only a part. Empty if it is never told.
    told_as: str
    told_steps: Steps
    banned: bool = False
    # The teammate who wrote or taught it.
    author: str = ""

    @classmethod
    def from_json(cls, summary: Json) -> "RatedWorkaround":
        """Also reads a row of the first release, which had no `told_` keys."""
        told: Json = {"told_as": summary["text"], "told_steps": summary["steps"], **summary}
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
            told_as=told["told_as"],
            told_steps=tuple(Step(**step) for step in told["told_steps"]),
            banned=summary.get("banned", False),
            author=summary.get("author", ""),
        )

    def as_json(self) -> Json:
        steps = {"steps": steps_as_json(self.steps), "told_steps": steps_as_json(self.told_steps)}
        return {**vars(self), **steps}


@dataclass(frozen=True)
class Pitfall:
    group: Group
    # The failures in the period that was asked for. `group.failures` is for all time.
    count: int
    # The best first. Faded ones are here too, for a person to inspect.
    workarounds: tuple[RatedWorkaround, ...]
    # What about a call brings it on, such as: `since` is missing. Empty unless that is proven.
    trigger: str = ""
    # The value of `group.operation_argument`, where the user has chosen to keep values.
    operation: str = ""
    # A person has said that agents are not to hear of it.
    is_banned: bool = False
    # What `trigger` puts into words, and the values that it names.
    trigger_feature: Feature | None = None
    trigger_values: tuple[str, ...] = ()

    @property
    def gist(self) -> str:
        """Falls back on the error itself, for a person to read."""
        return self.group.wording or self.group.gist or self.group.text

    @property
    def summary(self) -> str:
        return f"{self.gist} (when {self.trigger})" if self.trigger else self.gist

    @property
    def nature(self) -> Nature:
        return nature_of(self.group.gist)

    @property
    def standing(self) -> list[RatedWorkaround]:
        """The only workarounds that a command may present as what works.

        A person's come first, and then the best.
        """
        standing = [
            each
            for each in self.workarounds
            if each.told_as and not each.faded and each.state != "disputed"
        ]
        return sorted(standing, key=lambda each: each.source != "added")

    @property
    def remedy(self) -> str:
        """The text of the best standing workaround, or ""."""
        return next((workaround.told_as for workaround in self.standing), "")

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
            "gist": self.gist,
            "trigger": self.trigger,
            "operation": self.operation,
            "operation_argument": group.operation_argument,
            "banned": self.is_banned,
            "conversations": max(group.conversations, group.heard_conversations),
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
            gist=row.get("gist", ""),
            operation_argument=row.get("operation_argument", ""),
            conversations=row.get("conversations", 0),
        )
        workarounds = tuple(map(RatedWorkaround.from_json, row["workarounds"]))
        trigger, operation = row.get("trigger", ""), row.get("operation", "")
        return cls(group, row["count"], workarounds, trigger, operation, row.get("banned", False))
