"""Follows transcripts. A hook waits for one short reading, and a thread works through the rest."""

import threading
import time
from collections.abc import Callable
from dataclasses import dataclass

from forecalld import log
from forecalld.clients.events.codex_transcript import Limits, Reading, read_transcript

WHILE_A_HOOK_WAITS = Limits(size=1024 * 1024, failures=50, long_lines=False)
# Few failures, since hooks wait while each reading's calls are recorded.
IN_THE_BACKGROUND = Limits(failures=5)
# Lets waiting hooks go first.
PAUSE_SECONDS = 0.005


@dataclass
class _Backlog:
    # Where the next reading starts, and that reading once the thread has made it.
    position: int
    reading: Reading | None = None


class Transcripts:
    """What is not yet read is not lost with the daemon: it lies after the stored bookmark."""

    def __init__(self) -> None:
        self._backlogs: dict[str, _Backlog] = {}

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
        return reading

    def _catch_up(self, path: str, come_back: Callable[[], None]) -> None:
        position = self._backlogs[path].position
        with log.border("a transcript"):
            try:
                while True:
                    time.sleep(PAUSE_SECONDS)
                    reading = read_transcript(path, position, IN_THE_BACKGROUND)
                    if reading.position == position:
                        return
                    self._backlogs[path] = _Backlog(position, reading)
                    come_back()
                    position = reading.position
            finally:
                del self._backlogs[path]
