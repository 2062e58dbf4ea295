"""Hook events, from their frames to their commit and their answers."""

import json
import os
import sqlite3
import time
from collections import Counter
from collections.abc import Callable
from functools import partial

from forecalld import log
from forecalld.clients.events import codex, reader
from forecalld.clients.events.model import Call, Event
from forecalld.clients.project import project_of
from forecalld.config import Config
from forecalld.daemon.advice import Advice
from forecalld.daemon.frames import Frame
from forecalld.daemon.learning import Learning
from forecalld.observation import Observation
from forecalld.outbox.sending import Sending
from forecalld.privacy import ignore
from forecalld.sensor.digests import Digests
from forecalld.sensor.directory import Directory
from forecalld.sensor.observe import Arrival, observe
from forecalld.sensor.twins import Twins
from forecalld.settings import Settings
from forecalld.storage import counters
from forecalld.storage.database import Database
from hook.frame import HINT, SENSOR, TEST_MARK, TOO_LARGE

KEY_NOTE = "digest_key"
# Called once the event is committed.
Answer = Callable[[], bytes | None]


class Intake:
    def __init__(
        self, db: Database, settings: Settings, sending: Sending, learning: Learning
    ) -> None:
        self._db, self._settings, self._sending, self._learning = db, settings, sending, learning
        self._digests = Digests(_lasting_key(db))
        self._directory, self._twins = Directory(), Twins(self._digests)
        self._advice = Advice(learning)
        self.recorded = 0
        # Drops are counted here first, since a full disk is one of the reasons for them.
        self.unsaved_drops: Counter[counters.DropReason] = Counter()

    def take(self, frames: list[Frame]) -> list[bytes | None]:
        """The answers, which acknowledge the events. None asks a hook to send its own again."""
        config = self._settings.current()
        together = self._store_together(frames, config) if len(frames) > 1 else None
        answers = [answer() for answer in together or (self._store(f, config) for f in frames)]
        self.save_drops()
        return answers

    def save_drops(self) -> None:
        try:
            for reason, number in list(self.unsaved_drops.items()):
                counters.count_drop(self._db, reason, number)
                del self.unsaved_drops[reason]
        except sqlite3.Error:
            return

    def _store_together(self, frames: list[Frame], config: Config | None) -> list[Answer] | None:
        """One commit for all. After any trouble nothing is stored, and each is tried alone."""
        drops = self.unsaved_drops.copy()
        try:
            with self._db.transaction():
                return [self._handle(frame, config) for frame in frames]
        except Exception:  # noqa: BLE001
            self.unsaved_drops = drops
            return None

    def _store(self, frame: Frame, config: Config | None) -> Answer:
        try:
            return self._handle(frame, config)
        except sqlite3.Error:
            if self._db.damaged:
                return lambda: None
            self._drop("storage_error", frame, config)
        except RecursionError:
            self._drop("unreadable", frame, config)
        except Exception as error:  # noqa: BLE001
            log.note_bug("an event", error)
            self._drop("bug", frame, config)
        return _no_words

    def _drop(self, reason: counters.DropReason, frame: Frame, config: Config | None) -> None:
        """An event that would not have been recorded anyway is no loss."""
        if SENSOR in frame.flags and (config is None or config.recording(time.time())):
            self.unsaved_drops[reason] += 1

    def _handle(self, frame: Frame, config: Config | None) -> Answer:
        payload = reader.parse(frame.payload)
        if payload is None:
            self._drop("too_large" if TOO_LARGE in frame.flags else "unreadable", frame, config)
            return _no_words
        event = reader.read_event(payload)
        if payload.get(TEST_MARK) is True and event.call:
            shown = self._show_sample(event, event.call, frame, config)
            return lambda: shown
        if config is None:
            if event.call:
                self._drop("bad_config", frame, config)
            return _no_words
        if event.opens_conversation:
            self._sending.shipper.sync_soon()
        ignored = ignore.ignores_folder(config.ignore, event.folder)
        sensing = SENSOR in frame.flags and event.client not in config.sensor.without
        recording = sensing and config.recording(time.time()) and not ignored
        hinting = HINT in frame.flags and not ignored
        with self._db.transaction():
            calls = self._calls(event, frame, config)
            observations = self._observations(event, calls, config) if recording or hinting else []
            if recording:
                for observation in observations:
                    self._record(observation, config)
        return partial(self._answer, event, observations, recording) if hinting else _no_words

    def _calls(self, event: Event, frame: Frame, config: Config) -> list[tuple[str, Call]]:
        """The event's calls, each with its id, after any that its transcript has gained."""
        digest = self._digests.lasting
        calls = self._transcript_calls(event, frame, config) if event.transcript else []
        if event.call:
            call_id = event.call.call_id or frame.nonce
            calls.append((digest(event.conversation, call_id, event.name.lower()), event.call))
        return calls

    def _transcript_calls(
        self, event: Event, frame: Frame, config: Config
    ) -> list[tuple[str, Call]]:
        """Read while paused too: the bookmark must pass what may never be recorded."""
        digest = self._digests.lasting
        file = digest(event.transcript)
        position = counters.read_bookmark(self._db, file)
        # What an unknown conversation holds when it is resumed is from before the user's consent.
        is_old = not position and event.opens_conversation and event.opened_by == "resume"
        start = codex.end_of(event.transcript) if is_old else position
        reading = codex.read_transcript(event.transcript, start)
        if reading.position != position:
            counters.write_bookmark(self._db, file, reading.position, time.time())
        for _ in range(reading.unknown):
            self._drop("unknown_transcript", frame, config)
        return [
            (digest(event.conversation, call.call_id or f"{position}+{number}", "transcript"), call)
            for number, call in enumerate(reading.calls)
            if not (call.made_at and config.was_paused(call.made_at))
        ]

    def _observations(
        self, event: Event, calls: list[tuple[str, Call]], config: Config
    ) -> list[Observation]:
        observations = []
        for event_id, call in calls:
            target = self._directory.target(event, call, config.clients)
            event_id = self._twins.first_id(event, call, target.tool, event_id)
            if not target.ours and not ignore.ignores_tool(config.ignore, *target):
                destination = self._sending.destination_of(event.client, call.made_at, config)
                arrival = Arrival(event_id, time.time(), target, destination)
                observations.append(observe(event, call, arrival, config, self._digests))
        return observations

    def _record(self, observation: Observation, config: Config) -> None:
        if not counters.is_new(self._db, observation.id, observation.at):
            return
        counters.count(self._db, "seen")
        counters.count(self._db, "failed", observation.failed)
        names = ("at", "client", "server", "tool", "outcome")
        counters.write_note(
            self._db, counters.LAST_EVENT, {n: getattr(observation, n) for n in names}
        )
        self._sending.put(observation, config)
        self._learning.record(observation)
        self.recorded += 1

    def _answer(self, event: Event, observations: list[Observation], recorded: bool) -> bytes:
        # The event is committed by now, so trouble with its hint must not count as a drop.
        with log.border("a hint"):
            digest = self._digests.lasting
            conversation = digest(event.conversation)
            project = digest(project_of(event.folder)) if event.opens_conversation else ""
            hint = self._advice.hint(event, conversation, project, observations, recorded)
            if hint and event.answer:
                return json.dumps(event.answer(hint)).encode() + b"\n"
        return b""

    def _show_sample(self, event: Event, call: Call, frame: Frame, config: Config | None) -> bytes:
        arrival = Arrival("", time.time(), self._directory.target(event, call, {}), "")
        seen = observe(event, call, arrival, config or Config(), self._digests)
        recording = SENSOR in frame.flags and config and config.recording(time.time())
        shown = {"text": seen.text, "args_shape": seen.args_shape, "recording": bool(recording)}
        return json.dumps({TEST_MARK: shown}).encode()


def _no_words() -> bytes:
    return b""


def _lasting_key(db: Database) -> bytes:
    if not (key := counters.read_note(db, KEY_NOTE)):
        key = os.urandom(32).hex()
        counters.write_note(db, KEY_NOTE, key)
    return bytes.fromhex(key)
