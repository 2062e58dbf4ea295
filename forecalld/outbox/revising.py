"""Makes what is already queued obey stricter settings, without holding up the hooks."""

import sqlite3
import threading
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple

from forecalld.config import Config
from forecalld.log import border
from forecalld.outbox import bodies, queue
from forecalld.outbox.queue import Queued
from forecalld.privacy import gate
from forecalld.privacy.echoes import without_possible_echoes
from forecalld.storage import counters
from forecalld.storage.database import Database

ECHO_FREE_SINCE = "echo_free_since"
# A queue up to this size is revised before the caller goes on.
SHORT_QUEUE_BYTES = 256 * 1024
# A thread that computes keeps the interpreter from the hooks, so it rests often, and for longer.
WORK_SECONDS = 0.001
REST_FACTOR = 3
MAX_REST_SECONDS = 0.05
CHECKPOINT_EVENTS = 200


class _Revision(NamedTuple):
    config: Config
    # Later events were queued under these settings, or under newer ones.
    last_seq: int


class Reviser:
    """Nothing need wait for a revision: `passed` does its part for the events that are wanted."""

    def __init__(self, db: Database) -> None:
        self._db = db
        self._echo_free_since = _echo_free_since(db)
        self._unfinished: list[_Revision] = []
        self._working = threading.Lock()

    def begin(self, config: Config) -> None:
        self._unfinished.append(_Revision(config, queue.last_seq(self._db)))

    def carry_on(self) -> None:
        """Does nothing while a revision is running. One that the disk has stopped starts again."""
        if not self._unfinished:
            return
        is_short = queue.waiting_bytes(self._db) <= SHORT_QUEUE_BYTES
        if not self._working.acquire(blocking=False):
            return
        if is_short:
            self._work()
        else:
            threading.Thread(target=self._work, name="reviser", daemon=True).start()

    def passed(
        self, events: Sequence[Queued], config: Config | None, to_team: bool = False
    ) -> list[Queued]:
        """What is left of these after each unfinished revision, and under `config`."""
        # Taken before the events are read again, so that a revision cannot end unseen in between.
        revisions = list(self._unfinished)
        stored = queue.read_again(self._db, events)
        left = (self._revised(event, revisions, config, to_team) for event in _paced(stored))
        return [event for event in left if event]

    def _work(self) -> None:
        try:
            with border("revising the queue"), suppress(sqlite3.Error):
                while revisions := list(self._unfinished):
                    self._revise_all(revisions)
                    del self._unfinished[: len(revisions)]
        finally:
            self._working.release()

    def _revise_all(self, revisions: list[_Revision]) -> None:
        for number, event in enumerate(_paced(queue.everything(self._db)), start=1):
            if event.seq > revisions[-1].last_seq:
                break
            self._revised(event, revisions, None)
            if number % CHECKPOINT_EVENTS == 0:
                self._db.checkpoint_aside()
        self._db.scrub()

    def _revised(
        self,
        event: Queued,
        revisions: list[_Revision],
        config: Config | None,
        to_team: bool = False,
    ) -> Queued | None:
        """What the gate takes out is taken out of the queue too, for good."""
        configs = [one.config for one in revisions if event.seq <= one.last_seq]
        if config and config not in configs:
            configs.append(config)
        stored: Queued | None = event
        while stored:
            stricter = self._through_gate(stored, configs, to_team)
            if stricter is None:
                queue.drop(self._db, [stored], "withdrawn")
            elif stricter is stored or queue.replace(self._db, stored, stricter):
                return stricter
            # Another thread may revise, send or drop the event at any moment.
            stored = queue.read(self._db, event.seq)
        return None

    def _through_gate(self, event: Queued, configs: list[Config], to_team: bool) -> Queued | None:
        allowed = call = bodies.from_queued(event)
        if call.failed and call.at < self._echo_free_since:
            text, line = map(without_possible_echoes, (call.text, call.error_line))
            allowed = replace(call, text=text, error_line=line)
        for config in configs:
            if (left := gate.outgoing_call(allowed, config, to_team)) is None:
                return None
            allowed = left
        if allowed == call:
            return event
        return bodies.as_queued(allowed)._replace(seq=event.seq, attempts=event.attempts)


def _echo_free_since(db: Database) -> float:
    """What the first release left in the queue may repeat prose from a call's arguments."""
    since = counters.read_note(db, ECHO_FREE_SINCE)
    if since is None:
        since = time.time() if queue.waiting(db) else 0.0
        # On a full disk, the next start takes more of the queue to be old, which is safe.
        with suppress(sqlite3.OperationalError), db.transaction():
            counters.write_note(db, ECHO_FREE_SINCE, since)
    return float(since)


def _paced(events: Iterable[Queued]) -> Iterator[Queued]:
    began = time.monotonic()
    for event in events:
        if (taken := time.monotonic() - began) >= WORK_SECONDS:
            time.sleep(min(taken * REST_FACTOR, MAX_REST_SECONDS))
            began = time.monotonic()
        yield event
