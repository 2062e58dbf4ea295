"""The parts of Forecall that a client can have, and which of them it has now."""

from dataclasses import dataclass

from forecalld.clients.catalog import OUR_ALIAS, SEARCH_ALIAS
from forecalld.clients.documents import read_document, read_text
from forecalld.clients.locations import Location, locate_all
from forecalld.clients.servers import KbAccess
from forecalld.errors import ForecallError
from forecalld.json_values import table
from forecalld.setup import allow_rule, entries, hooks, instructions, wrapping
from forecalld.setup.entries import Entry
from forecalld.setup.state import Ledger


@dataclass(frozen=True)
class Parts:
    kb: Entry | None = None
    search: Entry | None = None
    instructions: bool = False
    sensor: bool = False
    hint: bool = False
    guard: bool = False
    # The client may call `kb_lookup` without asking.
    allow_lookup: bool = False
    # Hints bring all that the KB knows, so the instructions need not ask for look-ups.
    advice_comes: bool = False
    # The user's stdio servers run through `forecall wrap`.
    wrap: bool = False

    @property
    def has_hooks(self) -> bool:
        return self.sensor or self.hint


NOTHING = Parts()


@dataclass(frozen=True)
class ClientSurvey:
    location: Location
    parts: Parts = NOTHING
    # The npm package's sensor hook is there, which is consent given before we came.
    old_sensor: bool = False
    # Why one of its files cannot be read.
    error: ForecallError | None = None
    # The user's own servers, in a client that has no hooks.
    servers: tuple[wrapping.Wrappable, ...] = ()

    @property
    def access(self) -> KbAccess | None:
        return entries.access_of(self.location.client, self.parts.kb)

    @property
    def local(self) -> bool:
        return entries.has_option(self.parts.kb, "--local")


def known_locations(ledger: Ledger, names: list[str] | None = None) -> list[Location]:
    """The clients that are here or that we set up; with `names`, those, here or not."""
    current = locate_all()
    places = {(location.client.name, location.servers) for location in current}
    recorded = [install.location() for install in ledger.installs]
    moved = [one for one in recorded if (one.client.name, one.servers) not in places]
    present = [one for one in current if one.found] + moved
    if not names:
        return present
    chosen = [one for one in present if one.client.is_among(names)]
    absent = set(names) - {one.client.option for one in chosen}
    return chosen + [one for one in current if one.client.name in absent]


def survey(location: Location) -> ClientSurvey:
    kb = search = None
    try:
        document = read_document(location.servers)
        servers = table(document, location.client.servers_key)
        kb, search = _ours(servers.get(OUR_ALIAS)), _ours(servers.get(SEARCH_ALIAS))
        settings = read_document(location.hooks) if location.hooks else {}
        found = hooks.our_hooks(settings)
        text = read_text(location.instructions) if location.instructions else None
    except ForecallError as error:
        return ClientSurvey(location, Parts(kb, search), error=error)
    sensor, hint = any(hook.sensor for hook in found), any(hook.hint for hook in found)
    guarding = {event.name for event in location.client.hook_events if event.roles == ("guard",)}
    users = tuple(wrapping.servers_in(document, location.client))
    parts = Parts(
        kb,
        search,
        instructions.has_block(text or ""),
        sensor,
        hint,
        guard=any(hook.event in guarding for hook in found),
        # Without our server, the rule is one that the user wrote or kept.
        allow_lookup=kb is not None and allow_rule.is_in(settings, location.client),
        advice_comes=instructions.has_short_block(text or ""),
        wrap=any(server.is_wrapped for server in users),
    )
    old_sensor = any(hook.old and hook.sensor for hook in found)
    return ClientSurvey(location, parts, old_sensor, servers=users)


def _ours(entry: Entry | None) -> Entry | None:
    return entry if entries.is_ours(entry) else None
