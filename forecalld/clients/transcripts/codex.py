"""Codex's transcripts, in which one line holds a call and its result."""

import json
from collections.abc import Iterator, Sequence
from contextlib import closing, suppress
from pathlib import Path

from forecalld.clients.events import codex_transcript
from forecalld.clients.events.model import Event
from forecalld.clients.transcripts.model import Kind, Losses, Past, time_of
from forecalld.clients.transcripts.pieces import Pieces
from forecalld.clients.transcripts.reader import UNKNOWN_SHAPE, Reader
from forecalld.json_values import Json, table, text_of

_MARKS = (*codex_transcript.CALL_MARKS, b'"turn_context"')


class CodexReader(Reader):
    def __init__(self, path: Path, position: int, losses: Losses) -> None:
        super().__init__(path, position, losses)
        self._event = _opening(path)

    def marks(self) -> Sequence[bytes]:
        return _MARKS

    def take(self, line: Json, position: int) -> Iterator[Past]:
        if line["type"] == "turn_context":
            folder = text_of(line["payload"], "cwd")
            self._event = self._event._replace(folder=folder or self._event.folder)
        elif line["type"] == "event_msg" and (item := codex_transcript.item_in(line)):
            call, at = codex_transcript.call_of(item, line), time_of(line["timestamp"])
            call = call._replace(call_id=call.call_id or f"{self._event.agent}@{position}")
            kind: Kind = "refused" if codex_transcript.is_refused(item) else "called"
            yield Past(kind, at - (call.duration_ms or 0) / 1000, at, self._event, call)


def _opening(path: Path) -> Event:
    """The first line says whose transcript this is. A subagent's later ones are its parent's."""
    with closing(Pieces(path, 0, Losses())) as pieces:
        first = pieces.read().partition(b"\n")[0]
    about: Json = {}
    with suppress(*UNKNOWN_SHAPE):
        about = table(json.loads(first), "payload")
    thread = text_of(about, "id") or path.name
    conversation = text_of(about, "session_id", "parent_thread_id") or thread
    agent = thread if thread != conversation else ""
    folder = text_of(about, "cwd")
    return Event("codex", "", conversation, folder, agent=agent, transcript=str(path))
