"""Which server a call went to: its alias and identity, from the event and the client's config."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from forecalld.clients.catalog import OUR_SERVERS, SEARCH_ALIAS
from forecalld.clients.events import copilot
from forecalld.clients.events.model import Call, Event
from forecalld.clients.events.payloads import without_prefix
from forecalld.privacy import aliases
from forecalld.privacy.excerpt import safe_name
from forecalld.recent import Recent
from forecalld.sensor.digests import Digests
from forecalld.sensor.identity import identify
from forecalld.sensor.listings import Listings
from forecalld.sensor.tool_names import Keeps, ToolNames
from forecalld.storage.database import Sql

UNKNOWN_SERVER = aliases.UNKNOWN_SERVER
OUR_ALIASES = (*OUR_SERVERS, SEARCH_ALIAS.replace("-", "_"))
OUR_TOOLS = ("kb_lookup", "kb_report", "kb_confirm", "kb_dispute")
REMEMBERED_SERVERS = 64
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


class Directory:
    def __init__(self, db: Sql | None = None, digests: Digests | None = None) -> None:
        self._digests = digests
        self._listings, self._tool_names = Listings(), ToolNames(db)
        self._servers_of: Recent[tuple[str, str], set[str]] = Recent(REMEMBERED_TOOLS)
        # Servers that events have named, such as connectors, which are in no file.
        self._named: dict[str, list[str]] = {}

    def prepare(self, event: Event, client_files: Mapping[str, str]) -> None:
        self._listings.prepare(event.client, client_files.get(event.client, ""))

    def target(self, event: Event, call: Call, client_files: Mapping[str, str]) -> Callee:
        file = client_files.get(event.client, "")
        likely = (call.server or call.joined_name.partition("__")[0])[:MAX_NAME_LENGTH]
        identities = self._listings.identities(event.client, file, event.folder, likely)
        named = self._named.setdefault(event.client, [])
        if call.server and likely not in named:
            named[:] = [*named[-REMEMBERED_SERVERS:], likely]
        names = _names(event, call, [*identities, *named])
        server, tool = (name[:MAX_NAME_LENGTH] for name in names)
        if event.may_omit_server:
            server = self._recall(event.client, server, tool, identities)
        identity = identify(call.command, call.url) if call.command or call.url else ""
        identity = identity or identities.get(server, "")
        server = self._distinct(server or UNKNOWN_SERVER, identity)
        # A call that is not yet made must not settle a name, as a truer one may come with it.
        is_made = call is not event.planned and not event.loaded
        keeps = _kept_punctuation(event, call)
        tool = self._tool_names.name_of(server, identity, tool, keeps, remember=is_made)
        return Callee(server, identity, tool)

    def loaded(self, event: Event, client_files: Mapping[str, str]) -> list[Callee]:
        """A list from `wrap` may have hundreds of tools, so its one server is looked up once."""
        if not (event.connection and event.loaded):
            return [self.target(event, call, client_files) for call in event.loaded]
        server, identity, _ = self.target(event, event.loaded[0], client_files)
        spellings = (call.tool[:MAX_NAME_LENGTH] for call in event.loaded)
        names = (
            self._tool_names.name_of(server, identity, one, Keeps.ALL, remember=False)
            for one in spellings
        )
        return [Callee(server, identity, name) for name in names]

    def _distinct(self, alias: str, identity: str) -> str:
        """Two aliases that redaction would make alike, such as two addresses, stay two."""
        alias = aliases.with_short_ids(alias)
        if identity or self._digests is None or (safe := safe_name(alias, ())) == alias:
            return alias
        return f"{safe} #{self._digests.lasting(alias)[:6]}"

    def servers(self, event: Event, client_files: Mapping[str, str]) -> dict[str, str]:
        """The identity of each server that the event's client has, by alias."""
        file = client_files.get(event.client, "")
        return dict(self._listings.identities(event.client, file, event.folder, ""))

    def _recall(self, client: str, server: str, tool: str, configured: Mapping[str, str]) -> str:
        """Where an event names no server: the only one seen with that tool, or the only one."""
        seen = self._servers_of.get((client, tool)) or set()
        if server:
            self._servers_of[client, tool] = seen | {server}
            return server
        others = set() if tool in OUR_TOOLS else configured.keys() - OUR_ALIASES
        candidates = seen or others
        return next(iter(candidates)) if len(candidates) == 1 else ""


def _kept_punctuation(event: Event, call: Call) -> Keeps:
    if not call.joined_name:
        return Keeps.ALL
    return Keeps.NONE if event.client in ("codex", copilot.NAME) else Keeps.HYPHENS


def _names(event: Event, call: Call, known: Sequence[str]) -> tuple[str, str]:
    """An alias may itself hold `__`, so the joined name is split only as a last resort."""
    if not call.joined_name:
        return call.server, call.tool
    joined = call.joined_name[: 2 * MAX_NAME_LENGTH]
    if event.client == copilot.NAME:
        alias, name = copilot.split_name(joined, [call.server] if call.server else known)
        return call.server or alias, name
    # Of two aliases that are rewritten alike, the one that is spelled as the call spells it.
    ranked = sorted(known, key=lambda alias: (-len(alias), not joined.startswith(alias)))
    for alias in [call.server] if call.server else ranked:
        if tool := without_prefix(joined, alias):
            return alias, tool
    if call.server:
        return call.server, joined.rpartition("__")[2]
    server, _, tool = joined.partition("__")
    return (server, tool) if tool else ("", server)
