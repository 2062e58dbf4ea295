"""Setting up: ask, plan, show, confirm, apply, and then prove that it works."""

import sys
from argparse import Namespace
from dataclasses import replace

from forecalld import config, paths
from forecalld.cli.output import say, warn
from forecalld.cli.setup import notes as setup_notes
from forecalld.cli.setup.changes import ClientPlan, carry_out, complain, show
from forecalld.cli.setup.questions import ask_options, at_terminal, confirm
from forecalld.clients.servers import KbAccess
from forecalld.control import daemon_client
from forecalld.errors import COULD_NOT_RUN, FAILED, ForecallError
from forecalld.setup import choices, launcher, settings, state
from forecalld.setup.choices import Installed, Options
from forecalld.setup.parts import Survey, known_locations, survey
from forecalld.setup.plan import Change, check_writable, plan_client
from forecalld.setup.program import forecall_command


def install(args: Namespace, options: Options) -> int:
    notes = state.load()
    installed = Installed(config.load(), notes, [survey(one) for one in known_locations(notes)])
    left_out = [] if args.client else notes.left_out
    locations = known_locations(notes, args.client)
    chosen = [survey(one) for one in locations if one.client.option not in left_out]
    asking = at_terminal() and not args.yes
    setup_notes.say_found(chosen, args.client, left_out)
    options = ask_options(options, installed) if asking else options
    if options.hint is None and installed.hint is None and args.yes:
        options = replace(options, hint=True)
    if choices.needs_key(options, installed):
        return _without_kb(args, options, installed, chosen)
    plans = _plans(chosen, options, installed, dry_run=args.dry_run)
    if chosen and not plans:
        return COULD_NOT_RUN
    local = choices.is_local(options, installed)
    access = None if local else choices.remote_kb(options, installed)
    sensor = choices.consents(options, installed, chosen)
    show(plans, diff=args.dry_run)
    setup_notes.say_if_odd_key(access, options)
    if sensor:
        setup_notes.say_what_is_sent(access, options.send or installed.config.sensor.send)
    if args.dry_run:
        say("This was a dry run; nothing was changed.")
    elif asking and any(plan.changes for plan in plans) and not confirm("Go ahead?", default=True):
        say("Nothing was changed.")
        return FAILED
    else:
        plans = _apply(plans, options, installed, local=local, sensor=sensor)
        _finish(args, plans, access, local=local, sensor=sensor)
    return _status(plans, chosen)


def _without_kb(
    args: Namespace, options: Options, installed: Installed, chosen: list[Survey]
) -> int:
    """Says how to choose a KB, and does what needs none: the search server and the watches."""
    plans = _plans(chosen if options.search else [], options, installed, dry_run=args.dry_run)
    show(plans, diff=args.dry_run)
    if options.search and not args.dry_run:
        paths.make_state_folder()
        with state.editing() as notes:
            choices.note_search(options, notes)
            plans = carry_out(plans, notes)
    if not args.dry_run:
        _watch(args.watch)
    setup_notes.say_how_to_choose(options.url)
    return _status(plans, chosen) if options.search else 0


def _plans(
    chosen: list[Survey], options: Options, installed: Installed, *, dry_run: bool
) -> list[ClientPlan]:
    """One for each client whose files can all be changed. The others are reported."""
    plans = []
    for one in chosen:
        try:
            if one.error:
                raise one.error
            parts = choices.parts_for(one, options, installed)
            changes = plan_client(one.location, parts, installed.ledger)
        except ForecallError as error:
            complain(one.location, error)
            continue
        writable = _all_writable(changes)
        # A dry run still shows what to add to a file that some other tool generates.
        if writable or dry_run:
            plans.append(ClientPlan(one.location, parts, changes, whole=writable))
    return plans


def _all_writable(changes: list[Change]) -> bool:
    for change in changes:
        try:
            check_writable(change)
        except ForecallError as error:
            complain(change.location, error)
            return False
    return True


def _status(plans: list[ClientPlan], chosen: list[Survey]) -> int:
    return COULD_NOT_RUN if sum(plan.whole for plan in plans) < len(chosen) else 0


def _apply(
    plans: list[ClientPlan], options: Options, installed: Installed, *, local: bool, sensor: bool
) -> list[ClientPlan]:
    paths.make_state_folder()
    if sys.platform != "win32":
        launcher.write_launcher(forecall_command())
    with state.editing() as notes:
        done = carry_out(plans, notes)
        notes.kb = "local" if local else "remote"
        choices.note_search(options, notes)
        notes.hint = bool(installed.hint) if options.hint is None else options.hint
        given_a_key = [survey(plan.location) for plan in done if options.key or options.url]
        changes = settings.client_settings(notes, installed.config, given_a_key)
        changes |= {"sensor.enabled": sensor} | ({} if local else settings.network_settings())
        sensing = {plan.location.client.option for plan in done if plan.parts.sensor}
        changes |= settings.without_sensor(installed.config, leaving=set(), joining=sensing)
        access = None if local else choices.remote_kb(options, installed)
        changes |= settings.moved_kb(installed.config, installed.access, access)
        config.update(changes | ({"sensor.send": options.send} if options.send else {}))
    return done


def _finish(
    args: Namespace, done: list[ClientPlan], access: KbAccess | None, *, local: bool, sensor: bool
) -> None:
    setup_notes.say_client_notes(done, args.client, access, local=local)
    if sys.platform == "win32":
        warn("the daemon needs WSL, so no hook was added; run setup inside WSL to have them")
    else:
        say(f"The daemon is running (pid {daemon_client.start()}).")
    _watch(args.watch)
    if sensor:
        setup_notes.show_sample()
    if (at_terminal() or getattr(args, "guided", False)) and (local or access):
        from forecalld.cli.setup.lookup import demonstrate

        demonstrate(access)
    setup_notes.say_next_steps(done, named=bool(args.client), sensor=sensor, local=local)


def _watch(watched: list[str] | None) -> None:
    if watched:
        from forecalld.cli.watch import add

        add(watched)
