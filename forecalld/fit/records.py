"""The files that a scan leaves in its folder. What a model was paid for is never written over."""

import json
import os
from collections.abc import Callable
from itertools import count
from pathlib import Path

from forecalld import paths
from forecalld.connect.dump import encode
from forecalld.errors import ForecallError, reason
from forecalld.files import save
from forecalld.json_values import Json

CARD_FILE = "compat.json"
TRACES_FILE = "evals.jsonl"
# mcp-fit's format demands a judge's score on every line, so a trace without one is kept apart.
UNJUDGED_FILE = "evals.unjudged.jsonl"


class Traces:
    """The trace files of one scan."""

    def __init__(self, folder: Path, tell: Callable[[str], None]) -> None:
        self._tell = tell
        self._judged, self._unjudged = folder / TRACES_FILE, folder / UNJUDGED_FILE
        self._lines: dict[int, tuple[Path, bytes]] = {}

    def put(self, number: int, line: bytes, *, judged: bool) -> None:
        """Adds or replaces the trace of an attempt. Once this returns, it survives a kill."""
        if not self._lines:
            _keep_copy(self._judged, self._tell)
            _keep_copy(self._unjudged, self._tell)
        self._lines[number] = (self._judged if judged else self._unjudged, line)
        save(self._judged, self._content(self._judged))
        if unjudged := self._content(self._unjudged):
            save(self._unjudged, unjudged)
        else:
            self._unjudged.unlink(missing_ok=True)

    def finish(self) -> list[Path]:
        """The files that this scan wrote."""
        if not self._lines:
            if _read(self._judged):
                self._tell(
                    f"{paths.shown(self._judged)} is an earlier eval's, and is left as it is"
                )
                return []
            save(self._judged, b"")
        return [self._judged, *([self._unjudged] if self._content(self._unjudged) else [])]

    def _content(self, file: Path) -> bytes:
        return b"".join(line for place, line in self._lines.values() if place == file)


def save_card(folder: Path, card: Json, tell: Callable[[str], None]) -> Path:
    file = folder / CARD_FILE
    if _is_from_an_eval(_read(file)):
        _keep_copy(file, tell)
    save(file, encode(card))
    return file


def _is_from_an_eval(content: bytes) -> bool:
    try:
        card = json.loads(content)
        scored = any(row["kind"] == "eval" and row["score"] for row in card["axes"].values())
        return scored or "evalScore" in card["aggregate"]
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
        return False


def _keep_copy(file: Path, tell: Callable[[str], None]) -> None:
    if content := _read(file):
        names = (file.with_suffix(f".{number}{file.suffix}") for number in count(1))
        copy = next(name for name in names if not os.path.lexists(name))
        save(copy, content, file.stat().st_mode & 0o777)
        tell(f"kept the earlier {file.name} as {paths.shown(copy)}")


def _read(file: Path) -> bytes:
    try:
        return file.read_bytes() if file.is_file() else b""
    except OSError as error:
        raise ForecallError(
            f"cannot read the earlier {paths.shown(file)}: {reason(error)}; it is left as it is",
            "give another --out DIR",
        ) from None
