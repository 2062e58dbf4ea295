"""Reading the frames that hook/frame.py describes."""

from typing import NamedTuple

from hook import frame

MAX_HEADER_BYTES = 128


class BadFrame(Exception):
    """These bytes will never be a frame that this daemon can read."""


class Frame(NamedTuple):
    kind: str
    flags: str
    nonce: str
    payload: bytes


def parse_frame(received: bytes | bytearray) -> Frame | None:
    """None while more bytes may still complete it."""
    end = received.find(b"\n", 0, MAX_HEADER_BYTES)
    if end < 0:
        if len(received) >= MAX_HEADER_BYTES:
            raise BadFrame
        return None
    try:
        protocol, kind, flags, nonce, digits = received[:end].decode("ascii").split(" ")
        version, length = int(protocol.removeprefix("forecall/")), int(digits)
    except ValueError:
        raise BadFrame from None
    known = 1 <= version <= frame.VERSION and kind in (frame.EVENT, frame.REQUEST)
    if not known or not 0 <= length <= frame.MAX_PAYLOAD_BYTES:
        raise BadFrame
    if len(received) <= end + length:
        return None
    return Frame(kind, flags, nonce, bytes(memoryview(received)[end + 1 : end + 1 + length]))
