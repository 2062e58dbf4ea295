"""Claude Code's transcripts, in which a call and its result are two lines."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from forecalld.clients.events import claude_code, payloads
from forecalld.clients.events.model import Call, Event
from forecalld.clients.transcripts.model import Kind, Losses, Past, time_of
from forecalld.clients.transcripts.reader import Reader
from forecalld.failure.result_text import result_text
from forecalld.json_values import Json, items_of, text_of

_NAME_MARK = b'"mcp__'
_RESULT_MARK = b'"tool_use_id"'
# A call whose result has not come within this much of the file was interrupted.
RESULT_WITHIN_BYTES = 32 * 1024 * 1024


class _Use(NamedTuple):
    block: Json
    began_at: float
    position: int


class ClaudeCodeReader(Reader):
    def __init__(self, path: Path, position: int, losses: Losses) -> None:
        super().__init__(path, position, losses)
        self._awaited: dict[str, _Use] = {}
        # The calls of one message are chosen together, though each has a line of its own.
        self._message, self._message_at = "", 0.0

    def marks(self) -> Sequence[bytes]:
        return (_NAME_MARK, _RESULT_MARK) if self._awaited else (_NAME_MARK,)

    def matters(self, line: bytes) -> bool:
        if _RESULT_MARK not in line:
            return b'"tool_use"' in line
        is_awaited = any(call_id.encode(errors="replace") in line for call_id in self._awaited)
        return is_awaited or b'"tool_reference"' in line

    def read_some(self) -> list[Past]:
        oldest = self.pieces.position - RESULT_WITHIN_BYTES
        self._awaited = {key: use for key, use in self._awaited.items() if use.position >= oldest}
        return super().read_some()

    def bookmark(self) -> int:
        return min((use.position for use in self._awaited.values()), default=super().bookmark())

    def take(self, line: Json, position: int) -> Iterator[Past]:
        # Other lines, such as `api-request-blob`, repeat a message.
        if line["type"] not in ("assistant", "user"):
            return
        for block in items_of(line.get("message"), "content"):
            kind, name = text_of(block, "type"), text_of(block, "name")
            if kind == "tool_use" and name.startswith(claude_code.MCP_PREFIX):
                self._awaited[text_of(block, "id")] = _Use(block, self._began_at(line), position)
            elif kind == "tool_result" and (past := self._answered(block, line)):
                yield past

    def _began_at(self, line: Json) -> float:
        message = text_of(line.get("message"), "id")
        if not message or message != self._message:
            self._message, self._message_at = message, time_of(line["timestamp"])
        return self._message_at

    def _answered(self, result: Json, line: Json) -> Past | None:
        conversation = text_of(line, "sessionId") or self.path.stem
        agent, folder = text_of(line, "agentId"), text_of(line, "cwd")
        event = Event("claude-code", "", conversation, folder, agent=agent)
        call_id, at = text_of(result, "tool_use_id"), time_of(line["timestamp"])
        if use := self._awaited.pop(call_id, None):
            call = _call(use.block, result)
            is_unfinished = claude_code.is_unfinished(call.text)
            return None if is_unfinished else Past(_kind(call, line), use.began_at, at, event, call)
        # The result of a search for tools has a reference to each that it has loaded.
        found: list[object] = [text_of(block, "tool_name") for block in items_of(result, "content")]
        if loaded := claude_code.loaded_calls(found):
            search = Call("", "", {}, "", failed=False, call_id=call_id)
            return Past("loaded", at, at, event._replace(loaded=loaded), search)
        return None


def _call(use: Json, result: Json) -> Call:
    text = result_text(result.get("content"))
    return Call(
        "",
        "",
        payloads.object_of(use, "input"),
        text,
        failed=result.get("is_error") is True or claude_code.is_too_much(text),
        joined_name=use["name"].removeprefix(claude_code.MCP_PREFIX),
        call_id=text_of(use, "id"),
    )


def _kind(call: Call, line: Json) -> Kind:
    if not call.failed:
        return "called"
    is_unknown = call.text.startswith("<tool_use_error>Error: No such tool")
    if is_unknown or line.get("toolCallEnded") == "target_unavailable":
        return "invented"
    is_refused = line.get("toolDenialKind") or payloads.is_client_refusal(call.text)
    return "refused" if is_refused else "called"
