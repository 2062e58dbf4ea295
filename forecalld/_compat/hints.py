"""`kb.hints`: today's hints, asked for with the released arguments."""

from typing import NamedTuple

from forecalld._compat.outlines import outlined
from forecalld._compat.trails import ToolTalk
from forecalld.failure.cause import Cause
from forecalld.failure.observation import Observation
from forecalld.hints import after_failure as after
from forecalld.hints import before_call, wording
from forecalld.hints.agents import Agent
from forecalld.kb import lasting
from forecalld.kb.pitfall import Pitfall
from forecalld.kb.pitfall_reader import PitfallReader, rated
from forecalld.kb.record import Record
from forecalld.kb.store import groups, records
from forecalld.kb.store.groups import Group
from forecalld.kb.store.uses import ToolUses
from forecalld.storage.database import Sql

BRIEF_OPENING = before_call.OPENING
MAX_HINT_CHARS = after.MAX_HINT_CHARS
MAX_PITFALLS = before_call.MAX_PITFALLS_A_TOOL
MAX_QUOTE_CHARS = wording.MAX_QUOTE_CHARS
MAX_WORKAROUNDS = after.MAX_WORKAROUNDS
STREAK_TO_WARN = after.STREAK_TO_WARN
REPEAT_SECONDS = 600
REBRIEF_SECONDS = 30 * 60


class Hint(NamedTuple):
    text: str
    told: list[Record]


def after_failure(db: Sql, talk: ToolTalk, call: Observation, cause: Cause, remote: bool) -> Hint:
    reader = PitfallReader(db, call.at)
    pitfalls = reader.read(groups.matching(db, cause.target, cause))
    hint = after.after_failure(reader, talk.agent, talk.run, outlined(call), pitfalls, remote)
    told = [records.require(db, one.record_id) for one in hint.told]
    talk.agent.heard.update(record.id for record in told)
    talk.told.update({record.id: call.at for record in told})
    return Hint(hint.text, told)


def opening_brief(pitfalls: list[tuple[Group, Record]], now: float) -> Hint:
    tools = []
    for group, record in pitfalls:
        pitfall = Pitfall(group, group.failures, (rated(group, record, now, ToolUses(), {}),))
        if proven := lasting.proven_workarounds(pitfall):
            met = max(record.evidence.held, 1)
            tools.append((group.server, [lasting.Lasting(pitfall, met, met, 0, proven)]))
    hint = before_call.put_together(Agent(), tools, MAX_HINT_CHARS)
    told = {one.record_id for one in hint.told}
    return Hint(hint.text, [record for _, record in pitfalls if record.id in told])
