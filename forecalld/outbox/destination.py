"""Where events go: the address and key in a client's `forecall` entry, read again on change."""

from contextlib import suppress
from dataclasses import dataclass, field

from forecalld import paths
from forecalld.clients.servers import kb_access, kb_address
from forecalld.config_schema import Config
from forecalld.errors import ForecallError
from forecalld.files import stamp
from forecalld.net import addresses

SETUP_HINT = "run `forecall setup --key KEY`"


@dataclass(frozen=True)
class Destination:
    """With a `problem`, there is no key, and the origin is the last one known."""

    origin: str
    key: str = field(default="", repr=False)
    problem: ForecallError | None = None


class Destinations:
    def __init__(self, last_origin: str) -> None:
        self._cached: tuple[object, Destination] = (None, Destination(last_origin))
        self._own_origins: dict[str, tuple[object, str | None]] = {}

    def current(self, config: Config) -> Destination:
        client = config.kb.key_client
        file = config.clients.get(client, "")
        version = (client, file, stamp(file))
        read_at, destination = self._cached
        if version != read_at:
            destination = self._read(client, file, destination.origin)
            self._cached = (version, destination)
        return destination

    def origin_for(self, client: str, config: Config) -> str:
        """Empty for a client that was set up for another KB: the user agreed to nothing else."""
        origin, file = self.current(config).origin, config.clients.get(client)
        if not file or client == config.kb.key_client:
            return origin
        return origin if self._own_origin(client, file) in (None, origin) else ""

    def _own_origin(self, client: str, file: str) -> str | None:
        version = (file, stamp(file))
        read_at, origin = self._own_origins.get(client, (None, ""))
        if version != read_at:
            # A file caught half-written keeps its last value.
            with suppress(ForecallError):
                address = kb_address(client, file)
                origin = address and addresses.origin(address)
            self._own_origins[client] = (version, origin)
        return origin

    def _read(self, client: str, file: str, origin: str) -> Destination:
        try:
            entry = kb_access(client, file) if file else None
            if entry is None:
                where = paths.shown(file) or "any client"
                raise ForecallError(f"there is no forecall entry with a key in {where}", SETUP_HINT)
            origin = addresses.origin(entry.url)
            return Destination(origin, addresses.checked_key(entry.key))
        except ForecallError as problem:
            return Destination(origin, problem=problem)
