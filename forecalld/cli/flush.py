"""`forecall flush`: send the queue now."""

import time
from argparse import ArgumentParser, Namespace

from forecalld import config
from forecalld.cli.options import positive_number
from forecalld.cli.output import print_error, say
from forecalld.control import daemon_client
from forecalld.errors import ForecallError
from forecalld.outbox import queue
from forecalld.storage import counters, database
from forecalld.text import counted

ATTEMPT_SECONDS = 30.0
PAUSE_SECONDS = 0.5
_KEEPS_TRYING = "the daemon keeps trying by itself"


def configure(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--timeout",
        type=positive_number,
        default=30.0,
        metavar="S",
        help="give up after this many seconds (default: 30)",
    )


def run(args: Namespace) -> int:
    deadline = time.monotonic() + args.timeout
    daemon_client.start()
    sent_before = _sent()
    while True:
        seconds = min(ATTEMPT_SECONDS, max(0.0, deadline - time.monotonic()))
        attempt = daemon_client.request("flush", seconds=seconds)
        waiting, problem = _queue_state()
        barrier = _barrier()
        if not waiting and not isinstance(barrier, config.ConfigError):
            if not (attempt["finished"] or problem or config.load().kb.local):
                problem = ForecallError("the KB has not answered yet", _KEEPS_TRYING)
            return _report_empty(_sent() - sent_before, problem, barrier)
        if barrier or attempt["key_refused"] or time.monotonic() + PAUSE_SECONDS > deadline:
            timed_out = ForecallError("the time ran out", "run `forecall flush` again")
            why = barrier or problem or timed_out
            hint = why.hint or _KEEPS_TRYING
            print_error(ForecallError(f"{counted(waiting, 'event')} still queued: {why}", hint))
            return 1
        time.sleep(PAUSE_SECONDS)


def _report_empty(sent: int, problem: ForecallError | None, barrier: ForecallError | None) -> int:
    """The exit status speaks of the queue alone, so a failed sync is said on both streams."""
    state = "The queue is empty."
    if problem and not barrier:
        state = "The queue is empty, but workarounds were not swapped with the KB."
    say(f"Sent {counted(sent, 'event')}. {state}" if sent else state)
    if barrier and not config.load().kb.local:
        say(f"No workarounds were swapped with the KB, as {barrier}; {barrier.hint}.")
    elif problem and not barrier:
        print_error(problem)
    return 0


def _sent() -> int:
    with database.reading() as db:
        return counters.counters(db).get("sent", 0) if db else 0


def _queue_state() -> tuple[int, ForecallError | None]:
    with database.reading() as db:
        if db is None:
            return 0, None
        note = counters.read_note(db, counters.DELIVERY_ERROR)
        return queue.waiting(db), note and ForecallError(note["message"], note["hint"])


def _barrier() -> ForecallError | None:
    """What forbids sending, which no retry would change."""
    try:
        settings = config.load()
    except config.ConfigError as error:
        return error
    if settings.paused(time.time()):
        return ForecallError("Forecall is paused", "run `forecall resume`")
    if not settings.sensor.enabled:
        return ForecallError("the sensor is off", "run `forecall setup --sensor`")
    return None
