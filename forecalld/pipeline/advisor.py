"""Decides what an agent is told at one moment. It reads no clock, and runs after the commit."""

import sqlite3
from collections.abc import Collection, Iterable, Sequence
from contextlib import suppress
from functools import partial
from typing import NamedTuple

from forecalld.config_schema import Config
from forecalld.failure.cause import ServerTool, alias_key, cause_of
from forecalld.failure.nature import asks_for_argument
from forecalld.failure.observation import Observation
from forecalld.hints import before_call
from forecalld.hints.after_failure import after_failure
from forecalld.hints.agents import Agent, Agents, Streak, call_key
from forecalld.hints.wording import Hint, Told
from forecalld.kb.pitfall_reader import PitfallReader
from forecalld.kb.store import groups, history
from forecalld.kb.store.groups import Group
from forecalld.pipeline.recorder import Recorded
from forecalld.privacy.excerpt import own_rules, safe_name
from forecalld.privacy.ignore import ignores_tool
from forecalld.recent import Recent
from forecalld.sensor.directory import UNKNOWN_SERVER, Callee
from forecalld.storage.database import Sql

HELD_CONVERSATIONS = 64
HELD_FAILURES = 3
HOLD_SECONDS = 600


class Start(NamedTuple):
    """An agent begins, or begins again."""

    # The alias and the identity of each of its client's servers.
    servers: Collection[tuple[str, str]] = ()
    # Its context was cleared or compacted, so it has lost what it was told.
    forgot: bool = False


class Moment(NamedTuple):
    at: float
    config: Config
    # The digests of the agent and of its project.
    agent: str
    project: str = ""
    client: str = ""
    # What `record` returned for the calls that led here.
    calls: Sequence[Recorded] = ()
    recording: bool = False
    # False where no answer would reach the model. A failure then waits for a later moment.
    can_tell: bool = True
    start: Start | None = None
    # The tools that the agent has just loaded.
    loaded: Sequence[Callee] = ()
    # The folder that the agent works in. It is never stored.
    folder: str = ""


class _Seen(NamedTuple):
    call: Observation
    group_ids: Sequence[str]
    streak: Streak
    heard_at: float


class Advisor:
    def __init__(self, db: Sql) -> None:
        self._db = db
        self.agents = Agents()
        self._held: Recent[str, list[_Seen]] = Recent(HELD_CONVERSATIONS)

    def advise(self, moment: Moment) -> str:
        agent = self.agents.named(moment.agent)
        seen = [_Seen(call, ids, agent.see(call), moment.at) for call, ids in moment.calls]
        for call, group_ids in moment.calls:
            # An agent that has read an error needs no warning of it.
            agent.heard.update(group_ids)
            agent.just_failed = (call_key(call), list(group_ids)) if call.failed else None
        failures = _still_failing([*(self._held.pop(moment.agent) or ()), *seen], moment.at)
        if not moment.can_tell:
            if failures and moment.agent:
                self._held[moment.agent] = failures
            return ""
        try:
            hints = self._hints(moment, agent, failures)
            return "\n".join(self._tell(moment, agent, hint, event) for hint, event in hints)
        except sqlite3.Error:
            return ""

    def _hints(
        self, moment: Moment, agent: Agent, failures: list[_Seen]
    ) -> Iterable[tuple[Hint, str]]:
        """Each with its event in the history. One is told before the next is worked out."""
        reader = PitfallReader(self._db, moment.at)
        if not moment.start:
            after = (self._after_failure(reader, moment, agent, one) for one in reversed(failures))
            if hint := next((hint for hint in after if hint.text), None):
                yield hint, history.HINTED
        if (hint := _before_call(reader, moment, agent)).text:
            yield hint, history.BRIEFED if moment.start else history.FOREWARNED

    def _after_failure(
        self, reader: PitfallReader, moment: Moment, agent: Agent, seen: _Seen
    ) -> Hint:
        if seen.group_ids:
            found = groups.read_many(self._db, seen.group_ids)
            found.sort(key=lambda group: seen.group_ids.index(group.id))
        else:
            cause = cause_of(seen.call)
            found = groups.matching(self._db, cause.target, cause)
        remote = not moment.config.kb.local
        return after_failure(reader, agent, seen.streak, seen.call, reader.read(found), remote)

    def _tell(self, moment: Moment, agent: Agent, hint: Hint, event: str) -> str:
        agent.heard.update(one.record_id or one.group_id for one in hint.told)
        self.note_told(moment, hint.told, event)
        return hint.text

    def note_told(self, moment: Moment, told: Sequence[Told], event: str) -> None:
        if not (told and moment.recording):
            return
        with_fix = {one.group_id for one in told if one.record_id}
        # A full disk is no reason to withhold the advice.
        with suppress(sqlite3.OperationalError), self._db.transaction():
            for group_id, record_id in told:
                if record_id or group_id not in with_fix:
                    history.note(self._db, group_id, event, moment.at, record_id, moment.client)


def _before_call(reader: PitfallReader, moment: Moment, agent: Agent) -> Hint:
    is_ignored = partial(_is_ignored, moment.config)
    if moment.start:
        if moment.start.forgot:
            agent.heard.clear()
        servers = moment.start.servers
        return before_call.for_start(
            reader, agent, moment.project, moment.client, servers, is_ignored
        )
    if moment.loaded:
        agent.loads_tools = True
        wanted = [one for one in moment.loaded if not ignores_tool(moment.config.ignore, *one)]
        tools = [_as_stored(one, moment.config) for one in wanted if not one.ours]
        return before_call.for_tools(reader, agent, tools, moment.project)
    if not moment.calls or agent.loads_tools or not moment.agent:
        return Hint()
    last, group_ids = moment.calls[-1]
    if last.failed:
        # Validators give one fault at a time, so the next try may lack something else.
        if not group_ids or not asks_for_argument(last.gist):
            return Hint()
        return before_call.for_next_try(reader, agent, last)
    if not agent.first_time(("answered", last.server)):
        return Hint()
    return before_call.for_server(
        reader, agent, last.server, last.identity, moment.project, is_ignored
    )


def _as_stored(callee: Callee, config: Config) -> tuple[str, ServerTool]:
    server, identity, tool = (safe_name(name, own_rules(config.redact)) for name in callee)
    return server, ServerTool(alias_key(server), (identity,) if identity else (), tool)


def _is_ignored(config: Config, group: Group) -> bool:
    return ignores_tool(config.ignore, group.server, group.identity, group.tool)


def _still_failing(seen: list[_Seen], now: float) -> list[_Seen]:
    """The last call of each tool, where that failed lately on a server that is known."""
    last = {(one.call.server, one.call.tool): one for one in seen}
    fresh = (one for one in last.values() if now - one.heard_at < HOLD_SECONDS)
    failing = [one for one in fresh if one.call.failed and one.call.server != UNKNOWN_SERVER]
    return failing[-HELD_FAILURES:]
