"""Which server a call went to: its alias and identity, from the event and the client's config."""

from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from forecalld.clients import servers
from forecalld.clients.catalog import OUR_ALIAS, SEARCH_ALIAS
from forecalld.clients.events.model import Call, Event
from forecalld.clients.events.payloads import without_prefix
from forecalld.errors import ForecallError
from forecalld.files import Stamp, stamp
from forecalld.recent import Recent
from forecalld.sensor.identity import identify

UNKNOWN_SERVER = "unknown"
OUR_ALIASES = (OUR_ALIAS, SEARCH_ALIAS, SEARCH_ALIAS.replace("-", "_"))
OUR_TOOLS = ("kb_lookup", "kb_report", "kb_confirm", "kb_dispute")
REMEMBERED_PROJECTS = 64
REMEMBERED_TOOLS = 2000
MAX_NAME_LENGTH = 256


class Callee(NamedTuple):
    """The server and the tool that a call went to."""

    server: str
    identity: str
    tool: str

    @property
    def ours(self) -> bool:
        return self.server in OUR_ALIASES or (
            self.server == UNKNOWN_SERVER and self.tool in OUR_TOOLS
        )


class _Listing(NamedTuple):
    files: list[Path]
    stamps: list[Stamp]
    identities: dict[str, str]


class Directory:
    def __init__(self) -> None:
        self._listings: Recent[tuple[str, str, str], _Listing] = Recent(REMEMBERED_PROJECTS)
        self._servers_of: Recent[tuple[str, str], set[str]] = Recent(REMEMBERED_TOOLS)

    def target(self, event: Event, call: Call, client_files: Mapping[str, str]) -> Callee:
        identities = self._identities(event, client_files.get(event.client, ""))
        server, tool = (name[:MAX_NAME_LENGTH] for name in _names(call, identities))
        if event.may_omit_server:
            server = self._recall(event.client, server, tool, identities)
        identity = identify(call.command, call.url) if call.command or call.url else ""
        return Callee(server or UNKNOWN_SERVER, identity or identities.get(server, ""), tool)

    def _recall(self, client: str, server: str, tool: str, configured: Mapping[str, str]) -> str:
        """Where an event names no server: the only one seen with that tool, or the only one."""
        seen = self._servers_of.get((client, tool)) or set()
        if server:
            self._servers_of[client, tool] = seen | {server}
            return server
        others = set() if tool in OUR_TOOLS else configured.keys() - OUR_ALIASES
        candidates = seen or others
        return next(iter(candidates)) if len(candidates) == 1 else ""

    def _identities(self, event: Event, file: str) -> dict[str, str]:
        if not file:
            return {}
        key = (event.client, file, event.folder[:4096])
        listing = self._listings.get(key)
        if listing is None or listing.stamps != [stamp(path) for path in listing.files]:
            files = servers.server_files(*key)
            listing = _Listing(files, [stamp(path) for path in files], _read(key, listing))
            self._listings[key] = listing
        return listing.identities


def _read(key: tuple[str, str, str], last: _Listing | None) -> dict[str, str]:
    with suppress(ForecallError):
        return {one.alias: identify(one.command, one.url) for one in servers.read_servers(*key)}
    # A file caught half-written must not split a server's history in two.
    return last.identities if last else {}


def _names(call: Call, configured: Mapping[str, str]) -> tuple[str, str]:
    """An alias may itself hold `__`, so the joined name is split only as a last resort."""
    if not call.joined_name:
        return call.server, call.tool
    joined = call.joined_name[: 2 * MAX_NAME_LENGTH]
    for alias in [call.server] if call.server else sorted(configured, key=len, reverse=True):
        if tool := without_prefix(joined, alias):
            return alias, tool
    if call.server:
        return call.server, joined.rpartition("__")[2]
    server, _, tool = joined.partition("__")
    return (server, tool) if tool else ("", server)
