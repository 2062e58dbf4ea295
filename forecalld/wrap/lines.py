"""Finds the lines in a stream while passing it on. Nothing waits for its line's end needlessly."""

from collections.abc import Callable

# A longer line passes unread, except for its two ends.
MAX_LINE_BYTES = 7 * 2**20
END_BYTES = 256


class TooLong:
    """The two ends of a line that was too long to keep."""

    def __init__(self, head: bytes, tail: bytes) -> None:
        self.head, self.tail = head, tail


# Looks at a line. It may return another to be sent in its place, if told that the line is held.
Reader = Callable[[bytes | TooLong, bool], bytes | None]


class Lines:
    """Each line is read before its last bytes are passed on, so never after its answer."""

    def __init__(
        self,
        send: Callable[[bytes], None],
        read: Reader,
        may_edit: Callable[[], bool] = lambda: False,
    ) -> None:
        self._send, self._read, self._may_edit = send, read, may_edit
        self._pieces: list[bytes] = []
        self._size = 0
        self._is_held = False
        self._too_long: TooLong | None = None

    def take(self, chunk: bytes) -> None:
        """An empty chunk ends the stream, and with it a last line that has no newline."""
        if not chunk and self._size:
            self._add(b"", is_last=True)
        start = 0
        while start < len(chunk):
            newline = chunk.find(b"\n", start)
            end = len(chunk) if newline < 0 else newline + 1
            self._add(chunk[start:end], is_last=newline >= 0)
            start = end

    def _add(self, piece: bytes, *, is_last: bool) -> None:
        if not self._size:
            self._is_held = self._may_edit()
        self._size += len(piece)
        if self._size > MAX_LINE_BYTES:
            self._keep_ends(piece)
        else:
            self._pieces.append(piece)
        if is_last:
            self._finish(piece)
        elif not self._is_held:
            self._send(piece)

    def _keep_ends(self, piece: bytes) -> None:
        if self._too_long is None:
            start, self._pieces = b"".join(self._pieces), []
            self._too_long = TooLong(start[:END_BYTES], start[-END_BYTES:])
            if self._is_held:
                self._is_held = False
                self._send(start)
        self._too_long.tail = (self._too_long.tail + piece)[-END_BYTES:]

    def _finish(self, last_piece: bytes) -> None:
        line, too_long = b"".join(self._pieces), self._too_long
        self._pieces, self._size, self._too_long = [], 0, None
        try:
            edited = self._read(too_long or line, self._is_held)
        except Exception:  # noqa: BLE001 (a border: no bug of ours may cost the server a message)
            edited = None
        self._send((edited or line) if self._is_held else last_piece)
