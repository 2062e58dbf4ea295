"""Taking Forecall out, in an order that stops the recording first."""

from collections.abc import Callable

from forecalld import config, paths
from forecalld.clients import wrapped
from forecalld.clients.locations import Location
from forecalld.control import daemon_client
from forecalld.errors import ForecallError
from forecalld.search.service import credentials
from forecalld.setup import launcher, service, settings, wrap_launchers
from forecalld.setup.apply import carry_out, remove_drafts
from forecalld.setup.parts import survey
from forecalld.setup.plan import ClientPlan, OnError, check_writable, client_error, plan_file
from forecalld.setup.program import forecall_command
from forecalld.setup.purge import purge
from forecalld.setup.removal import Removal
from forecalld.setup.state import Ledger, editing

# Is told of each step that was taken.
Tell = Callable[[str], None]


def plan_uninstall(removal: Removal, ledger: Ledger, on_error: OnError) -> list[ClientPlan]:
    return [_plan(location, removal, ledger, on_error) for location in removal.chosen]


def uninstall(plans: list[ClientPlan], removal: Removal, tell: Tell, on_error: OnError) -> bool:
    """True if every file is done."""
    if removal.ends_consent:
        _withdraw_consent(on_error, with_values=removal.everything)
    # Read first: an older setup's record knows its home only by the launcher.
    with editing() as ledger:
        if removal.everything:
            _stop_everything(ledger, tell)
        if any(plan.changes and plan.parts.has_hooks for plan in plans):
            # The hook that stays may have been the npm package's until now.
            launcher.write_launcher(forecall_command())
        return _apply(plans, removal, ledger, on_error)


def delete_data(tell: Tell) -> None:
    """Only after an `uninstall` that finished, since the backups of clients' files go too."""
    folder = paths.shown(paths.state_folder())
    left = purge()
    tell(f"Forecall is removed from your clients, and its data in {folder} is deleted.")
    if credentials.is_ours() and credentials.forget():
        tell("The Tool Search sign-in is deleted too.")
    if left:
        tell(f"Left there, as others may need it: {', '.join(path.name for path in left)}")


def _plan(location: Location, removal: Removal, ledger: Ledger, on_error: OnError) -> ClientPlan:
    """As much as can be done: one broken file does not keep us in the client's others."""
    found = survey(location)
    parts = removal.remaining(found.parts)
    if found.error and removal.one_part:
        concerns_us = ledger.install_at(location) is not None
        if concerns_us:
            on_error(client_error(location, found.error))
        return ClientPlan(location, parts, [], whole=not concerns_us)
    changes = []
    whole = True
    for file, place in removal.files(location, ledger).items():
        try:
            if (change := plan_file(file, place, parts, ledger)).old != change.new:
                changes.append(check_writable(change))
        except ForecallError as error:
            on_error(client_error(location, error))
            whole = False
    return ClientPlan(location, parts, changes, whole)


def _withdraw_consent(on_error: OnError, *, with_values: bool) -> None:
    """First of all, since a client that is still running goes on calling its old hook."""
    # A broken config or daemon records nothing, and must not keep the hooks in place.
    for step in (_switch_off_sensor, lambda: _discard_unsent(with_values)):
        try:
            step()
        except ForecallError as error:
            on_error(error)


def _switch_off_sensor() -> None:
    if paths.config_file().exists():
        config.withdraw_consent()


def _discard_unsent(with_values: bool) -> None:
    if not paths.database_file().exists():
        return
    answering = daemon_client.probe() is not None
    if not answering:
        daemon_client.stop()
    daemon_client.request("outbox.discard")
    if with_values:
        daemon_client.request("kb.forget_values")
    if not answering:
        daemon_client.stop()


def _stop_everything(ledger: Ledger, tell: Tell) -> None:
    # With the launchers gone, no hook or wrapped server can start the daemon again.
    if paths.launcher_file().exists():
        paths.launcher_file().unlink()
    (paths.state_folder() / wrapped.POSIX_LAUNCHER).unlink(missing_ok=True)
    here = service.this_service()
    if service.is_installed(here):
        service.remove(here)
        ledger.remove_empty_folders()
        tell(f"Removed the {here.manager} service.")
    if daemon_client.stop():
        tell("Stopped the daemon.")


def _apply(plans: list[ClientPlan], removal: Removal, ledger: Ledger, on_error: OnError) -> bool:
    remove_drafts(ledger)
    complete = len(carry_out(plans, ledger, on_error)) == len(plans)
    wrap_launchers.remove_if_unused(ledger)
    ledger.remove_empty_folders()
    removal.update_choices(ledger)
    if removal.everything and complete:
        ledger.forget_files()
    try:
        if paths.config_file().exists():
            _update_config(removal, ledger)
    except config.ConfigError:
        file = paths.shown(paths.config_file())
        on_error(ForecallError(f"{file} is broken, so it was not updated"))
    return complete


def _update_config(removal: Removal, ledger: Ledger) -> None:
    before = config.load()
    changes = settings.client_settings(ledger, before, [])
    forgotten = set(before.sensor.without) if removal.ends_consent else set()
    changes |= settings.without_sensor(before, leaving=removal.losing_sensor, joining=forgotten)
    if removal.everything:
        changes |= settings.no_network_settings() | settings.advice_settings(before, False, False)
    elif removal.hint and not removal.named:
        changes |= settings.advice_settings(before, None, False)
    config.update(changes)
