"""A transcript, read in pieces of whole lines.

Transcripts run to gigabytes, and few of their lines tell of an MCP call. So a piece is searched
as bytes, and only the lines that hold a mark are parsed.
"""

import io
import json
from codecs import BOM_UTF8
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import IO

from forecalld.clients.transcripts.model import Losses

PIECE_BYTES = 256 * 1024
MAX_LINE_BYTES = 12 * 1024 * 1024


class Pieces:
    """Between two pieces a plain file is closed, since hundreds may be read side by side."""

    def __init__(self, path: Path, position: int, losses: Losses) -> None:
        self._path, self._losses = path, losses
        # Where the next piece begins.
        self.position = position
        self._unpacked: IO[bytes] | None = None

    def read(self) -> bytes:
        """Empty at the end. Raises OSError for a file that cannot be read."""
        if self._path.suffix == ".zst":
            return self._read_packed()
        with self._path.open("rb") as file:
            # Joining two reads would double the memory, which the system then hands out afresh
            # for every piece. So the end of the last line is found first.
            file.seek(self.position + PIECE_BYTES)
            size = PIECE_BYTES + len(file.readline(MAX_LINE_BYTES))
            file.seek(self.position)
            return self._whole_lines(file.read(size), file)

    def close(self) -> None:
        if self._unpacked:
            self._unpacked.close()

    def _read_packed(self) -> bytes:
        import zstandard

        try:
            if self._unpacked is None:
                self._unpacked = io.BufferedReader(zstandard.open(self._path, "rb"))
            piece = self._unpacked.read(PIECE_BYTES) + self._unpacked.readline(MAX_LINE_BYTES)
            return self._whole_lines(piece, self._unpacked)
        except zstandard.ZstdError:
            raise OSError("the compressed data is damaged") from None

    def _whole_lines(self, piece: bytes, file: IO[bytes]) -> bytes:
        is_first = self.position == 0
        whole = piece.rfind(b"\n") + 1
        if whole < len(piece):
            piece = self._without_fragment(piece, whole, file)
        else:
            self.position += whole
        self._losses["unknown_lines"] += _count_odd_lines(piece)
        return piece.removeprefix(BOM_UTF8) if is_first else piece

    def _without_fragment(self, piece: bytes, whole: int, file: IO[bytes]) -> bytes:
        """The last line is either too long, or the end of a file that lacks its line break."""
        if len(piece) - whole >= MAX_LINE_BYTES:
            self._losses["long_lines"] += 1
            self.position += len(piece)
            while rest := file.readline(PIECE_BYTES):
                self.position += len(rest)
                if rest.endswith(b"\n"):
                    break
            return piece[:whole] + b"\n"
        if _is_json(piece[whole:]):
            self.position += len(piece)
            return piece + b"\n"
        self.position += whole
        # The client may still be writing it, so the position stays before it.
        if not whole or self._unpacked:
            self._losses["cut_lines"] += bool(piece[whole:].strip())
        return piece[:whole]


def _count_odd_lines(piece: bytes) -> int:
    """Those that are not blank and cannot be a JSON object. Parsing all would take too long."""
    odd = [line.rstrip() for line in io.BytesIO(piece) if line[-2:] != b"}\n"]
    return sum(1 for line in odd if line and not line.endswith(b"}"))


def _is_json(line: bytes) -> bool:
    try:
        return isinstance(json.loads(line), dict)
    except (ValueError, RecursionError):
        return False


def marked_lines(piece: bytes, marks: Callable[[], Sequence[bytes]]) -> Iterator[tuple[int, bytes]]:
    """Each line that holds a mark, with its offset. The marks may change from line to line."""
    start, next_at = 0, dict[bytes, int]()
    while True:
        wanted = marks()
        for mark in wanted:
            if next_at.get(mark, -1) < start:
                found = piece.find(mark, start)
                next_at[mark] = len(piece) if found < 0 else found
        hit = min(next_at[mark] for mark in wanted)
        if hit == len(piece):
            return
        begin, start = piece.rfind(b"\n", 0, hit) + 1, piece.index(b"\n", hit) + 1
        yield begin, piece[begin:start]
