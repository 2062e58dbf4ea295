"""Follows transcripts. A hook waits for both ends of what is new, and a thread reads the rest."""

import threading
import time
from collections.abc import Callable
from dataclasses import dataclass

from forecalld import log
from forecalld.clients.events.codex_transcript import Limits, Reading, end_of, read_transcript

WHILE_A_HOOK_WAITS = Limits(size=512 * 1024, failures=25, long_lines=False)
# Few failures, since hooks wait while each reading's calls are recorded.
IN_THE_BACKGROUND = Limits(size=2 * 1024 * 1024, failures=2)
# After each reading the thread rests for this many times as long, so that hooks go first.
REST_FACTOR = 3
MAX_REST_SECONDS = 0.05


@dataclass
class _Backlog:
    # Where the next reading starts, and that reading once the thread has made it.
    position: int
    reading: Reading | None = None


class Transcripts:
    """What is not yet read is not lost with the daemon: it lies after the stored bookmark."""

    def __init__(self) -> None:
        self._backlogs: dict[str, _Backlog] = {}
        # However many transcripts are behind, they share one thread's worth of time.
        self._one_at_a_time = threading.Lock()

    def read(self, path: str, position: int, come_back: Callable[[], None] | None) -> Reading:
        """`come_back` is called from a thread when more is ready, and must lead here again."""
        if backlog := self._backlogs.get(path):
            is_ready = backlog.position == position
            return (backlog.reading if is_ready else None) or Reading([], position, 0, (), True)
        if come_back is None:
            return read_transcript(path, position)
        reading = read_transcript(path, position, WHILE_A_HOOK_WAITS)
        if reading.has_more:
            self._backlogs[path] = _Backlog(reading.position)
            threading.Thread(target=self._catch_up, args=(path, come_back), daemon=True).start()
            return _with_latest(path, reading)
        return reading

    def _catch_up(self, path: str, come_back: Callable[[], None]) -> None:
        position, taken = self._backlogs[path].position, 0.0
        with log.border("a transcript"):
            try:
                while True:
                    with self._one_at_a_time:
                        time.sleep(min(taken * REST_FACTOR, MAX_REST_SECONDS))
                        began = time.monotonic()
                        reading = read_transcript(path, position, IN_THE_BACKGROUND)
                        if reading.position == position:
                            return
                        self._backlogs[path] = _Backlog(position, reading)
                        come_back()
                    position, taken = reading.position, time.monotonic() - began
            finally:
                del self._backlogs[path]


def _with_latest(path: str, reading: Reading) -> Reading:
    """Adds the last lines, which a hint is most likely about. Their ids make them count once."""
    start = end_of(path) - WHILE_A_HOOK_WAITS.size
    if start <= reading.position:
        return reading
    latest = read_transcript(path, start, WHILE_A_HOOK_WAITS)
    calls = [*reading.calls, *(call for call in latest.calls if call.call_id)]
    return reading._replace(calls=calls, names=reading.names + latest.names)
