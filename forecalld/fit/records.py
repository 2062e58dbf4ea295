"""The files that a scan leaves in its folder."""

from pathlib import Path

from forecalld.files import save

TRACES_FILE = "evals.jsonl"
# mcp-fit's format demands a judge's score on every line, so a trace without one is kept apart.
UNJUDGED_FILE = "evals.unjudged.jsonl"


class Traces:
    """The trace files of one scan."""

    def __init__(self, folder: Path) -> None:
        self._judged, self._unjudged = folder / TRACES_FILE, folder / UNJUDGED_FILE
        self._lines: dict[int, tuple[Path, bytes]] = {}

    def put(self, number: int, line: bytes, *, judged: bool) -> None:
        """Adds or replaces the trace of an attempt. Once this returns, it survives a kill."""
        self._lines[number] = (self._judged if judged else self._unjudged, line)
        save(self._judged, self._content(self._judged))
        if unjudged := self._content(self._unjudged):
            save(self._unjudged, unjudged)
        else:
            self._unjudged.unlink(missing_ok=True)

    def finish(self) -> list[Path]:
        """The files that this scan wrote."""
        if not self._lines:
            save(self._judged, b"")
        return [self._judged, *([self._unjudged] if self._content(self._unjudged) else [])]

    def _content(self, file: Path) -> bytes:
        return b"".join(line for place, line in self._lines.values() if place == file)
