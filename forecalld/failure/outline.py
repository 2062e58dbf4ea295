"""A call's arguments at every depth, with digests in place of their values.

`sensor/outlining.py` makes an outline. It lives in memory, and only its features are stored.
"""

import re
import struct
from array import array
from collections.abc import Mapping
from types import MappingProxyType
from typing import NamedTuple

from redaction.names import words_of, wordset

# The type of a string that holds a JSON object or array. Its members are outlined too.
JSON_STRING = "JSON string"
TOKEN_BYTES = 4
# The arguments through which one tool offers many operations, the likeliest first.
OPERATION_ARGUMENTS = (
    "tool_name", "toolName", "tool", "action", "operation", "op", "method", "subcommand",
    "function",
)  # fmt: skip
_BOUNDS = wordset("limit max maximum count size depth top tail head first last per lines timeout")
_LAST_PART = re.compile(r"\.?[^.\[\]]*$|\[\]$")
# Whatever is no letter or digit parts two words.
_FOREIGN_GAP = re.compile(r"[^\x00-\x7f\w]")
_GAPS_TO_SPACE = bytes(byte if byte > 127 or chr(byte).isalnum() else 32 for byte in range(256))


class Value(NamedTuple):
    # Keyed, and the same after a restart.
    digest: str
    # One of the names in `forms.py`, or "".
    form: str = ""
    # The digests of the words of a query or a command.
    words: tuple[str, ...] = ()
    # The rest is known only around a failure, where calls are compared. See `tokens_of`.
    tokens: bytes = b""
    # The digests of this value, or of its words, that the call's error repeats.
    echoed: frozenset[str] = frozenset()
    # For an argument that bounds the work.
    number: float | None = None


class Argument(NamedTuple):
    type: str
    # Inside an array, a path has a value for each item.
    values: tuple[Value, ...] = ()
    # Some items of its array lack it.
    partial: bool = False
    # No digest of its value may be stored.
    secret: bool = False

    @property
    def digests(self) -> tuple[str, ...]:
        return tuple(value.digest for value in self.values)

    @property
    def is_container(self) -> bool:
        return self.type in ("object", "array", JSON_STRING)


class Outline(NamedTuple):
    # By path, such as `slides[].boxes[].caption`. An outer argument comes before its members.
    arguments: Mapping[str, Argument] = MappingProxyType({})
    # For a tool that takes its real operation as an argument: that argument, and its digest.
    operation_argument: str = ""
    operation: str = ""
    # Under `--values`, around a failure: the text of each digest that may be kept.
    spellings: Mapping[str, str] = MappingProxyType({})


def tokens_of(text: str) -> bytes:
    """Its words in order, as hashes that mean nothing outside this process."""
    folded = text.casefold()
    if not folded.isascii():
        folded = _FOREIGN_GAP.sub(" ", folded)
    # A result has thousands of words, so no step here is taken once for each in Python.
    words = folded.encode().translate(_GAPS_TO_SPACE).split()
    hashes = struct.pack(f"{len(words)}q", *map(hash, words))
    # Half of each hash is enough.
    return array("I", hashes)[::2].tobytes()


def parent_of(path: str) -> str:
    return path[:-2] if path.endswith("[]") else _LAST_PART.sub("", path, count=1)


def name_of(path: str) -> str:
    """The last name in it: `caption` for `boxes[].caption`, and `boxes` for `boxes[]`."""
    return path.rstrip("[]").rpartition(".")[2]


def is_within(path: str, outer: str) -> bool:
    return path.startswith((f"{outer}.", f"{outer}["))


def bounds_work(path: str) -> bool:
    return not _BOUNDS.isdisjoint(words_of(name_of(path)))
