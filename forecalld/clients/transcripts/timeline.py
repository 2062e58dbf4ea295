"""The calls of many transcripts in the order of their times, with little held in memory."""

import heapq
from collections import deque
from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import groupby, islice
from pathlib import Path

from forecalld.clients.transcripts.finding import READERS, Transcript
from forecalld.clients.transcripts.model import Losses, Past, scope_of

# Called with the number of bytes that have just been read.
Advance = Callable[[int], None]
MAX_TOGETHER = 200


class Timeline:
    """A transcript is opened only once its time has come, and read a piece at a time."""

    def __init__(
        self,
        transcripts: Sequence[Transcript],
        bookmarks: Mapping[Path, int],
        losses: Losses,
        advance: Advance,
    ) -> None:
        self._transcripts, self._bookmarks = transcripts, bookmarks
        self._losses, self._advance = losses, advance
        # The transcripts whose calls have all been handed out, each with its new bookmark.
        self.finished: list[tuple[Transcript, int]] = []
        self._exhausted: list[tuple[Transcript, int]] = []

    def __iter__(self) -> Iterator[Past]:
        for _, together in groupby(self._merged(), key=lambda past: past.at):
            while some := list(islice(together, MAX_TOGETHER)):
                yield from _without_copies(some)
                # Their last calls were among those just handed out, or earlier ones.
                self.finished += self._exhausted
                self._exhausted.clear()
        self.finished += self._exhausted

    def _merged(self) -> Iterator[Past]:
        unopened = deque(enumerate(self._transcripts))
        heap: list[tuple[float, int, Past, Iterator[Past]]] = []

        def push_next(rank: int, rest: Iterator[Past]) -> None:
            if past := next(rest, None):
                heapq.heappush(heap, (past.at, rank, past, rest))

        while unopened or heap:
            if unopened and (not heap or unopened[0][1].began_at <= heap[0][0]):
                rank, transcript = unopened.popleft()
                push_next(rank, self._read(transcript))
            else:
                _, rank, past, rest = heapq.heappop(heap)
                yield past
                push_next(rank, rest)

    def _read(self, transcript: Transcript) -> Iterator[Past]:
        start = shown = self._bookmarks.get(transcript.path, 0)
        try:
            reader = READERS[transcript.client](transcript.path, start, self._losses)
        except OSError:
            self._losses["unreadable_files"] += 1
            return
        try:
            while not reader.is_done:
                yield from reader.read_some()
                # A compressed file's position is in its unpacked bytes.
                reached = min(reader.pieces.position, transcript.size)
                self._advance(reached - shown)
                shown = reached
            bookmark = reader.bookmark() if transcript.is_appended_to else transcript.size
            self._exhausted.append((transcript, bookmark))
        except OSError:
            self._losses["unreadable_files"] += 1
        finally:
            reader.pieces.close()
        self._advance(transcript.size - shown)


def _without_copies(together: list[Past]) -> list[Past]:
    """A fork repeats its parent's calls, with their ids and times."""
    first: dict[tuple[str, str], Past] = {}
    for past in together:
        key = (scope_of(past.event, past.call), past.call.call_id)
        if known := first.get(key):
            first[key] = known._replace(copied_to=(*known.copied_to, past.event.conversation))
        else:
            first[key] = past
    return list(first.values())
