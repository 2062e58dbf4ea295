"""`forecall setup --remove`: takes out all of Forecall, some clients, or one part."""

from argparse import Namespace

from forecalld import config, paths
from forecalld.cli.output import print_error, say, warn
from forecalld.cli.setup.changes import ClientPlan, carry_out, complain, show
from forecalld.cli.setup.questions import at_terminal, confirm
from forecalld.clients.locations import Location
from forecalld.control import daemon_client
from forecalld.errors import COULD_NOT_RUN, FAILED, ForecallError
from forecalld.search.service import credentials
from forecalld.setup import launcher, service, settings, state
from forecalld.setup.parts import survey
from forecalld.setup.plan import check_writable, plan_file
from forecalld.setup.program import forecall_command
from forecalld.setup.purge import purge
from forecalld.setup.removal import Removal, decide_removal
from forecalld.setup.state import Ledger


def remove(args: Namespace) -> int:
    notes = state.load()
    removal = decide_removal(
        notes, args.client, sensor=args.sensor, hint=bool(args.hook), search=args.search
    )
    plans = [_plan(location, removal, notes) for location in removal.chosen]
    show([plan for plan in plans if plan.changes], diff=args.dry_run, removing=True)
    if args.dry_run:
        say("This was a dry run; nothing was changed.")
        return 0 if all(plan.whole for plan in plans) else COULD_NOT_RUN
    if args.purge and not _sure_to_purge(args):
        say("Nothing was changed.")
        return FAILED
    if removal.ends_consent:
        _withdraw_consent()
    if removal.everything:
        _stop_everything()
    if any(plan.changes and (plan.parts.sensor or plan.parts.hint) for plan in plans):
        # The hook that stays may have been the npm package's until now.
        launcher.write_launcher(forecall_command())
    if not _apply(plans, removal):
        unpurged = ", and nothing was purged" if args.purge else ""
        say(f"Some files could not be changed{unpurged}. Fix them, and run the command again.")
        return COULD_NOT_RUN
    _say_result(plans, removal, purging=args.purge)
    return 0


def _plan(location: Location, removal: Removal, notes: Ledger) -> ClientPlan:
    """As much as can be done: one broken file does not keep us in the client's others."""
    found = survey(location)
    parts = removal.remaining(found.parts)
    if found.error and removal.one_part:
        concerns_us = notes.install_at(location) is not None
        if concerns_us:
            complain(location, found.error)
        return ClientPlan(location, parts, [], whole=not concerns_us)
    changes, whole = [], True
    for file, place in removal.files(location, notes).items():
        try:
            if (change := plan_file(file, place, parts, notes)).old != change.new:
                changes.append(check_writable(change))
        except ForecallError as error:
            complain(location, error)
            whole = False
    return ClientPlan(location, parts, changes, whole)


def _sure_to_purge(args: Namespace) -> bool:
    question = f"Delete all that Forecall has stored in {paths.shown(paths.state_folder())}?"
    return args.yes or not at_terminal() or confirm(question, default=False)


def _withdraw_consent() -> None:
    """First of all, since a client that is still running goes on calling its old hook."""
    # A broken config or daemon records nothing, and must not keep the hooks in place.
    for step in (_switch_off_sensor, _discard_unsent):
        try:
            step()
        except ForecallError as error:
            print_error(error)


def _switch_off_sensor() -> None:
    if paths.config_file().exists():
        config.withdraw_consent()


def _discard_unsent() -> None:
    if not paths.database_file().exists():
        return
    answering = daemon_client.probe() is not None
    if not answering:
        daemon_client.stop()
    daemon_client.request("outbox.discard")
    if not answering:
        daemon_client.stop()


def _stop_everything() -> None:
    # With the launcher gone, no hook can start the daemon again.
    if paths.launcher_file().exists():
        paths.launcher_file().unlink()
    here = service.this_service()
    if service.is_installed(here):
        service.uninstall(here)
        say(f"Removed the {here.manager} service.")
    if daemon_client.stop():
        say("Stopped the daemon.")


def _apply(plans: list[ClientPlan], removal: Removal) -> bool:
    """True if every file is done."""
    with state.editing() as notes:
        complete = len(carry_out(plans, notes)) == len(plans)
        notes.remove_empty_folders()
        removal.update_choices(notes)
        if removal.everything and complete:
            notes.forget_files()
        try:
            if paths.config_file().exists():
                _update_config(removal, notes)
        except config.ConfigError:
            warn(f"{paths.shown(paths.config_file())} is broken, so it was not updated")
    return complete


def _update_config(removal: Removal, notes: Ledger) -> None:
    before = config.load()
    changes = settings.client_settings(notes, before, [])
    forgotten = set(before.sensor.without) if removal.ends_consent else set()
    changes |= settings.without_sensor(before, leaving=removal.losing_sensor, joining=forgotten)
    config.update(changes | (settings.no_network_settings() if removal.everything else {}))


def _say_result(plans: list[ClientPlan], removal: Removal, *, purging: bool) -> None:
    for plan in plans:
        hooks_stay = any(c.file == plan.location.hooks and c.new is not None for c in plan.changes)
        if hooks_stay and (note := plan.location.client.removal_note):
            say(f"{plan.location.client.title}: {note}")
    folder = paths.shown(paths.state_folder())
    if purging:
        left = purge()
        say(f"Forecall is removed from your clients, and its data in {folder} is deleted.")
        if credentials.is_ours() and credentials.forget():
            say("The Tool Search sign-in is deleted too.")
        if left:
            say(f"Left there, as others may need it: {', '.join(path.name for path in left)}")
    elif removal.everything and paths.state_folder().exists():
        say(f"Forecall is removed. Its data stays in {folder} until you add --purge.")
    elif removal.ends_consent and paths.state_folder().exists():
        say("The sensor is off, and what was not yet sent is discarded.")
    else:
        say("Removed." if any(plan.changes for plan in plans) else "There was nothing to remove.")
