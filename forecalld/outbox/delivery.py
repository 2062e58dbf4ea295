"""Sends one batch, and says what became of each event in it."""

import gzip
import threading
import time
from collections import deque
from collections.abc import Sequence
from dataclasses import dataclass, field

from forecalld.errors import ForecallError
from forecalld.log import border
from forecalld.net.fetch import Answer, TimedOut, Unreachable
from forecalld.net.link import Link
from forecalld.net.retry import retry_after
from forecalld.outbox.batch_size import BatchSize
from forecalld.outbox.queue import Queued

BATCH_FEATURE = "batch"
CONNECTIONS = 4
# After this many failures in a row the server is taken to be down, and the rest are spared.
FAILURES_TO_HALT = 4
KEY_REFUSED = (401, 402, 403)
# These say nothing against the event: the address or the moment is wrong.
NOT_THE_EVENTS_FAULT = (404, 405, 407, 408, 410, 421, 425, 429)
# How a proxy says that the request, or the server's answer, took too long.
TOO_SLOW = (408, 504)


@dataclass
class Result:
    """Events in none of the lists were not tried."""

    sent: list[Queued] = field(default_factory=list)
    rejected: list[Queued] = field(default_factory=list)
    failed: list[Queued] = field(default_factory=list)
    problem: ForecallError | None = None
    key_refused: bool = False
    retry_after: float = 0.0
    failures_in_a_row: int = 0

    @property
    def halted(self) -> bool:
        asked_to_stop = self.key_refused or self.retry_after > 0
        return asked_to_stop or self.failures_in_a_row >= FAILURES_TO_HALT

    def accept(self, event: Queued) -> None:
        self.sent.append(event)
        self.failures_in_a_row = 0

    def fail(self, events: Sequence[Queued], problem: ForecallError) -> None:
        self.failed += events
        self.failures_in_a_row += 1
        self.problem = problem


def deliver(
    link: Link, events: Sequence[Queued], stop: threading.Event, size: BatchSize | None = None
) -> Result:
    result = Result()
    if BATCH_FEATURE in link.features:
        _send_batches(link, events, result, stop, size or BatchSize())
    else:
        _send_singly(link, deque(events), result, stop)
    return result


def _send_singly(link: Link, unsent: deque[Queued], result: Result, stop: threading.Event) -> None:
    def work() -> None:
        with border("a delivery"):
            while not result.halted and not stop.is_set():
                try:
                    event = unsent.popleft()
                except IndexError:
                    return
                _send_one(link, event, result)

    # Not a ThreadPoolExecutor, whose threads would keep a stopping daemon waiting on the network.
    more = min(CONNECTIONS, len(unsent)) - 1
    workers = [threading.Thread(target=work, daemon=True) for _ in range(more)]
    for worker in workers:
        worker.start()
    work()
    for worker in workers:
        worker.join()


def _send_one(link: Link, event: Queued, result: Result) -> None:
    try:
        answer = link.post("/sensor", event.body, {"Idempotency-Key": event.id})
    except Unreachable as problem:
        result.fail([event], problem)
        return
    if 200 <= answer.status < 300:
        result.accept(event)
    elif _blames_the_event(answer.status):
        result.rejected.append(event)
    else:
        _note_refusal(link, answer, [event], result)


def _send_batches(
    link: Link, events: Sequence[Queued], result: Result, stop: threading.Event, size: BatchSize
) -> None:
    """A batch that is too large, or too slow, goes again in halves."""
    waiting = deque([events])
    while waiting and BATCH_FEATURE in link.features and not (result.halted or stop.is_set()):
        batch = waiting.popleft()
        if len(batch) > size.events:
            waiting.extendleft([batch[size.events :], batch[: size.events]])
        elif not _send_together(link, batch, result, size):
            half = (len(batch) + 1) // 2
            waiting.extendleft([batch[half:], batch[:half]])


def _send_together(link: Link, events: Sequence[Queued], result: Result, size: BatchSize) -> bool:
    """False if the batch is to be split."""
    try:
        answer = link.post("/sensor/batch", _packed(events), {"Content-Encoding": "gzip"})
    except TimedOut as problem:
        return _note_timeout(events, problem, result, size)
    except Unreachable as problem:
        result.fail(events, problem)
        return True
    if answer.status in TOO_SLOW and "Retry-After" not in answer.headers:
        said = ForecallError(f"{link.origin} answered HTTP {answer.status}")
        return _note_timeout(events, said, result, size)
    if 200 <= answer.status < 300:
        size.note_answer()
        _note_verdicts(link, answer, events, result)
    elif answer.status in (404, 405):
        # The server has stopped offering batches; the next round sends these one by one.
        link.features -= {BATCH_FEATURE}
    elif not _blames_the_event(answer.status):
        _note_refusal(link, answer, events, result)
    elif len(events) == 1:
        result.rejected += events
    else:
        return False
    return True


def _note_timeout(
    events: Sequence[Queued], problem: ForecallError, result: Result, size: BatchSize
) -> bool:
    """False if halves are worth trying now. `size` carries the halving over to the next round."""
    if len(events) > 1:
        size.note_timeout(len(events))
        if result.failures_in_a_row + 1 < FAILURES_TO_HALT:
            result.failures_in_a_row += 1
            return False
    result.fail(events, problem)
    return True


def _packed(events: Sequence[Queued]) -> bytes:
    items = (
        b'{"id":"%b","body":%b,"detail":%b}' % (e.id.encode(), e.body, e.detail) for e in events
    )
    return gzip.compress(b'{"observations":[%b]}' % b",".join(items), compresslevel=1)


def _note_verdicts(link: Link, answer: Answer, events: Sequence[Queued], result: Result) -> None:
    try:
        verdicts = {item["id"]: item["status"] for item in answer.json()["results"]}
    except (KeyError, TypeError):
        verdicts = {}
    for event in events:
        verdict = verdicts.get(event.id)
        if verdict in ("accepted", "duplicate"):
            result.accept(event)
        elif verdict == "rejected":
            result.rejected.append(event)
        else:
            result.fail([event], ForecallError(f"{link.origin} gave no result for an event"))


def _blames_the_event(status: int) -> bool:
    return 400 <= status < 500 and status not in KEY_REFUSED + NOT_THE_EVENTS_FAULT


def _note_refusal(link: Link, answer: Answer, events: Sequence[Queued], result: Result) -> None:
    said = f"{link.origin} answered HTTP {answer.status}"
    wait = retry_after(answer.headers.get("Retry-After", ""), time.time())
    result.retry_after = max(result.retry_after, wait)
    if answer.status in KEY_REFUSED:
        result.key_refused = True
        problem = ForecallError(
            f"{said}: it refused the key; the queue is kept",
            "run `forecall setup --key KEY` with a valid agent key",
        )
    elif answer.status in (404, 405, 410) or 300 <= answer.status < 400:
        problem = ForecallError(said, "check the address; redirects are not followed")
    else:
        problem = ForecallError(said)
    result.fail(events, problem)
