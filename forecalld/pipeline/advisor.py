"""Decides what an agent is told at one moment. It reads no clock, and runs after the commit."""

import sqlite3
from collections.abc import Sequence
from contextlib import suppress
from typing import NamedTuple

from forecalld.config_schema import Config
from forecalld.failure.cause import cause_of
from forecalld.kb import hints
from forecalld.kb.heard import Conversations, ToolTalk
from forecalld.kb.hints import Hint
from forecalld.kb.store import groups, history, records
from forecalld.pipeline.recorder import Recorded
from forecalld.privacy.ignore import ignores_tool
from forecalld.recent import Recent
from forecalld.sensor.directory import UNKNOWN_SERVER
from forecalld.storage.database import Sql

HELD_CONVERSATIONS = 64
HELD_FAILURES = 3
HOLD_SECONDS = 600
# A conversation that starts again this much later has been resumed or compacted.
REBRIEF_SECONDS = 30 * 60


class Moment(NamedTuple):
    at: float
    config: Config
    conversation: str
    # What `record` returned for the calls that led here.
    calls: Sequence[Recorded] = ()
    recording: bool = False
    # False where no answer would reach the model. A failure then waits for a later moment.
    can_tell: bool = True
    # At the start of a conversation: its project, and whether it has lost its context.
    opens_project: str | None = None
    forgot: bool = False


class _Seen(NamedTuple):
    recorded: Recorded
    talk: ToolTalk
    heard_at: float


class Advisor:
    def __init__(self, db: Sql) -> None:
        self._db = db
        self._conversations = Conversations()
        self._held: Recent[str, list[_Seen]] = Recent(HELD_CONVERSATIONS)

    def advise(self, moment: Moment) -> str:
        conversation = self._conversations.named(moment.conversation)
        seen = [_Seen(one, conversation.see(one.call), moment.at) for one in moment.calls]
        failures = _still_failing([*(self._held.pop(moment.conversation) or ()), *seen], moment.at)
        if not moment.can_tell:
            if failures and moment.conversation:
                self._held[moment.conversation] = failures
            return ""
        try:
            if moment.opens_project is not None:
                return self._brief(moment, moment.opens_project)
            told = (self._after_failure(moment, one) for one in reversed(failures))
            return next(filter(None, told), "")
        except sqlite3.Error:
            return ""

    def _after_failure(self, moment: Moment, seen: _Seen) -> str:
        call, group_ids = seen.recorded
        remote = not moment.config.kb.local
        hint = hints.after_failure(self._db, seen.talk, call, cause_of(call), remote, group_ids)
        if moment.recording:
            self._note_told(hint, history.HINTED, call.at, call.client)
        return hint.text

    def _brief(self, moment: Moment, project: str) -> str:
        known, ignore = self._conversations.named(moment.conversation), moment.config.ignore
        is_briefed = not moment.forgot and moment.at - (known.briefed_at or 0) < REBRIEF_SECONDS
        if not project or is_briefed:
            return ""
        found = {
            group.id: group
            for group in groups.helped_in_project(self._db, project)
            if not ignores_tool(ignore, group.server, group.identity, group.tool)
        }
        pitfalls = [(found[r.group_id], r) for r in records.of_groups(self._db, list(found))]
        hint = hints.opening_brief(pitfalls, moment.at)
        if hint.text:
            known.briefed_at = moment.at
        if moment.config.recording(moment.at):
            self._note_told(hint, history.BRIEFED, moment.at, "")
        return hint.text

    def _note_told(self, hint: Hint, event: str, at: float, client: str) -> None:
        if not hint.told:
            return
        # A full disk is no reason to withhold the advice.
        with suppress(sqlite3.OperationalError), self._db.transaction():
            for record in hint.told:
                history.note(self._db, record.group_id, event, at, record.id, client)


def _still_failing(seen: list[_Seen], now: float) -> list[_Seen]:
    """The last call of each tool, where that failed lately on a server that is known."""
    last = {(one.recorded.call.server, one.recorded.call.tool): one for one in seen}
    failing = []
    for one in last.values():
        call = one.recorded.call
        if call.failed and call.server != UNKNOWN_SERVER and now - one.heard_at < HOLD_SECONDS:
            failing.append(one)
    return failing[-HELD_FAILURES:]
