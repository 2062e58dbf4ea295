"""Where events go: the address and key in a client's `forecall` entry, read again on change."""

from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

from forecalld import paths, remote
from forecalld.config_schema import Config
from forecalld.errors import ForecallError
from forecalld.files import stamp

# Gives the URL and key of our entry in a client's file, or None when it has none.
ReadEntry = Callable[[str, Path], tuple[str, str] | None]
SETUP_HINT = "run `forecall setup --key KEY`"


@dataclass(frozen=True)
class Destination:
    """With a `problem`, there is no key, and the origin is the last one known."""

    origin: str
    key: str = field(default="", repr=False)
    problem: ForecallError | None = None


class Destinations:
    def __init__(self, read_entry: ReadEntry, last_origin: str) -> None:
        self._read_entry = read_entry
        self._cached: tuple[object, Destination] = (None, Destination(last_origin))

    def current(self, config: Config) -> Destination:
        client = config.kb.key_client
        file = config.clients.get(client, "")
        version = (client, file, stamp(file))
        read_at, destination = self._cached
        if version != read_at:
            destination = self._read(client, file, destination.origin)
            self._cached = (version, destination)
        return destination

    def _read(self, client: str, file: str, origin: str) -> Destination:
        try:
            entry = self._read_entry(client, Path(file)) if file else None
            if entry is None:
                where = paths.shown(file) or "any client"
                raise ForecallError(f"there is no forecall entry with a key in {where}", SETUP_HINT)
            origin = remote.origin(entry[0])
            return Destination(origin, remote.checked_key(entry[1]))
        except ForecallError as problem:
            return Destination(origin, problem=problem)
