"""The command's end of an import: it reads what is new, and hands it to the daemon in batches."""

import json
from collections import Counter
from collections.abc import Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path

from forecalld.clients.transcripts import wire
from forecalld.clients.transcripts.finding import Transcript
from forecalld.clients.transcripts.model import Losses
from forecalld.clients.transcripts.timeline import Advance, Timeline
from forecalld.config_schema import Config
from forecalld.control import daemon_client
from forecalld.history.selection import Selection, client_files
from forecalld.json_values import Json
from forecalld.privacy.excerpt import READ_CHARACTERS

# The daemon parses a request in one go, and hooks wait for that.
BATCH_BYTES = 256 * 1024
MAX_CALL_BYTES = 12 * 1024 * 1024
NAMES_A_REQUEST = 500


class Import:
    def __init__(self, selection: Selection, config: Config) -> None:
        self._selection, self._client_files = selection, client_files(config)
        self._ignore = config.ignore
        self.losses = Losses()
        # What the daemon has confirmed so far. See `Importer.take`.
        self.outcomes = Counter[str]()
        self._refused = 0
        self.transcripts = selection.transcripts(self.losses)
        self._bookmarks = self._ask_bookmarks()
        self._unread = [one for one in self.transcripts if self._bookmarks[one.path] < one.size]
        self.bytes_to_read = sum(one.size - self._bookmarks[one.path] for one in self._unread)

    def run(self, advance: Advance) -> None:
        """One batch is stored while the next is read. An interrupt lets that batch finish."""
        if not self._unread:
            return
        timeline = Timeline(self._unread, self._bookmarks, self.losses, advance)
        with ThreadPoolExecutor(max_workers=1) as sender:
            sent: Future[None] | None = None
            for calls in self._batches(timeline):
                finished, timeline.finished = timeline.finished, []
                if sent:
                    sent.result()
                sent = sender.submit(self._send, calls, finished)
            if sent:
                sent.result()
        self.outcomes["refused"] = self._refused

    def _ask_bookmarks(self) -> dict[Path, int]:
        bookmarks = {}
        for start in range(0, len(self.transcripts), NAMES_A_REQUEST):
            some = self.transcripts[start : start + NAMES_A_REQUEST]
            positions = daemon_client.request(
                "history.bookmarks",
                transcripts=[self._name_of(one) for one in some],
                client_files=self._client_files,
            )
            for one, position in zip(some, positions, strict=True):
                bookmarks[one.path] = position if _can_go_on(one, position) else 0
        return bookmarks

    def _batches(self, timeline: Timeline) -> Iterator[list[Json]]:
        """The last may be empty, as it still carries bookmarks."""
        batch: list[Json] = []
        batch_bytes = 0.0
        for past in self._selection.among(timeline):
            if past.kind != "called":
                self._refused += past.kind != "loaded"
                continue
            # The character after the last that is read shows whether the cut splits a word.
            call = wire.as_json(past, READ_CHARACTERS + 1)
            size = _size_of(call)
            if size > MAX_CALL_BYTES:
                self.losses["long_lines"] += 1
                continue
            batch.append(call)
            batch_bytes += size
            if batch_bytes >= BATCH_BYTES:
                yield batch
                batch, batch_bytes = [], 0
        yield batch

    def _send(self, calls: list[Json], finished: Sequence[tuple[Transcript, int]]) -> None:
        # A narrowed import has left calls behind, which a later one must still find.
        read_whole = finished if self._selection.takes_whole_files else ()
        self.outcomes.update(
            daemon_client.request(
                "history.import",
                calls=calls,
                bookmarks={self._name_of(one): position for one, position in read_whole},
                client_files=self._client_files,
            )
        )

    def _name_of(self, transcript: Transcript) -> str:
        """A bookmark holds for one ignore list, since another may let in what that left out."""
        return json.dumps([str(transcript.path), transcript.first_line, self._ignore])


def _can_go_on(transcript: Transcript, position: int) -> bool:
    return position == transcript.size or (transcript.is_appended_to and position < transcript.size)


def _size_of(call: Json) -> float:
    try:
        # Its request nests it a little deeper.
        return len(json.dumps([[[[call]]]]))
    except RecursionError:
        return float("inf")
