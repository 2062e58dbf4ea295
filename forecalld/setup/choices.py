"""Decides each client's parts from the options given. An omitted one keeps its installed value."""

from dataclasses import dataclass, replace

from forecalld.clients.catalog import Client
from forecalld.clients.servers import KbAccess
from forecalld.config import Config
from forecalld.net.addresses import HOSTED_MCP_URL
from forecalld.setup import entries, hooks
from forecalld.setup.entries import Entry
from forecalld.setup.parts import ClientSurvey, Parts
from forecalld.setup.plan import same_file, within_limit
from forecalld.setup.state import Ledger


@dataclass(frozen=True)
class Options:
    key: str = ""
    url: str = ""
    local: bool = False
    hint: bool | None = None
    sensor: bool = False
    send: str = ""
    search: bool = False
    # The Tool Search service, where the search is not local.
    search_server: str = ""
    values: bool | None = None
    guard: bool | None = None
    allow_lookup: bool | None = None
    wrap: bool | None = None
    history: bool | None = None


@dataclass(frozen=True)
class Installed:
    """The state of this machine before the run."""

    config: Config
    ledger: Ledger
    surveys: list[ClientSurvey]

    @property
    def access(self) -> KbAccess | None:
        """The remote KB that the daemon uses, or else the first that any entry names."""
        holder = self.config.clients.get(self.config.kb.key_client)
        ranked = sorted(self.surveys, key=lambda one: str(one.location.servers) != holder)
        return next((one.access for one in ranked if one.access), None)

    @property
    def local(self) -> bool:
        if self.ledger.kb == "local":
            return True
        return self.access is None and any(one.local for one in self.surveys)

    @property
    def hint(self) -> bool | None:
        """None until the user has chosen."""
        if self.ledger.hint is not None:
            return self.ledger.hint
        hooked = [one.parts.hint for one in self.surveys if one.parts.has_hooks]
        return any(hooked) if hooked else None


def is_local(options: Options, installed: Installed) -> bool:
    return options.local or (installed.local and not options.key and not options.url)


def remote_kb(
    options: Options, installed: Installed, own: KbAccess | None = None
) -> KbAccess | None:
    """A new key keeps the address, and a new address the key. None while no key is known."""
    known = own or installed.access or KbAccess(HOSTED_MCP_URL, "")
    key = options.key or known.key
    return KbAccess(options.url or known.url, key) if key else None


def needs_key(options: Options, installed: Installed) -> bool:
    has_entry = not options.url and any(one.parts.kb for one in installed.surveys)
    return not (is_local(options, installed) or remote_kb(options, installed) or has_entry)


def recommended(options: Options, installed: Installed) -> Options:
    """What `--recommended` stands for. An option that is given beside it wins."""
    has_kb = bool(options.key or options.url) or not needs_key(options, installed)
    return replace(
        options,
        local=options.local or not has_kb,
        sensor=True,
        hint=options.hint is not False,
        values=options.values is not False,
        history=options.history is not False,
    )


def consents(options: Options, installed: Installed, chosen: list[ClientSurvey]) -> bool:
    taken_over = any(one.old_sensor for one in chosen)
    return options.sensor or installed.config.sensor.enabled or taken_over


def parts_for(survey: ClientSurvey, options: Options, installed: Installed) -> Parts:
    kb = _kb_entry(survey, options, installed)
    search = _search_entry(survey, options, installed)
    if kb is None:
        still_wrapped = survey.parts.wrap and options.wrap is not False
        return replace(survey.parts, search=search, wrap=still_wrapped)
    sensor, hint = _installed_hooks(survey, installed)
    sensor = sensor or options.sensor
    hint = hint if options.hint is None else options.hint
    client = survey.location.client
    parts = Parts(
        kb,
        search,
        instructions=survey.location.instructions is not None,
        sensor=bool(hooks.wanted_events(client, sensor=sensor, hint=False)),
        hint=bool(hooks.wanted_events(client, sensor=False, hint=hint)),
    )
    allows = survey.parts.allow_lookup if options.allow_lookup is None else options.allow_lookup
    parts = replace(
        parts,
        guard=parts.hint and wants_guard(options, installed),
        wrap=client.needs_wrap and _wants_wrap(survey, options, installed),
        allow_lookup=allows and bool(client.lookup_rule),
        advice_comes=_all_readers_get_hints(survey, installed) and _advice_comes(client, parts),
    )
    return within_limit(survey.location, parts)


def wants_guard(options: Options, installed: Installed) -> bool:
    """The guard answers through the hint hook, so it goes with that."""
    chosen = installed.config.advice.guard if options.guard is None else options.guard
    return chosen and options.hint is not False


def _wants_wrap(survey: ClientSurvey, options: Options, installed: Installed) -> bool:
    """As it is, or was left, or as the other clients have it."""
    if options.wrap is not None:
        return options.wrap
    install = installed.ledger.install_at(survey.location)
    examples = [install] if install else installed.ledger.installs
    return survey.parts.wrap or any(one.wrap for one in examples)


def _all_readers_get_hints(survey: ClientSurvey, installed: Installed) -> bool:
    """Several clients may read one file of instructions, which must then suit them all."""
    file = survey.location.instructions
    sharing = [
        one for one in installed.surveys if file and same_file(file, one.location.instructions)
    ]
    return all(one.location.client.hints_before_call for one in (survey, *sharing))


def _advice_comes(client: Client, parts: Parts) -> bool:
    """The hosted KB is known only through look-ups, and a team's only to a member's sensor."""
    access = entries.access_of(client, parts.kb)
    if entries.has_option(parts.kb, "--local"):
        return parts.hint
    is_team = access is not None and access.url.rstrip("/") != HOSTED_MCP_URL
    return parts.hint and parts.sensor and is_team


def _kb_entry(survey: ClientSurvey, options: Options, installed: Installed) -> Entry | None:
    client, old = survey.location.client, survey.parts.kb
    keeps_its_own = old is not None and not (options.local or options.key or options.url)
    # Untouched, so that a variable which stands for the key is not replaced by its value.
    if keeps_its_own and entries.is_current(client, old):
        return old
    if survey.local if keeps_its_own else is_local(options, installed):
        return entries.kb_entry(client, None, old)
    access = survey.access if keeps_its_own else remote_kb(options, installed, survey.access)
    return entries.kb_entry(client, access, old) if access else old


def _search_entry(survey: ClientSurvey, options: Options, installed: Installed) -> Entry | None:
    old, ledger = survey.parts.search, installed.ledger
    install = ledger.install_at(survey.location)
    inherited = ledger.search and (install is None or install.search)
    if not (options.search or old or inherited):
        return None
    server = options.search_server or ("" if old else ledger.search_server)
    return entries.search_entry(survey.location.client, old, server)


def note_search(options: Options, notes: Ledger) -> None:
    notes.search = options.search or notes.search
    notes.search_server = options.search_server or notes.search_server


def _installed_hooks(survey: ClientSurvey, installed: Installed) -> tuple[bool, bool]:
    """The sensor and the hint as they are, or were left, or as the other clients have them."""
    if survey.parts.has_hooks:
        return survey.parts.sensor, survey.parts.hint
    install = installed.ledger.install_at(survey.location)
    if install and install.kb:
        return install.sensor, install.hint
    return installed.config.sensor.enabled, bool(installed.hint)
