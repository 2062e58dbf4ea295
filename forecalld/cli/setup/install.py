"""The dialogue of setting up: ask, show the plan, confirm, and then prove that it works."""

from argparse import Namespace
from dataclasses import replace

from forecalld.cli.output import print_error, say
from forecalld.cli.setup import history, notes
from forecalld.cli.setup.changes import show
from forecalld.cli.setup.questions import ask_options, at_terminal, confirm
from forecalld.control import daemon_client
from forecalld.errors import COULD_NOT_RUN, FAILED
from forecalld.setup import choices
from forecalld.setup.choices import Installed, Options
from forecalld.setup.install import (
    Consent,
    choose_clients,
    decide_consent,
    install_all,
    install_search,
    left_out,
    plan_install,
    read_installed,
)
from forecalld.setup.parts import ClientSurvey
from forecalld.setup.plan import ClientPlan


def install(args: Namespace, options: Options) -> int:
    installed = read_installed()
    chosen = choose_clients(installed.ledger, args.client)
    asking = at_terminal() and not args.yes
    notes.say_found(chosen, args.client, left_out(installed.ledger, args.client))
    if args.recommended:
        options = choices.recommended(options, installed)
    if asking:
        options = ask_options(options, installed)
    if options.hint is None and installed.hint is None and args.yes:
        options = replace(options, hint=True)
    if choices.needs_key(options, installed):
        return _without_kb(args, options, installed, chosen)
    plans = plan_install(chosen, options, installed, print_error, dry_run=args.dry_run)
    if chosen and not plans:
        return COULD_NOT_RUN
    consent = decide_consent(options, installed, chosen)
    say()
    show(plans, diff=args.dry_run)
    notes.say_if_odd_key(consent.access, options)
    if consent.sensor:
        notes.say_what_is_sent(consent.access, options.send or installed.config.sensor.send)
    notes.say_options(options, plans, consent)
    has_changes = any(plan.changes for plan in plans)
    if args.dry_run:
        say("This was a dry run; nothing was changed.")
    elif asking and has_changes and not confirm("\nGo ahead?", default=True):
        say("Nothing was changed.")
        return FAILED
    else:
        plans = install_all(plans, options, installed, consent, print_error)
        _finish(args, options, plans, consent)
    return _status(plans, chosen)


def _without_kb(
    args: Namespace, options: Options, installed: Installed, chosen: list[ClientSurvey]
) -> int:
    """Says how to choose a KB, and does what needs none: search, watches and unwrapping."""
    unwrapping = [one for one in chosen if one.parts.wrap and options.wrap is False]
    concerned = chosen if options.search else unwrapping
    plans = plan_install(concerned, options, installed, print_error, dry_run=args.dry_run)
    show(plans, diff=args.dry_run)
    if (options.search or unwrapping) and not args.dry_run:
        plans = install_search(plans, options, print_error)
    if not args.dry_run:
        _watch(args.watch)
    notes.say_how_to_choose(options.url)
    if options.wrap:
        say("No server was wrapped, as that needs a KB too. Add --wrap to one of those commands.")
    return _status(plans, concerned)


def _status(plans: list[ClientPlan], chosen: list[ClientSurvey]) -> int:
    return COULD_NOT_RUN if sum(plan.whole for plan in plans) < len(chosen) else 0


def _finish(args: Namespace, options: Options, done: list[ClientPlan], consent: Consent) -> None:
    notes.say_client_notes(done, args.client, consent.access, local=consent.local)
    say(f"The daemon is running (pid {daemon_client.start()}).")
    _watch(args.watch)
    if consent.sensor:
        notes.show_sample()
    is_guided = at_terminal() or getattr(args, "guided", False)
    if is_guided and (consent.local or consent.access):
        from forecalld.cli.setup.lookup import demonstrate

        demonstrate(consent.access)
    if options.history:
        history.learn_from_history()
    notes.say_next_steps(done, named=bool(args.client), sensor=consent.sensor, local=consent.local)
    if is_guided or options.history:
        history.show_mistakes()


def _watch(watched: list[str] | None) -> None:
    if watched:
        from forecalld.cli.watch import add

        add(watched)
