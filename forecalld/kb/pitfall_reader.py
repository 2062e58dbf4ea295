"""Makes pitfalls of stored groups. Every command and every hint gets them from here."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import cached_property
from typing import NamedTuple

from forecalld.failure import triggers
from forecalld.failure.safeguards import mentions_safeguard
from forecalld.failure.sayable import sayable_steps
from forecalld.failure.steps import (
    NO_TYPES,
    Spellings,
    Step,
    Steps,
    Types,
    could_be_literal,
    describe,
    is_named_in,
    shown_name,
    shown_value,
)
from forecalld.failure.triggers import Feature, Successes, Trigger
from forecalld.kb import bans
from forecalld.kb.audience import Audience
from forecalld.kb.pitfall import Pitfall, RatedWorkaround
from forecalld.kb.record import Record, ranked
from forecalld.kb.store import episodes, records, uses, values
from forecalld.kb.store.bans import Ban, binding
from forecalld.kb.store.groups import Group
from forecalld.kb.store.uses import ToolUses
from forecalld.storage.database import Sql
from redaction.names import words_of

MAX_SHOWN_VALUES = 3
EXPLAINED_SHARE = 0.66
# A look-up that mended fewer of a pitfall's conversations than this is not what it needs.
LOOKED_UP_SHARE = 0.2


class PitfallReader:
    """For one moment: it remembers what it has read of each tool's calls."""

    def __init__(self, db: Sql, now: float, audience: Audience | None = None) -> None:
        """With an audience, it gives only what that may be told, and its key's bans hold."""
        self.db, self.now, self.audience = db, now, audience
        self._uses: dict[tuple[str, str], ToolUses] = {}
        self._callers: dict[str, list[uses.Caller]] = {}

    @cached_property
    def bans(self) -> list[Ban]:
        return binding(self.db, self.audience.key_id if self.audience else "")

    def is_banned(self, group: Group, record: Record | None = None) -> bool:
        return any(bans.covers(ban, group, record) for ban in self.bans)

    def uses_of(self, server_key: str, tool: str) -> ToolUses:
        if (server_key, tool) not in self._uses:
            self._uses[server_key, tool] = uses.of_tool(self.db, server_key, tool)
        return self._uses[server_key, tool]

    def callers_in(self, project: str) -> list[uses.Caller]:
        if project not in self._callers:
            self._callers[project] = uses.in_project(self.db, project)
        return self._callers[project]

    def worked(self, group: Group) -> Successes:
        return self.uses_of(group.server_key, group.tool).worked(group.operation)

    def read(self, found: Sequence[Group]) -> list[Pitfall]:
        """For telling agents, and so without what is banned or disputed."""
        found = [group for group in found if not self.is_banned(group)]
        known = defaultdict(list)
        for record in records.of_groups(self.db, [group.id for group in found]):
            if not record.disputed:
                known[record.group_id].append(record)
        return [self.pitfall(group, group.failures, known[group.id]) for group in found]

    def pitfall(self, group: Group, count: int, known: Iterable[Record]) -> Pitfall:
        if self.audience:
            group, known = self.audience.see(group, known)
        known = ranked(known, self.now)
        stated = self.stated_triggers(group)
        has_values = (
            group.operation
            or any(record.workaround.holds_values for record in known)
            or any(one.feature.kind in triggers.VALUE_KINDS for one in stated)
        )
        spellings = values.of_group(self.db, group.id) if has_values else {}
        types = self._types_of_values(group, spellings)
        conversations = min(group.conversations, episodes.COMPARED)
        trigger = _told_trigger(stated, spellings, types, conversations)
        return Pitfall(
            group,
            count,
            tuple(self._rated(group, record, spellings) for record in known),
            trigger=trigger.text,
            trigger_feature=trigger.feature,
            trigger_values=trigger.values,
            operation=spellings.get(group.operation, ""),
            is_banned=self.is_banned(group),
        )

    def standing_triggers(self, group: Group) -> list[Trigger]:
        return self._standing(group, episodes.triggers_of(group))

    def stated_triggers(self, group: Group) -> list[Trigger]:
        """Those of the standing triggers that may be told."""
        return self._standing(group, [one for one in episodes.triggers_of(group) if one.is_stated])

    def _standing(self, group: Group, stored: list[Trigger]) -> list[Trigger]:
        """Calls may have worked with a trigger since it was found."""
        worked = self.worked(group) if stored else Successes()
        # A trigger's failures were counted among the group's latest episodes alone.
        scale = max(1.0, group.conversations / episodes.COMPARED)
        return [
            one
            for one in stored
            if triggers.mostly_fails(one.failed * scale, worked.count(one.feature))
        ]

    def _types_of_values(self, group: Group, spellings: Spellings) -> Types:
        """They are read only where a kept value may be no string, which is rare."""
        if not any(map(could_be_literal, spellings.values())):
            return NO_TYPES
        latest, _ = episodes.latest(self.db, group.id)
        return triggers.types_in_common(latest)

    def _rated(self, group: Group, record: Record, spellings: Spellings) -> RatedWorkaround:
        used = self.uses_of(group.server_key, group.tool) if record.workaround.steps else ToolUses()
        found = rated(group, record, self.now, used, spellings)
        if self.is_banned(group, record):
            return replace(found, told_as="", told_steps=(), banned=True)
        return found


def rated(
    group: Group, record: Record, now: float, used: ToolUses, spellings: Spellings
) -> RatedWorkaround:
    workaround, evidence = record.workaround, record.evidence
    text, told_steps = workaround.text, _told_steps(group, record, used, spellings)
    if workaround.steps:
        text = describe(workaround.steps, workaround.wait_seconds, spellings)
        told_as = text
        if told_steps != workaround.steps:
            told_as = describe(told_steps, workaround.wait_seconds, spellings) if told_steps else ""
    else:
        # A person answers for their own note. An agent's may be a way round a safeguard.
        told_as = "" if workaround.source != "added" and mentions_safeguard(text) else text
    return RatedWorkaround(
        id=record.id,
        text=text,
        steps=workaround.steps,
        notes=workaround.notes,
        source=workaround.source,
        state=record.state,
        held=evidence.held,
        failed=evidence.failed,
        confirmations=evidence.confirmations,
        faded=record.faded(now),
        told_as=told_as,
        told_steps=told_steps,
        author=record.author_name,
    )


def _told_steps(group: Group, record: Record, used: ToolUses, spellings: Spellings) -> Steps:
    steps, evidence = record.workaround.steps, record.evidence
    if not steps or (record.workaround.holds_values and not spellings):
        return ()
    if steps[0].kind == "used_instead" and evidence.held <= 2 * evidence.failed:
        return ()
    if any(_is_a_guess(step, group, evidence.held, spellings) for step in steps):
        return ()
    error, worked = group.text or group.gist, used.worked(group.operation)
    told = sayable_steps(steps, evidence.held, group.gist, error, worked)
    if not group.operation and used.mostly_name_an_operation:
        # It may be the fix of any one of this tool's operations.
        return tuple(step for step in told if not step.paths or is_named_in(step, error))
    return told


def _is_a_guess(step: Step, group: Group, held: int, spellings: Spellings) -> bool:
    """The next call worked, but probably because it asked for something else."""
    if step.kind == "looked_up" and step.tool not in group.text:
        return held < LOOKED_UP_SHARE * group.conversations
    if step.kind == "replaced":
        old, new = (set(words_of(spellings.get(one, ""))) for one in (step.old, step.other))
        # As from `list_open_orders` to `get_orders`, which drops a part of what was wanted.
        return bool(old & new) and len(old) > len(new) and not new < old
    return False


class _ToldTrigger(NamedTuple):
    text: str = ""
    feature: Feature | None = None
    values: tuple[str, ...] = ()


def _told_trigger(
    stated: Sequence[Trigger], spellings: Spellings, types: Types, conversations: int
) -> _ToldTrigger:
    """The best one that can be put into words. Several values of one argument are one trigger."""
    for first in stated:
        if not (text := triggers.describe(first.feature, spellings, types)):
            continue
        if first.feature.kind not in triggers.VALUE_KINDS:
            return _ToldTrigger(text, first.feature)
        alike = [one for one in stated if one.feature[:2] == first.feature[:2]]
        shown = [one for one in alike if triggers.describe(one.feature, spellings)]
        shown = shown[:MAX_SHOWN_VALUES]
        # Where all sorts of values fail, the few that happen to recur are not the cause.
        if sum(one.failed for one in shown) < EXPLAINED_SHARE * conversations:
            continue
        spelled = tuple(spellings[one.feature.detail] for one in shown)
        type_name = types.get(first.feature.path, "")
        listed = " or ".join(shown_value(value, type_name) for value in spelled)
        verb = "holds" if first.feature.kind == "word" else "is"
        text = f"{shown_name(first.feature.path)} {verb} {listed}"
        return _ToldTrigger(text, first.feature, spelled)
    return _ToldTrigger()
