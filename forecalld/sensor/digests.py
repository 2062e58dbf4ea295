"""Keyed digests, which tell whether two things are the same and nothing else about them."""

import json
import os
from hashlib import blake2b

from forecalld.storage import counters
from forecalld.storage.database import Sql

SHORT_CHARS = 12
KEY_NOTE = "digest_key"
_in_order = json.JSONEncoder(sort_keys=True).encode


class Digests:
    def __init__(self, lasting_key: bytes) -> None:
        self._lasting = _keyed(lasting_key)
        # Never stored, so that a short argument value cannot be guessed from its digest.
        self._passing = _keyed(os.urandom(32))

    def lasting(self, *parts: str) -> str:
        """The same after a restart; "" for nothing."""
        return _digest("\0".join(parts), self._lasting) if any(parts) else ""

    def short(self, text: str, kind: str = "value") -> str:
        """Lasts too, and is enough to recognise a value among those of one argument."""
        return _digest(f"{kind} {text}", self._lasting)[:SHORT_CHARS]

    def passing(self, value: object) -> str:
        return _digest(_in_order(value), self._passing)


def lasting_key(db: Sql) -> bytes:
    """Made once for each database."""
    if not (key := counters.read_note(db, KEY_NOTE)):
        key = os.urandom(32).hex()
        counters.write_note(db, KEY_NOTE, key)
    return bytes.fromhex(key)


def _keyed(key: bytes) -> blake2b:
    return blake2b(key=key, digest_size=16)


def _digest(text: str, keyed: blake2b) -> str:
    # A copy costs less than setting up the key again, and an event needs a dozen digests.
    hashing = keyed.copy()
    hashing.update(text.encode("utf-8", "surrogatepass"))
    return hashing.hexdigest()
