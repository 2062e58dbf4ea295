"""Everything that the daemon does, wired together."""

import os
import sqlite3
import threading
import time
from collections.abc import Callable
from contextlib import suppress

from forecalld import __version__, paths
from forecalld.daemon import memory
from forecalld.daemon.frames import Frame
from forecalld.daemon.importing import Importing
from forecalld.daemon.kb_requests import KbRequests
from forecalld.daemon.requests import answer_request
from forecalld.daemon.server import Delivery, Reply
from forecalld.daemon.watching import Watching
from forecalld.json_values import Json
from forecalld.log import border
from forecalld.outbox import queue
from forecalld.outbox.sending import Sending
from forecalld.pipeline import tidying
from forecalld.pipeline.hook_events import HookEvents, HookInput
from forecalld.settings import Settings
from forecalld.storage import counters, daemon_database
from forecalld.storage.database import Database

TIDY_SECONDS = 3600.0
TIDY_EVENTS = 5000
TRIM_EVENTS = 1000
STOP_SECONDS = 2.0
BURST_EVENTS = 4


class App:
    def __init__(self, db: Database) -> None:
        self._db = db
        self.settings = Settings()
        self._sending = Sending(db, self.settings)
        self._watching = Watching(db, self.settings.current)
        self._events = HookEvents(db, self.settings, self._sending)
        self._importing = Importing(db, self.settings.current)
        self._starter = threading.Thread(target=self._start_background, daemon=True)
        self._start_lock = threading.Lock()
        self._workers: list[threading.Thread] = []
        self._next_tidy, self._tidied_at_event, self._trimmed_at_event = 0.0, 0, 0
        background = {"flush": self._sending.flush, **self._watching.requests()}
        self._handlers: dict[str, Callable[[Json], object]] = {
            "ping": self._ping,
            "check": self._check,
            "outbox.discard": self._sending.discard,
            "outbox.log": self._sending.log,
            **self._importing.handlers(),
            **KbRequests(db, self.settings.current).handlers(),
            **{op: self._after_start(handler) for op, handler in background.items()},
        }

    def take_events(self, events: list[Delivery]) -> None:
        if len(events) >= BURST_EVENTS:
            self._sending.shipper.note_burst()
        inputs = [HookInput(frame.payload, frame.flags, frame.nonce) for frame, _ in events]
        with self._importing.held_back():
            self._events.take(inputs, [reply for _, reply in events])

    def take_request(self, frame: Frame, reply: Reply) -> None:
        """A request may be slow, and gets a thread."""
        self._work(lambda: reply(answer_request(frame.payload, self._handlers)))

    def start(self) -> None:
        """Loads the HTTP client and watchdog, on a thread, once the first hooks are answered."""
        with self._start_lock:
            if self._starter.ident is None:
                self._starter.start()

    def tick(self) -> None:
        self.start()
        self._events.save_drops()
        with suppress(sqlite3.Error):
            self._sending.tick()
            if (config := self.settings.current()) and not config.advice.values:
                tidying.forget_values(self._db)
        recorded = self._events.recorder.recorded
        if recorded - self._trimmed_at_event >= TRIM_EVENTS and not self._has_queue():
            self._trimmed_at_event = recorded
            memory.give_back()
        busy = recorded - self._tidied_at_event >= TIDY_EVENTS
        if busy or time.monotonic() >= self._next_tidy:
            self._next_tidy = time.monotonic() + TIDY_SECONDS
            self._tidied_at_event = recorded
            self._work(self._tidy)

    def has_work(self) -> bool:
        """Whether there is something to watch or to send."""
        config = self.settings.current()
        return self._watching.active or (
            self._has_queue() and bool(config and config.sensor.enabled)
        )

    def stop(self) -> None:
        deadline = time.monotonic() + STOP_SECONDS
        if self._starter.ident is not None:
            self._starter.join(STOP_SECONDS)
            self._sending.shipper.stop(STOP_SECONDS / 2)
            self._watching.stop()
        for worker in self._workers:
            worker.join(max(0, deadline - time.monotonic()))
        self._events.save_drops()

    def _work(self, job: Callable[[], None]) -> None:
        worker = threading.Thread(target=job, daemon=True)
        self._workers = [*filter(threading.Thread.is_alive, self._workers), worker]
        worker.start()

    def _start_background(self) -> None:
        self._sending.shipper.start()
        with border("the watches"), suppress(sqlite3.Error):
            self._watching.start()

    def _after_start(self, handler: Callable[[Json], object]) -> Callable[[Json], object]:
        def run(params: Json) -> object:
            self.start()
            self._starter.join()
            return handler(params)

        return run

    def _has_queue(self) -> bool:
        with suppress(sqlite3.Error):
            return queue.waiting(self._db) > 0
        return False

    def _tidy(self) -> None:
        with border("tidying"), suppress(sqlite3.Error):
            counters.forget_old(self._db, time.time())
            if config := self.settings.current():
                tidying.tidy(self._db, config, time.time())
            self._db.scrub()

    def _ping(self, _: Json) -> Json:
        config = self.settings.current()
        unsaved = dict(self._events.unsaved_drops)
        full = {
            "message": "the daemon cannot write to its database, and is dropping events",
            "hint": "make room on the disk",
        }
        return {
            "pid": os.getpid(),
            "version": __version__,
            "root": paths.package_root(),
            "destination": self._sending.destination(config) if config else "",
            "unsaved_drops": unsaved,
            "problems": [full] if unsaved else [],
        }

    def _check(self, _: Json) -> Json:
        daemon_database.check(self._db)
        return {"damaged": self._db.damaged}
