"""Gemini CLI's transcripts, in which a message is written again each time that it changes."""

import json
import os
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from forecalld.clients.events import gemini, payloads
from forecalld.clients.events.model import Call, Event
from forecalld.clients.transcripts.model import Kind, Losses, Past, time_of
from forecalld.clients.transcripts.reader import UNKNOWN_SHAPE, Reader
from forecalld.files import json_in
from forecalld.json_values import Json, items_of, table, text_of

# Older versions wrote one JSON document, which has to be parsed whole.
MAX_DOCUMENT_BYTES = 24 * 1024 * 1024
_SESSION = re.compile(rb'"sessionId":\s*"([\w-]{1,200})"')
_DISPLAY_NAME = re.compile(r"(\S+) \((.+) MCP Server\)")
_ENDED = ("success", "error", "cancelled")
_FROM_SERVER = ("MCP tool '", "MCP error")


class GeminiReader(Reader):
    def __init__(self, path: Path, position: int, losses: Losses) -> None:
        super().__init__(path, position, losses)
        chats = path.parent if path.parent.name == "chats" else path.parent.parent
        # A subagent's file lies in a folder that is named after its parent's conversation.
        conversation = _session_of(path) if path.parent == chats else path.parent.name
        self._event = Event("gemini", "", conversation, _folder_of(chats.parent))
        self._message = ""
        self._latest: dict[str, Past] = {}
        self._given: set[str] = set()

    def marks(self) -> Sequence[bytes]:
        return (b'"toolCalls"',)

    def matters(self, line: bytes) -> bool:
        return b'MCP Server)"' in line or b'"mcp_' in line

    def read_some(self) -> list[Past]:
        return self._read_document() if self.path.suffix == ".json" else super().read_some()

    def take(self, line: Json, position: int) -> Iterator[Past]:
        """A message's calls are held back until the next message, as its last line counts."""
        for message in [line, *items_of(line.get("$set"), "messages")]:
            for given in items_of(message, "toolCalls"):
                if text_of(message, "id") != self._message:
                    self._message = text_of(message, "id")
                    yield from self.finish()
                past = self._read_call(given, message)
                if past and past.call.call_id not in self._given:
                    self._latest[past.call.call_id] = past

    def finish(self) -> list[Past]:
        latest, self._latest = self._latest, {}
        self._given.update(latest)
        return list(latest.values())

    def _read_document(self) -> list[Past]:
        self.is_done = True
        if self.path.stat().st_size > MAX_DOCUMENT_BYTES:
            raise OSError("too large")
        try:
            messages = json.loads(self.path.read_bytes())["messages"]
            return [*self.take({"$set": {"messages": messages}}, 0), *self.finish()]
        except UNKNOWN_SHAPE:
            raise OSError("not a transcript") from None

    def _read_call(self, given: Json, message: Json) -> Past | None:
        named = _DISPLAY_NAME.fullmatch(text_of(given, "displayName"))
        name = text_of(given, "name")
        if given.get("status") not in _ENDED or not (named or name.startswith("mcp_")):
            return None
        response = table(next(iter(items_of(given, "result")), {}), "functionResponse", "response")
        error = payloads.error_text(response.get("error"))
        shown = text_of(given, "resultDisplay") or gemini.unwrapped(text_of(response, "output"))
        # Of a tool that it does not have, Gemini knows only the joined name.
        server, _, tool = name.removeprefix("mcp_").partition("_")
        call = Call(
            named[2] if named else server,
            named[1] if named else tool,
            gemini.servers_arguments(payloads.object_of(given, "args")),
            gemini.servers_words(error) or shown,
            failed=given["status"] != "success",
            call_id=text_of(given, "id"),
        )
        at = time_of(given.get("timestamp") or message["timestamp"])
        began_at = min(at, time_of(message.get("timestamp") or given["timestamp"]))
        return Past(_kind(given["status"], error, name), began_at, at, self._event, call)


def _kind(status: str, error: str, name: str) -> Kind:
    if status == "success" or (status == "error" and error.startswith(_FROM_SERVER)):
        return "called"
    return "invented" if error.startswith(f'Tool "{name}" not found') else "refused"


def _session_of(path: Path) -> str:
    with path.open("rb") as file:
        found = _SESSION.search(file.read(4096))
    return found[1].decode() if found else path.stem


def _folder_of(project: Path) -> str:
    with suppress(OSError):
        if (project / ".project_root").is_file():
            return os.fsdecode((project / ".project_root").read_bytes()).strip()
    known = table(json_in(project.parent.parent / "projects.json"), "projects")
    return next((folder for folder, name in known.items() if name == project.name), "")
