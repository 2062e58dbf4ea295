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


class Traces:
    """The traces of one scan, a line for each attempt."""

    def __init__(self, folder: Path, tell: Callable[[str], None]) -> None:
        self._file, self._tell = folder / TRACES_FILE, tell
        self._lines: dict[int, bytes] = {}

    def put(self, number: int, line: bytes) -> None:
        """Adds or replaces the trace of an attempt. Once this returns, it survives a kill."""
        if not self._lines:
            _keep_copy(self._file, self._tell)
        self._lines[number] = line
        save(self._file, b"".join(self._lines.values()))

    def finish(self) -> list[Path]:
        """The file, if this scan wrote it."""
        if not self._lines:
            if _read(self._file):
                self._tell(f"{paths.shown(self._file)} is an earlier eval's, and is left as it is")
                return []
            save(self._file, b"")
        return [self._file]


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
