"""Takes one top-level member from a large `.claude.json` without parsing the rest.

Claude Code indents the file by two spaces, and a JSON string holds no line break. So a line that
starts with exactly two spaces and a name is a top-level member.
"""

import json
import os
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import BinaryIO

from forecalld.json_values import Json

# Parsing this much takes a few milliseconds.
LARGE_BYTES = 256 * 1024
_OPENING = b'{\n  "'


def top_level_object(file: Path, name: str) -> Json | None:
    """None where the whole file has to be parsed: it is small, or is laid out in another way."""
    mark = f'\n  "{name}": '.encode()
    with suppress(OSError, ValueError, RecursionError):
        if file.stat().st_size <= LARGE_BYTES:
            return None
        with file.open("rb") as opened:
            if opened.read(len(_OPENING)) != _OPENING or (start := _after(opened, mark)) is None:
                return None
            opened.seek(start)
            text = opened.read(LARGE_BYTES).decode("utf-8", "surrogateescape")
        value = json.JSONDecoder().raw_decode(text)[0]
        return value if isinstance(value, dict) else None
    return None


def _after(opened: BinaryIO, mark: bytes) -> int | None:
    for start in _ends_first(os.fstat(opened.fileno()).st_size):
        opened.seek(start)
        if (found := opened.read(LARGE_BYTES + len(mark)).find(mark)) >= 0:
            return start + found + len(mark)
    return None


def _ends_first(size: int) -> Iterator[int]:
    """The bulk of the file is its `projects`, so any other member lies near one end."""
    starts = range(0, size, LARGE_BYTES)
    yield from sorted(starts, key=lambda start: min(start, starts[-1] - start))
