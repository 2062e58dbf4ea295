"""What the readers of the three clients' formats have in common."""

import json
from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from pathlib import Path

from forecalld.clients.transcripts.model import Losses, Past
from forecalld.clients.transcripts.pieces import Pieces, marked_lines
from forecalld.json_values import Json

# What a line of a shape that we do not know may raise.
UNKNOWN_SHAPE = (ValueError, LookupError, TypeError, AttributeError, RecursionError)


class Reader(ABC):
    """Reads one transcript, from a position at which an earlier reading stopped."""

    def __init__(self, path: Path, position: int, losses: Losses) -> None:
        self.path, self.losses = path, losses
        self.pieces = Pieces(path, position, losses)
        self.is_done = False

    @abstractmethod
    def marks(self) -> Sequence[bytes]:
        """A line matters only if it holds one of these."""

    @abstractmethod
    def take(self, line: Json, position: int) -> Iterator[Past]:
        """What is complete once this line has been read."""

    def matters(self, line: bytes) -> bool:
        """A closer look at a marked line, which may spare the parsing."""
        return True

    def finish(self) -> list[Past]:
        """What was held back until the end of the file."""
        return []

    def bookmark(self) -> int:
        """Where a later reading must begin in order to miss nothing."""
        return self.pieces.position

    def read_some(self) -> list[Past]:
        """Those in the next piece. Raises OSError for a file that cannot be read."""
        position = self.pieces.position
        piece = self.pieces.read()
        if not piece:
            self.is_done = True
            return self.finish()
        found: list[Past] = []
        for offset, line in marked_lines(piece, self.marks):
            if self.matters(line):
                try:
                    found += self.take(json.loads(line), position + offset)
                except UNKNOWN_SHAPE:
                    # A line with another ending has been counted with its piece.
                    self.losses["unknown_lines"] += line.rstrip().endswith(b"}")
        return found
