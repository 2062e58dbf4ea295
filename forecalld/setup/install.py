"""Setting up: which clients, what changes in their files, and what the user consented to."""

from dataclasses import dataclass
from datetime import datetime

from forecalld import config, paths
from forecalld.clients.servers import KbAccess
from forecalld.control import daemon_client
from forecalld.errors import ForecallError
from forecalld.setup import choices, launcher, settings, wrap_launchers
from forecalld.setup.apply import carry_out, remove_drafts
from forecalld.setup.choices import Installed, Options
from forecalld.setup.parts import ClientSurvey, known_locations, survey
from forecalld.setup.plan import (
    Change,
    ClientPlan,
    OnError,
    check_writable,
    client_error,
    plan_client,
)
from forecalld.setup.program import forecall_command
from forecalld.setup.state import Ledger, editing, load
from forecalld.text import printable, storable


@dataclass(frozen=True)
class Consent:
    """Which KB is used, and whether calls are recorded. The user sees it before it is written."""

    local: bool
    # None for the local KB, and for a remote one whose key we cannot read.
    access: KbAccess | None
    sensor: bool


def read_installed() -> Installed:
    ledger = load()
    return Installed(config.load(), ledger, [survey(one) for one in known_locations(ledger)])


def left_out(ledger: Ledger, names: list[str] | None) -> list[str]:
    """The clients to leave alone: those that were taken out, unless clients are named."""
    return [] if names else ledger.left_out


def choose_clients(ledger: Ledger, names: list[str] | None) -> list[ClientSurvey]:
    skipped = left_out(ledger, names)
    locations = known_locations(ledger, names)
    return [
        survey(one)
        for one in locations
        if ledger.install_at(one) or not one.client.is_among(skipped)
    ]


def decide_consent(options: Options, installed: Installed, chosen: list[ClientSurvey]) -> Consent:
    local = choices.is_local(options, installed)
    access = None if local else choices.remote_kb(options, installed)
    return Consent(local, access, sensor=choices.consents(options, installed, chosen))


def plan_install(
    chosen: list[ClientSurvey],
    options: Options,
    installed: Installed,
    on_error: OnError,
    *,
    dry_run: bool,
) -> list[ClientPlan]:
    """One for each client whose files can all be changed. The others are reported."""
    _refuse_unwritable_names(chosen)
    plans = []
    for one in chosen:
        try:
            if one.error:
                raise one.error
            parts = choices.parts_for(one, options, installed)
            changes = plan_client(one.location, parts, installed.ledger)
        except ForecallError as error:
            on_error(client_error(one.location, error))
            continue
        writable = _all_writable(changes, on_error)
        # A dry run still shows what to add to a file that some other tool generates.
        if writable or dry_run:
            plans.append(ClientPlan(one.location, parts, changes, whole=writable))
    return plans


def install_all(
    plans: list[ClientPlan],
    options: Options,
    installed: Installed,
    consent: Consent,
    on_error: OnError,
) -> list[ClientPlan]:
    """Gives the plans that were carried out. Consent is written once the files are in place."""
    paths.make_state_folder()
    with editing() as ledger:
        launcher.write_launcher(forecall_command())
        done = _carry_out(plans, ledger, on_error)
        ledger.kb = "local" if consent.local else "remote"
        choices.note_search(options, ledger)
        ledger.hint = bool(installed.hint) if options.hint is None else options.hint
        if options.history is not None:
            ledger.history = options.history
        _write_consent(done, ledger, options, installed, consent)
    if options.values is False:
        forget_values()
    return done


def forget_values() -> None:
    if paths.database_file().exists():
        daemon_client.request("kb.forget_values")


def install_search(
    plans: list[ClientPlan], options: Options, on_error: OnError
) -> list[ClientPlan]:
    """For when no KB is chosen: the search server and unwrapping need no consent."""
    paths.make_state_folder()
    with editing() as ledger:
        choices.note_search(options, ledger)
        return _carry_out(plans, ledger, on_error)


def _carry_out(plans: list[ClientPlan], ledger: Ledger, on_error: OnError) -> list[ClientPlan]:
    remove_drafts(ledger)
    wrap_launchers.write_for(plans)
    done = carry_out(plans, ledger, on_error)
    wrap_launchers.remove_if_unused(ledger)
    return done


def _refuse_unwritable_names(chosen: list[ClientSurvey]) -> None:
    """JSON and TOML are UTF-8, so they cannot hold a path that is not."""
    for path in (paths.state_folder(), *(one.location.servers for one in chosen)):
        if storable(str(path)) != str(path):
            raise ForecallError(
                f"the name of {printable(str(path))} is not UTF-8, so no config file can hold it; "
                "nothing was changed",
                "rename that folder, or set HOME to a link to it that has a UTF-8 name",
            )


def _all_writable(changes: list[Change], on_error: OnError) -> bool:
    for change in changes:
        try:
            check_writable(change)
        except ForecallError as error:
            on_error(client_error(change.location, error))
            return False
    return True


def _write_consent(
    done: list[ClientPlan], ledger: Ledger, options: Options, installed: Installed, consent: Consent
) -> None:
    before = installed.config
    given_a_key = [survey(plan.location) for plan in done] if options.key or options.url else []
    changes = settings.client_settings(ledger, before, given_a_key)
    changes["sensor.enabled"] = consent.sensor
    if not consent.local:
        changes |= settings.network_settings()
    sensing = {plan.location.client.option for plan in done if plan.parts.sensor}
    if options.sensor or options.wrap:
        sensing |= {plan.location.client.option for plan in done if plan.parts.wrap}
    changes |= settings.without_sensor(before, leaving=set(), joining=sensing)
    if consent.sensor and not before.sensor.enabled:
        changes["sensor.since"] = datetime.now().astimezone()
    changes |= settings.advice_settings(
        before, options.values, choices.wants_guard(options, installed)
    )
    changes |= settings.moved_kb(before, installed.access, consent.access)
    if options.send:
        changes["sensor.send"] = options.send
    config.update(changes)
