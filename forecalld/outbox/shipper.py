"""The thread that empties the queue: when to send, and when to wait."""

import sqlite3
import threading
import time
from collections import deque
from collections.abc import Callable
from typing import NamedTuple

from forecalld.config_schema import Network
from forecalld.errors import ForecallError
from forecalld.log import border
from forecalld.net import addresses
from forecalld.net.link import Link
from forecalld.outbox import ceiling, queue
from forecalld.outbox.backoff import Backoff
from forecalld.outbox.batch_size import MAX_BATCH_EVENTS, BatchSize
from forecalld.outbox.delivery import BATCH_FEATURE, Result, deliver
from forecalld.storage import counters
from forecalld.storage.database import Database

BATCH_EVENTS = 100
BATCH_SECONDS = 1.0
SYNC_FEATURE = "sync"
SYNC_SECONDS = 60.0
REFUSED_KEY_SECONDS = 300.0
REMEMBERED_SENT = 100
# Sending takes the interpreter from the hooks, so it waits for the end of a burst, within reason.
BURST_ENDS_SECONDS = 0.05
MAX_GIVE_WAY_SECONDS = 5.0


class Route(NamedTuple):
    origin: str
    key: str
    network: Network


def _is_hosted(link: Link) -> bool:
    return link.origin == addresses.origin(addresses.HOSTED_MCP_URL)


class Shipper:
    def __init__(
        self,
        db: Database,
        route: Callable[[], Route | None],
        sync: Callable[[Link], None],
        admit: Callable[[list[queue.Queued], bool], list[queue.Queued]] = lambda events, _: events,
    ) -> None:
        """`route` is asked before each batch, and gives None while nothing may be sent.

        `admit` gives what may be sent of a batch, and is told if it may be for a team's server.
        """
        self._db, self._find_route, self._sync, self._admit = db, route, sync, admit
        self.recently_sent: deque[queue.Queued] = deque(maxlen=REMEMBERED_SENT)
        self.key_refused = self.failing = False
        self._route: Route | None = None
        self._link: Link | None = None
        self._greeted = False
        self._batch_size = BatchSize()
        # Apart, so that an event which always fails does not delay new ones.
        self._new_events, self._retries = Backoff(), Backoff()
        self._server_asked_until = self._next_sync = self._burst_until = 0.0
        self._arrived = 0
        self._flushes: deque[threading.Event] = deque()
        self._wake, self._hurry, self._stop = (threading.Event() for _ in range(3))
        self._thread = threading.Thread(target=self._run, name="shipper", daemon=True)

    def start(self) -> None:
        self._wake.set()
        self._thread.start()

    def stop(self, seconds: float) -> None:
        """A batch still under way after that long stays queued, and is sent again."""
        for signal in (self._stop, self._wake, self._hurry):
            signal.set()
        if self._thread.is_alive():
            self._thread.join(seconds)

    def event_queued(self) -> None:
        self._arrived += 1
        if self._arrived == 1:
            self._wake.set()
        elif self._arrived == BATCH_EVENTS:
            self._hurry.set()

    def note_burst(self) -> None:
        """For when hooks are waiting in line."""
        self._burst_until = time.monotonic() + BURST_ENDS_SECONDS

    def sync_soon(self) -> None:
        self._next_sync = 0.0
        self._wake.set()

    def tick(self, has_queue: bool) -> None:
        """To be called every few seconds, so that a corrected key or setting is noticed."""
        if has_queue or self.failing or time.monotonic() >= self._next_sync:
            self._wake.set()
        if link := self._link:
            link.cut_off_overdue()

    def flush(self, seconds: float) -> bool:
        """Sends and syncs now, whatever the back-off. False if that is still going on."""
        done = threading.Event()
        self._flushes.append(done)
        self._wake.set()
        self._hurry.set()
        return done.wait(seconds)

    def _run(self) -> None:
        while not self._stop.is_set():
            if self._wake.wait(self._seconds_to_retry()):
                self._hurry.wait(BATCH_SECONDS)
            self._wake.clear()
            self._hurry.clear()
            self._arrived = 0
            flushes = [self._flushes.popleft() for _ in range(len(self._flushes))]
            with border("a batch"):
                self._ship(urged=bool(flushes))
            for done in flushes:
                done.set()

    def _seconds_to_retry(self) -> float | None:
        waits = (backoff.until - time.monotonic() for backoff in (self._new_events, self._retries))
        return min((wait for wait in waits if wait > 0), default=None)

    def _ship(self, urged: bool) -> None:
        try:
            try:
                self._drain(urged)
            except ForecallError as problem:
                self._new_events.fail()
                self._report(problem)
        except sqlite3.Error:
            # The queue is as it was, and the daemon's next write reports what is wrong.
            self._new_events.fail()

    def _drain(self, urged: bool) -> None:
        sent_any = False
        while (link := self._next_turn(urged)) and self._may_send(urged):
            self._greet(link)
            self._note_ceiling(link)
            size = MAX_BATCH_EVENTS if BATCH_FEATURE in link.features else BATCH_EVENTS
            retries = urged or self._retries.over
            events = queue.next_batch(self._db, link.origin, size, retries=retries)
            allowed = self._admit(events, self._may_be_team(link))
            result = deliver(link, allowed, self._stop, self._batch_size) if allowed else Result()
            self._note_ceiling(link)
            self._settle(result)
            sent_any |= bool(result.sent)
            if result.failed and not (result.sent and queue.has_untried(self._db)):
                return
            if not events or (len(events) < size and not urged):
                self._finish(link, urged or sent_any)
                return

    def _next_turn(self, urged: bool) -> Link | None:
        deadline = time.monotonic() + (0 if urged else MAX_GIVE_WAY_SECONDS)
        while time.monotonic() < min(self._burst_until, deadline) and not self._stop.is_set():
            self._stop.wait(BURST_ENDS_SECONDS)
        return self._open_link()

    def _may_send(self, urged: bool) -> bool:
        allowed = time.monotonic() >= self._server_asked_until and not self._stop.is_set()
        return allowed and (urged or self._new_events.over)

    def _open_link(self) -> Link | None:
        route = self._find_route()
        if route != self._route:
            if self._link:
                self._link.close()
            self._route, self._link, self._greeted, self.key_refused = route, None, False, False
            self._server_asked_until = self._next_sync = 0.0
            self._new_events.reset()
            self._retries.reset()
            self._batch_size = BatchSize()
        if route and not self._link:
            self._link = Link(*route)
        return self._link

    def _greet(self, link: Link) -> None:
        """A team's server names its features in any answer; the hosted service is never asked."""
        if not (self._greeted or _is_hosted(link)):
            status = link.request("GET", "/healthz").status
            self._greeted = status not in (502, 503, 504)

    def _note_ceiling(self, link: Link) -> None:
        if link.ceiling is not None:
            ceiling.write(self._db, link.ceiling)

    def _may_be_team(self, link: Link) -> bool:
        return bool(link.features) or not (self._greeted or _is_hosted(link))

    def _settle(self, result: Result) -> None:
        if not (result.sent or result.rejected or result.failed):
            return
        with self._db.transaction():
            queue.mark_sent(self._db, result.sent)
            queue.drop(self._db, result.rejected, "rejected")
            queue.mark_tried(self._db, result.failed)
            self._report(result.problem)
        self.recently_sent.extend(sorted(result.sent))
        self._back_off(result)
        if not queue.waiting(self._db):
            self._db.scrub()

    def _back_off(self, result: Result) -> None:
        self.key_refused = result.key_refused
        self._server_asked_until = time.monotonic() + result.retry_after
        wait = REFUSED_KEY_SECONDS if result.key_refused else result.retry_after
        new_ones_failed = any(not event.attempts for event in result.failed)
        if wait or (new_ones_failed and not result.sent):
            self._new_events.fail(wait)
        else:
            self._new_events.reset()
        if result.sent:
            self._retries.reset()
        if result.failed:
            self._retries.fail(wait)

    def _finish(self, link: Link, sync_now: bool) -> None:
        if sync_now or time.monotonic() >= self._next_sync:
            if SYNC_FEATURE in link.features:
                self._sync(link)
                self._note_ceiling(link)
            self._next_sync = time.monotonic() + SYNC_SECONDS
        if not queue.waiting(self._db):
            self._report(None)

    def _report(self, problem: ForecallError | None) -> None:
        self.failing = problem is not None
        note = problem and {"message": str(problem), "hint": problem.hint, "at": time.time()}
        if note or counters.read_note(self._db, counters.DELIVERY_ERROR):
            counters.write_note(self._db, counters.DELIVERY_ERROR, note)
