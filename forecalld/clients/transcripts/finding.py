"""Where the clients keep their transcripts."""

import os
import re
import zlib
from collections.abc import Iterable, Iterator
from contextlib import suppress
from fnmatch import fnmatch
from pathlib import Path
from typing import NamedTuple

from forecalld.clients.locations import Machine
from forecalld.clients.transcripts.claude_code import ClaudeCodeReader
from forecalld.clients.transcripts.codex import CodexReader
from forecalld.clients.transcripts.gemini import GeminiReader
from forecalld.clients.transcripts.model import Losses, time_of
from forecalld.clients.transcripts.reader import Reader

READERS: dict[str, type[Reader]] = {
    "claude-code": ClaudeCodeReader,
    "codex": CodexReader,
    "gemini": GeminiReader,
}
HEAD_BYTES = 16 * 1024
_TIME = re.compile(rb'"(?:timestamp|startTime)":\s*"([^"]{10,40})"')


class Transcript(NamedTuple):
    client: str
    path: Path
    size: int
    changed_at: float
    # When its conversation began; 0 where its first lines do not say.
    began_at: float
    # A checksum of its first line, which tells it from another file that takes its place.
    first_line: int

    @property
    def is_appended_to(self) -> bool:
        """Otherwise it can only be read whole."""
        return self.path.suffix == ".jsonl"


def find(clients: Iterable[str], losses: Losses) -> list[Transcript]:
    """The earliest first."""
    found = []
    for client in clients:
        for path in _files(client, losses):
            try:
                found.append(_transcript(client, path))
            except OSError:
                losses["unreadable_files"] += 1
    return sorted(found, key=lambda one: (one.began_at, one.changed_at))


def folder_of(client: str) -> Path:
    machine = Machine()
    if client == "claude-code":
        return machine.folder("CLAUDE_CONFIG_DIR", machine.home / ".claude") / "projects"
    if client == "codex":
        return machine.folder("CODEX_HOME", machine.home / ".codex") / "sessions"
    return machine.folder("GEMINI_CLI_HOME", machine.home) / ".gemini" / "tmp"


def _files(client: str, losses: Losses) -> Iterator[Path]:
    folder = folder_of(client)
    if client == "claude-code":
        yield from _walk(folder, ("*.jsonl",), losses)
    elif client == "codex":
        for place in (folder, folder.with_name("archived_sessions")):
            yield from _walk(place, ("rollout-*.jsonl", "rollout-*.jsonl.zst"), losses)
    else:
        for chats in sorted(folder.glob("*/chats")):
            yield from _walk(chats, ("*.jsonl", "session-*.json"), losses)


def _walk(top: Path, patterns: tuple[str, ...], losses: Losses) -> Iterator[Path]:
    def count(error: OSError) -> None:
        losses["unreadable_files"] += not isinstance(error, FileNotFoundError)

    for folder, _, names in os.walk(top, onerror=count):
        wanted = (name for name in names if any(fnmatch(name, one) for one in patterns))
        yield from (Path(folder, name) for name in sorted(wanted))


def _transcript(client: str, path: Path) -> Transcript:
    # Opening a pipe would block.
    if not path.is_file():
        raise OSError("not a file")
    with path.open("rb") as file:
        status, head = os.fstat(file.fileno()), file.read(HEAD_BYTES)
    if path.suffix == ".zst":
        head = _unpacked_head(path)
    # A fork's own first lines are followed by its parent's older ones.
    began_at = min(_times_in(head), default=0.0)
    first_line = zlib.crc32(head.partition(b"\n")[0])
    return Transcript(client, path, status.st_size, status.st_mtime, began_at, first_line)


def _times_in(head: bytes) -> Iterator[float]:
    for written in _TIME.findall(head):
        with suppress(ValueError):
            yield time_of(written.decode())


def _unpacked_head(path: Path) -> bytes:
    import zstandard

    try:
        with zstandard.open(path, "rb") as file:
            return bytes(file.read(HEAD_BYTES))
    except zstandard.ZstdError:
        raise OSError("the compressed data is damaged") from None
