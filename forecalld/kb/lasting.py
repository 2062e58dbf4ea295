"""Which of a tool's pitfalls last, and so are worth telling before a call."""

from collections.abc import Iterator, Sequence
from operator import itemgetter
from typing import NamedTuple

from forecalld.failure.cause import ServerTool
from forecalld.failure.gist import has_lost_ending
from forecalld.failure.nature import Nature, asks_for_argument
from forecalld.failure.sayable import PROVEN_AFTER, cut_short_argument, faulty_form
from forecalld.failure.steps import WAITED
from forecalld.failure.triggers import Feature, Successes
from forecalld.kb.pitfall import Pitfall, RatedWorkaround
from forecalld.kb.pitfall_reader import PitfallReader
from forecalld.kb.store import episodes, groups, records
from forecalld.kb.store.episodes import Met
from forecalld.kb.store.groups import Group
from forecalld.kb.store.uses import ToolUses

# An error that does not read as a rule is told once this share of conversations has met it.
COMMON_SHARE = 0.15
# A pitfall retires when it was met once, and this many more conversations have used the tool;
RETIRE_SINGLE_AFTER = 15
# sooner if one agent left out an argument, which the tool's schema has already asked for;
RETIRE_OMISSION_AFTER = 5
# when under this share of the conversations that used the tool have met it;
RETIRE_BELOW_SHARE = 0.03
# or when its failing call has since worked in this many.
RETIRE_AFTER_WORKED = 5
MAX_CANDIDATES = 30
MAX_UNMET = 10


class Lasting(NamedTuple):
    pitfall: Pitfall
    # The conversations that met it, and those that used its tool or operation.
    met: int
    used: int
    in_project: int
    # People's notes and proven fixes, the best first.
    workarounds: list[RatedWorkaround]
    # For a result that is too large: an argument that the failing calls lacked, and the
    # conversations that worked with it.
    shortening: tuple[str, int] | None = None

    @property
    def id(self) -> str:
        return self.pitfall.group.id

    @property
    def has_note(self) -> bool:
        return any(one.source == "added" for one in self.workarounds)


def of_tool(reader: PitfallReader, target: ServerTool, project: str) -> list[Lasting]:
    """The likeliest first."""
    db, server = reader.db, target.identities[0] if target.identities else target.alias
    used = reader.uses_of(server, target.tool)
    met = episodes.met_by_tool(db, server, target.tool, project, used.window_start)
    commonest = sorted(met, key=lambda one: (met[one].conversations, met[one].last_at))
    ids = [*commonest[-MAX_CANDIDATES:], *groups.helped(db, target, MAX_UNMET)]
    found = {group.id: group for group in groups.read_many(db, list(dict.fromkeys(ids)))}
    found |= {group.id: group for group in groups.unmet(db, target, MAX_UNMET)}
    # Most of a busy tool's groups have retired, which their counts show before any fix is rated.
    rare = {one for one, group in found.items() if _is_too_rare(group, met.get(one, Met()), used)}
    retired = rare - records.with_written_one(db, list(rare))
    pitfalls = reader.read([group for one, group in found.items() if one not in retired])
    lasting = _lasting(reader, pitfalls, met, used)
    return sorted(
        lasting, key=lambda one: (one.has_note, one.in_project > 0, one.met), reverse=True
    )


def _is_too_rare(group: Group, met: Met, used: ToolUses) -> bool:
    """Only of a group that conversations here have met. `_has_retired` judges the others."""
    count = max(met.conversations, group.heard_conversations, 1)
    return group.conversations > 0 and count < RETIRE_BELOW_SHARE * used.conversations


def _lasting(
    reader: PitfallReader, pitfalls: Sequence[Pitfall], met: dict[str, Met], used: ToolUses
) -> Iterator[Lasting]:
    for pitfall in pitfalls:
        group, proven = pitfall.group, proven_workarounds(pitfall)
        here = met.get(group.id) or _met_elsewhere(pitfall)
        # A team's count includes this machine's.
        count = max(here.conversations, group.heard_conversations, 1)
        of_operation = used.by_operation[group.operation]
        one = Lasting(pitfall, count, max(of_operation, count), here.in_project, proven)
        has_note = any(not workaround.steps for workaround in proven)
        if has_note or (
            _lasts(reader, one, used.conversations) and not _has_retired(reader, one, here, used)
        ):
            yield one._replace(shortening=_shortening(reader, pitfall))


def _shortening(reader: PitfallReader, pitfall: Pitfall) -> tuple[str, int] | None:
    if pitfall.nature is not Nature.TOO_LARGE:
        return None
    worked, stored = reader.worked(pitfall.group), episodes.triggers_of(pitfall.group)
    lacked = [one.feature.path for one in stored if one.feature.kind == "missing"]
    counts = [(path, worked.count(Feature("path", path))) for path in lacked]
    return max((one for one in counts if one[1] >= PROVEN_AFTER), key=itemgetter(1), default=None)


def proven_workarounds(pitfall: Pitfall) -> list[RatedWorkaround]:
    def is_proven(one: RatedWorkaround) -> bool:
        if not one.steps:
            return one.source == "added" or one.confirmations > 0
        return one.held >= PROVEN_AFTER and one.held > one.failed and one.steps != WAITED

    return sorted(filter(is_proven, pitfall.standing), key=lambda one: bool(one.steps))


def _met_elsewhere(pitfall: Pitfall) -> Met:
    """For a group of an older version or of a teammate, its fixes show how often it was met."""
    group = pitfall.group
    if group.conversations:
        return Met(0, 0, group.last_at)
    held = max((one.held for one in pitfall.workarounds if one.steps), default=0)
    conversations = max(held, min(group.failures, 1))
    return Met(conversations, 0, group.last_at)


def _lasts(reader: PitfallReader, one: Lasting, tool_used: int) -> bool:
    pitfall, group = one.pitfall, one.pitfall.group
    if one.workarounds:
        return True
    is_unseen = not (group.failures or group.heard_conversations or pitfall.workarounds)
    if is_unseen or not group.gist or pitfall.nature is Nature.PASSING:
        return False
    if pitfall.nature in (Nature.RULE, Nature.TOO_LARGE):
        is_cut_short = cut_short_argument(group.gist, reader.worked(group))
        # A rule that has lost its ending may no longer say what to do.
        is_whole_rule = pitfall.nature is Nature.RULE and not has_lost_ending(pitfall.gist)
        return not is_cut_short and (is_whole_rule or one.met > 1)
    recurs = any(each.failed > 1 for each in reader.stated_triggers(group))
    if pitfall.nature is Nature.ONE_OFF:
        return recurs and one.met >= COMMON_SHARE * tool_used
    return one.met > 1 and (recurs or one.met >= COMMON_SHARE * one.used)


def _has_retired(reader: PitfallReader, one: Lasting, met: Met, used: ToolUses) -> bool:
    if one.met == 1:
        is_omission = asks_for_argument(one.pitfall.group.gist)
        patience = RETIRE_OMISSION_AFTER if is_omission else RETIRE_SINGLE_AFTER
        if used.conversations_after(met.last_at) >= patience:
            return True
    # Failures that were counted elsewhere are a share only of the calls made here since.
    counted_here = one.pitfall.group.conversations > 0
    conversations = used.conversations if counted_here else used.conversations_after(met.last_at)
    if one.met < RETIRE_BELOW_SHARE * conversations:
        return True
    worked = reader.worked(one.pitfall.group)
    later = worked.after(met.last_at)
    # Where a tool had never worked and the error blames nothing in the call, any success counts.
    if one.pitfall.nature is Nature.UNCLEAR and len(later) == len(worked) >= RETIRE_AFTER_WORKED:
        return not one.workarounds or _has_worked_since(one.pitfall, later)
    return _has_worked_since(one.pitfall, later)


def _has_worked_since(pitfall: Pitfall, later: Successes) -> bool:
    if len(later) < RETIRE_AFTER_WORKED:
        return False
    return any(later.count(feature) >= RETIRE_AFTER_WORKED for feature in _failing_call(pitfall))


def _failing_call(pitfall: Pitfall) -> list[Feature]:
    """What is known of the calls that fail. The best trigger and fix stand for the rest."""
    triggers = episodes.triggers_of(pitfall.group)
    found = [one.feature for one in triggers[:1] if one.is_stated]
    found += [one.feature for one in triggers if one.feature.kind == "call"][:1]
    if pitfall.nature is not Nature.TOO_LARGE:
        steps = [step for one in pitfall.workarounds[:1] for step in one.steps]
        found += filter(None, map(faulty_form, steps))
    return found
