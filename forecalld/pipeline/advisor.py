"""Decides what an agent is told at one moment. It reads no clock, and runs after the commit."""

import sqlite3
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from functools import cached_property, partial
from types import MappingProxyType
from typing import NamedTuple

from forecalld import log
from forecalld.config_schema import Config
from forecalld.failure.cause import ServerTool, alias_key, cause_of
from forecalld.failure.nature import asks_for_argument
from forecalld.failure.observation import Observation
from forecalld.hints import before_call, peoples_notes
from forecalld.hints.after_failure import after_failure
from forecalld.hints.agents import Agent, Agents, Streak, call_key
from forecalld.hints.peoples_notes import Failure, Place
from forecalld.hints.wording import Hint, Told
from forecalld.kb import note, notebook
from forecalld.kb.note import Note
from forecalld.kb.pitfall_reader import PitfallReader
from forecalld.kb.store import effects, groups, history, provenance, uses
from forecalld.kb.store.groups import Group
from forecalld.pipeline.recorder import Recorded
from forecalld.pipeline.repository_notes import RepositoryNotes
from forecalld.privacy import consent
from forecalld.privacy.excerpt import opening, own_rules, safe_name
from forecalld.privacy.ignore import ignores_tool
from forecalld.recent import Recent
from forecalld.sensor.directory import OUR_ALIASES, UNKNOWN_SERVER, Callee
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
    # The raw text of each call by its id, in which a note's `when` is sought. It is never stored.
    errors: Mapping[str, str] = MappingProxyType({})


class _Seen(NamedTuple):
    call: Observation
    group_ids: Sequence[str]
    streak: Streak
    heard_at: float
    # Those that were written for this error.
    notes: Sequence[Note] = ()


class _Notes:
    """People's notes at one moment. A repository's file is read once at most."""

    def __init__(
        self, reader: PitfallReader, moment: Moment, repositories: RepositoryNotes
    ) -> None:
        self._reader, self._moment, self._repositories = reader, moment, repositories

    @cached_property
    def _in_repository(self) -> Sequence[Note]:
        rules = own_rules(self._moment.config.redact)
        return self._repositories.around(self._moment.folder, rules)

    def on(self, places: Sequence[Place]) -> list[Note]:
        ignore = self._moment.config.ignore

        def is_wanted(one: Note) -> bool:
            return any(
                place.is_named_by(one)
                and not ignores_tool(ignore, place.server, place.identity, one.tool)
                for place in places
            )

        return notebook.standing(self._reader, self._in_repository, is_wanted)


class Advisor:
    def __init__(self, db: Sql) -> None:
        self._db = db
        self.agents = Agents()
        self._held: Recent[str, list[_Seen]] = Recent(HELD_CONVERSATIONS)
        self._repositories = RepositoryNotes()
        self._unwritten: list[Callable[[], None]] | None = None

    def advise(self, moment: Moment) -> str:
        agent = self.agents.named(moment.agent)
        seen = [_Seen(call, ids, agent.see(call), moment.at) for call, ids in moment.calls]
        for call, group_ids in moment.calls:
            # An agent that has read an error needs no warning of it.
            agent.heard.update(group_ids)
            agent.just_failed = (call_key(call), list(group_ids)) if call.failed else None
        if moment.start and moment.start.forgot:
            agent.forget()
        held = self._held.pop(moment.agent) or ()
        if consent.is_advice_paused(moment.config, moment.at):
            return ""
        reader = PitfallReader(self._db, moment.at)
        notes = _Notes(reader, moment, self._repositories)
        try:
            failures = [
                one if one in held else _noted(notes, moment, one)
                for one in _still_failing([*held, *seen], moment.at)
            ]
            if not moment.can_tell:
                if failures and moment.agent:
                    self._held[moment.agent] = failures
                return ""
            hints = self._hints(reader, notes, moment, agent, failures)
            return "\n".join(
                self._tell(moment, agent, hint, event) for hint, event in hints if hint.text
            )
        except sqlite3.Error:
            return ""

    def for_descriptions(self, moment: Moment) -> list[str]:
        """What the description of each loaded tool gains.

        A client may cut a description or never load it, so the agent is not taken to have heard.
        """
        if consent.is_advice_paused(moment.config, moment.at):
            return [""] * len(moment.loaded)
        self.agents.named(moment.agent).loads_tools = True
        reader, listener, texts = PitfallReader(self._db, moment.at), Agent(), []
        notes = _Notes(reader, moment, self._repositories).on(_loaded(moment))
        for callee in moment.loaded:
            one = moment._replace(loaded=[callee])
            written = peoples_notes.before_call(listener, notes, _loaded(one))
            hints = (hint for hint in (written, _before_call(reader, one, listener)) if hint.text)
            texts.append("\n".join(self._tell(one, listener, h, history.FOREWARNED) for h in hints))
        return texts

    def _hints(
        self,
        reader: PitfallReader,
        notes: _Notes,
        moment: Moment,
        agent: Agent,
        failures: list[_Seen],
    ) -> Iterable[tuple[Hint, str]]:
        """Each with its event in the history. One is told before the next is worked out."""
        before = history.BRIEFED if moment.start else history.FOREWARNED
        if places := _places(reader, moment, agent, failures):
            yield peoples_notes.before_call(agent, notes.on(places), places), before
        if not moment.start:
            # This is worked out first, since it settles whether the agent is now warned to stop.
            after = (self._after_failure(reader, moment, agent, one) for one in reversed(failures))
            learned = next((hint for hint in after if hint.text), Hint())
            noted = [Failure(one.call, one.streak, one.notes) for one in reversed(failures)]
            yield peoples_notes.after_failures(agent, noted), history.HINTED
            yield learned, history.HINTED
        yield _before_call(reader, moment, agent), before

    def _after_failure(
        self, reader: PitfallReader, moment: Moment, agent: Agent, seen: _Seen
    ) -> Hint:
        if seen.group_ids:
            found = groups.read_many(self._db, seen.group_ids)
            found.sort(key=lambda group: seen.group_ids.index(group.id))
        else:
            cause = cause_of(seen.call)
            found = groups.matching(self._db, cause.target, cause)
        remote = not (moment.config.kb.local or seen.notes)
        return after_failure(reader, agent, seen.streak, seen.call, reader.read(found), remote)

    def _tell(self, moment: Moment, agent: Agent, hint: Hint, event: str) -> str:
        agent.heard.update(one.record_id or one.group_id for one in hint.told)
        self.note_told(moment, hint.told, event, hint.text)
        return hint.text

    def note_told(self, moment: Moment, told: Sequence[Told], event: str, text: str) -> None:
        if not moment.recording:
            return
        write = partial(self._write_told, moment, told, event, text)
        if self._unwritten is None:
            write()
        else:
            self._unwritten.append(write)

    @contextmanager
    def noting_afterwards(self) -> Iterator[None]:
        """What is told inside is written down at the end, so that no hook waits for that commit."""
        self._unwritten = []
        try:
            yield
        finally:
            unwritten, self._unwritten = self._unwritten, None
        for write in unwritten:
            with log.border("noting a hint"), suppress(sqlite3.Error):
                write()

    def _write_told(self, moment: Moment, told: Sequence[Told], event: str, text: str) -> None:
        with_fix = {one.group_id for one in told if one.record_id}
        # A full disk is no reason to withhold the advice.
        with suppress(sqlite3.OperationalError), self._db.transaction():
            for group_id, record_id in told:
                if record_id or group_id not in with_fix:
                    history.note(self._db, group_id, event, moment.at, record_id, moment.client)
            telling = effects.Telling(moment.at, moment.agent, moment.project, event, len(text))
            effects.note_told(self._db, telling, {one.group_id for one in told})


def _noted(notes: _Notes, moment: Moment, seen: _Seen) -> _Seen:
    """The notes are picked at once, so that the raw error need not be held."""
    call = seen.call
    on_tool = notes.on([Place(call.server, call.identity, call.tool)])
    raw = opening(moment.errors.get(call.id, ""))
    return seen._replace(notes=note.for_error(on_tool, raw, call.text, call.wording))


def _before_call(reader: PitfallReader, moment: Moment, agent: Agent) -> Hint:
    is_ignored = partial(_is_ignored, moment.config)
    if moment.start:
        servers = moment.start.servers
        return before_call.for_start(
            reader, agent, moment.project, moment.client, servers, is_ignored
        )
    if moment.loaded:
        agent.loads_tools = True
        tools = [_as_stored(place) for place in _loaded(moment)]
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


def _places(
    reader: PitfallReader, moment: Moment, agent: Agent, failures: list[_Seen]
) -> list[Place]:
    """What the agent may call next, and has perhaps not heard the notes on."""
    if moment.start:
        return _servers_at_start(reader, moment, moment.start)
    if moment.loaded or not moment.agent:
        return _loaded(moment)
    calls = [*(one.call for one in failures), *(one.call for one in moment.calls)]
    return [
        Place(call.server, call.identity, call.tool if agent.loads_tools else "")
        for call in calls
        if agent.first_time(("called", call.server, call.tool)) or call.failed
    ]


def _servers_at_start(reader: PitfallReader, moment: Moment, start: Start) -> list[Place]:
    """Those in the client's files, and those in none that it has called, such as connectors."""
    servers = {alias_key(alias): Place(alias, identity) for alias, identity in start.servers}
    used = reader.callers_in(moment.project)
    called = {use.server for use in used if use.client == moment.client}
    for alias, identity in provenance.servers_used(reader.db, moment.project):
        if uses.server_key(alias, identity) in called:
            servers.setdefault(alias, Place(alias, identity))
    return [place for place in servers.values() if place.server not in OUR_ALIASES]


def _loaded(moment: Moment) -> list[Place]:
    rules = own_rules(moment.config.redact)
    return [
        Place(*(safe_name(name, rules) for name in callee))
        for callee in moment.loaded
        if not (callee.ours or ignores_tool(moment.config.ignore, *callee))
    ]


def _as_stored(place: Place) -> tuple[str, ServerTool]:
    server, identity, tool = place
    return server, ServerTool(alias_key(server), (identity,) if identity else (), tool)


def _is_ignored(config: Config, group: Group) -> bool:
    return ignores_tool(config.ignore, group.server, group.identity, group.tool)


def _still_failing(seen: list[_Seen], now: float) -> list[_Seen]:
    """The last call of each tool, where that failed lately on a server that is known."""
    last = {(one.call.server, one.call.tool): one for one in seen}
    fresh = (one for one in last.values() if now - one.heard_at < HOLD_SECONDS)
    failing = [one for one in fresh if one.call.failed and one.call.server != UNKNOWN_SERVER]
    return failing[-HELD_FAILURES:]
