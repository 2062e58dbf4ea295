"""The way in for hooks and `wrap`: from their bytes to one commit, and then to their answers."""

import json
import sqlite3
import threading
import time
from collections import Counter
from collections.abc import Callable, Iterable
from contextlib import nullcontext, suppress
from typing import NamedTuple

from forecalld import log
from forecalld.clients.events import codex, reader, wrap
from forecalld.clients.events.model import Call, Event
from forecalld.clients.project import project_of
from forecalld.config_schema import Config
from forecalld.json_values import Json
from forecalld.outbox.sending import Sending
from forecalld.pipeline import guard, wrap_advice
from forecalld.pipeline.advisor import Advisor, Moment, Start
from forecalld.pipeline.hook_calls import HookCalls, is_ignored_place
from forecalld.pipeline.recorder import RawCall, Recorded, Recorder, Source
from forecalld.privacy import consent
from forecalld.sensor.digests import Digests, lasting_key
from forecalld.sensor.observe import Arrival, agent_of, observe
from forecalld.sensor.shared_calls import SharedCall
from forecalld.sensor.tool_lists import ToolLists
from forecalld.settings import Settings
from forecalld.storage import counters
from forecalld.storage.database import Database
from hook.frame import HINT, SENSOR, TEST_MARK, TOO_LARGE

NO_WORDS = b""


class HookInput(NamedTuple):
    payload: bytes
    flags: str
    nonce: str


class _Taken(NamedTuple):
    recorded: Recorded
    shared: SharedCall
    raw_text: str


class _Advisable(NamedTuple):
    """An event whose answer is worked out once it has been committed."""

    event: Event
    moment: Moment
    # One for each of the moment's calls.
    shared: list[SharedCall]


# The answer itself, or what it is made from. None asks the hook to send its event again.
_Stored = bytes | _Advisable | None


class HookEvents:
    def __init__(self, db: Database, settings: Settings, sending: Sending) -> None:
        self._db, self._settings, self._sending = db, settings, sending
        self._digests = Digests(lasting_key(db))
        self._calls = HookCalls(db, self._digests)
        self.recorder = Recorder(db, self._digests, sending)
        self._advisor, self._tool_lists = Advisor(db), ToolLists(self._digests)
        # Drops are counted here first, since a full disk is one of the reasons for them.
        self.unsaved_drops: Counter[counters.DropReason] = Counter()
        # The thread that works through a long transcript brings its calls in here too.
        self._lock = threading.RLock()

    def take(
        self, inputs: list[HookInput], replies: Iterable[Callable[[bytes | None], None]] = ()
    ) -> list[bytes | None]:
        """The answers, which acknowledge the events. None asks a hook to send its own again.

        Each of `replies` gets its event's answer before the advice in it is written down.
        """
        config = self._settings.current()
        with self._lock, self._advisor.noting_afterwards():
            together = self._store_together(inputs, config) if len(inputs) > 1 else None
            stored = together or (self._store_alone(one, config) for one in inputs)
            answers = [self._answer(one) if isinstance(one, _Advisable) else one for one in stored]
            if self.unsaved_drops:
                self.save_drops()
            for reply, answer in zip(replies, answers, strict=False):
                reply(answer)
        return answers

    def save_drops(self) -> None:
        with self._lock, suppress(sqlite3.Error):
            for reason, number in list(self.unsaved_drops.items()):
                counters.count_drop(self._db, reason, number)
                del self.unsaved_drops[reason]

    def _store_together(
        self, inputs: list[HookInput], config: Config | None
    ) -> list[_Stored] | None:
        """One commit for all. After any trouble nothing is stored, and each is tried alone."""
        drops = self.unsaved_drops.copy()
        try:
            with self.recorder.one_commit():
                return [self._store(one, config) for one in inputs]
        except Exception:  # noqa: BLE001
            self.unsaved_drops = drops
            return None

    def _store_alone(self, given: HookInput, config: Config | None) -> _Stored:
        try:
            return self._store(given, config)
        except sqlite3.Error:
            if self._db.damaged:
                return None
            self._drop("storage_error", given, config)
        except RecursionError:
            self._drop("unreadable", given, config)
        except Exception as error:  # noqa: BLE001
            log.note_bug("an event", error)
            self._drop("bug", given, config)
        return NO_WORDS

    def _drop(
        self, reason: counters.DropReason, given: HookInput, config: Config | None, number: int = 1
    ) -> None:
        """An event that would not have been recorded anyway is no loss."""
        if number and SENSOR in given.flags and (config is None or config.recording(time.time())):
            self.unsaved_drops[reason] += number

    def _store(self, given: HookInput, config: Config | None) -> _Stored:
        payload = reader.parse(given.payload)
        if payload is None:
            self._drop("too_large" if TOO_LARGE in given.flags else "unreadable", given, config)
            return NO_WORDS
        now = time.time()
        event = wrap.read(payload, now) if wrap.matches(payload) else reader.read_event(payload)
        if payload.get(TEST_MARK) is True and event.call:
            return self._show_sample(event, event.call, given, config)
        if config is None:
            if event.call:
                self._drop("bad_config", given, config)
            return NO_WORDS
        if event.opens_conversation or (event.connection and not event.call):
            self._sending.shipper.sync_soon()
        if event.opened_by == "clear":
            self._calls.shared.note_clear(event, now)
        if event.connection:
            self._drop("queue_full", given, config, event.connection.lost)
        return self._record(event, given, config, now)

    def _record(self, event: Event, given: HookInput, config: Config, now: float) -> _Stored:
        is_wanted = not is_ignored_place(event, config)
        sensing = is_wanted and SENSOR in given.flags
        recording = sensing and consent.may_record(config, event.client, event.folder, now)
        advising = is_wanted and HINT in given.flags
        if event.connection:
            # It has no flags of the user's choosing, and its events may have waited for long.
            advising &= config.wrap.hints
            recording &= consent.stood_at(config, (event.call and event.call.made_at) or now)
        if recording:
            self._keep_tool_list(event, config)
        # A transcript's bookmark moves in the same commit as its calls.
        with self.recorder.one_commit() if event.transcript else nullcontext():
            calls = self._transcript_calls(event, given, config, now) if event.transcript else []
            if not (recording or advising):
                return NO_WORDS
            calls += self._calls.own(event, given.nonce, config, now)
            taken = self._record_once(calls, Source(event, config, recording))
        if not advising:
            return NO_WORDS
        event = event._replace(conversation=self._calls.shared.conversation_of(event))
        moment = self._moment(event, config, now, [one.recorded for one in taken], recording)
        errors = {one.recorded.call.id: one.raw_text for one in taken}
        return _Advisable(event, moment._replace(errors=errors), [one.shared for one in taken])

    def _keep_tool_list(self, event: Event, config: Config) -> None:
        if event.connection and event.connection.listed and event.loaded:
            server = self._calls.directory.target(event, event.loaded[0], config.clients)
            if not server.ours:
                self._tool_lists.take(event.connection.id, server, event.connection.listed, config)

    def _record_once(self, calls: list[RawCall], source: Source) -> list[_Taken]:
        """A call that the other route has told of keeps its id, and so is not counted again."""
        taken = []
        for raw in calls:
            shared = self._calls.shared.meet(source.event, raw.call, raw.callee, raw.id, raw.at)
            filed = source._replace(event=shared.filed(source.event))
            once = raw._replace(id=self._calls.stored_id(raw, shared))
            for seen in self.recorder.record([once], filed):
                shared.group_ids = seen.group_ids or shared.group_ids
                groups = shared.group_ids if shared.came_twice else seen.group_ids
                taken.append(_Taken(Recorded(seen.call, groups), shared, raw.call.text))
        return taken

    def _transcript_calls(
        self, event: Event, given: HookInput, config: Config, now: float
    ) -> list[RawCall]:
        def on_unknown(number: int) -> None:
            self._drop("unknown_transcript", given, config, number)

        def come_back() -> None:
            # As an event of its own, so that it falls under the settings of that moment.
            self.take([HookInput(json.dumps(codex.end_of_turn(event)).encode(), given.flags, "")])

        return self._calls.in_transcript(event, config, now, on_unknown, come_back)

    def _moment(
        self, event: Event, config: Config, now: float, calls: list[Recorded], recording: bool
    ) -> Moment:
        directory, start = self._calls.directory, None
        if event.opens_conversation:
            servers = list(directory.servers(event, config.clients).items())
            start = Start(servers, forgot=event.opened_by in ("clear", "compact"))
        return Moment(
            now,
            config,
            agent_of(event, self._digests),
            self._digests.lasting(project_of(event.folder)),
            event.client,
            calls,
            recording,
            can_tell=event.answer is not None,
            start=start,
            loaded=directory.loaded(event, config.clients),
            folder=event.folder,
        )

    def _answer(self, stored: _Advisable) -> bytes:
        event, moment, shared = stored
        # The event is committed by now, so trouble with its answer must not count as a drop.
        with log.border("a hint"), suppress(sqlite3.Error, RecursionError):
            if event.connection and event.loaded:
                return wrap_advice.for_tool_list(self._advisor, event, moment)
            moment = wrap_advice.without_advised(self._advisor, moment, shared)
            if event.planned and moment.config.advice.guard:
                # Codex's failures are only seen now, and the guard must know of them.
                self._advisor.advise(moment._replace(can_tell=False))
                moment = moment._replace(calls=())
                if verdict := self._guard(event, event.planned, moment):
                    return json.dumps(verdict).encode() + b"\n"
            hint = self._advisor.advise(moment)
            for one in shared:
                # A hook that cannot answer now holds its advice for a later event.
                one.is_advised |= bool(hint) or not (event.answer or event.connection)
            if hint and event.answer:
                return json.dumps(event.answer(hint)).encode() + b"\n"
        return NO_WORDS

    def _guard(self, event: Event, planned: Call, moment: Moment) -> Json | None:
        callee = self._calls.directory.target(event, planned, moment.config.clients)
        looked_at = Source(event, moment.config, recording=False)
        for seen in self.recorder.record([RawCall("", moment.at, callee, planned)], looked_at):
            return guard.answer(self._db, self._advisor, event, moment, seen.call)
        return None

    def _show_sample(
        self, event: Event, call: Call, given: HookInput, config: Config | None
    ) -> bytes:
        arrival = Arrival("", time.time(), self._calls.directory.target(event, call, {}), "")
        seen = observe(event, call, arrival, config or Config(), self._digests)
        recording = SENSOR in given.flags and config and config.recording(time.time())
        shown = {"text": seen.text, "args_shape": seen.args_shape, "recording": bool(recording)}
        return json.dumps({TEST_MARK: shown}).encode()
