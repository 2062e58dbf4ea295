"""`forecall setup --remove`: takes out all of Forecall, some clients, or one part."""

from argparse import Namespace

from forecalld import paths
from forecalld.cli.output import print_error, say, warn
from forecalld.cli.setup.changes import show
from forecalld.cli.setup.questions import at_terminal, confirm
from forecalld.doctor.machine import full_disk
from forecalld.errors import COULD_NOT_RUN, FAILED
from forecalld.setup.plan import ClientPlan
from forecalld.setup.removal import Removal, decide_removal
from forecalld.setup.state import load
from forecalld.setup.uninstall import delete_data, plan_uninstall, uninstall


def remove(args: Namespace) -> int:
    ledger = load()
    removal = decide_removal(
        ledger,
        args.client,
        sensor=args.sensor,
        hint=bool(args.hook),
        search=args.search,
        wrap=bool(args.wrap),
    )
    plans = plan_uninstall(removal, ledger, print_error)
    show([plan for plan in plans if plan.changes], diff=args.dry_run, removing=True)
    if args.dry_run:
        say("This was a dry run; nothing was changed.")
        return 0 if all(plan.whole for plan in plans) else COULD_NOT_RUN
    if args.purge and not _sure_to_purge(args):
        say("Nothing was changed.")
        return FAILED
    if full := full_disk():
        warn(f"{full}; recording stops all the same, but other files may not be changed")
    if not uninstall(plans, removal, say, print_error):
        unpurged = ", and nothing was purged" if args.purge else ""
        say(f"Some files could not be changed{unpurged}. Fix them, and run the command again.")
        return COULD_NOT_RUN
    _say_result(plans, removal, purging=args.purge)
    return 0


def _sure_to_purge(args: Namespace) -> bool:
    question = f"Delete all that Forecall has stored in {paths.shown(paths.state_folder())}?"
    return args.yes or not at_terminal() or confirm(question, default=False)


def _say_result(plans: list[ClientPlan], removal: Removal, *, purging: bool) -> None:
    for plan in plans:
        hooks_stay = any(c.file == plan.location.hooks and c.new is not None for c in plan.changes)
        if hooks_stay and (note := plan.location.client.removal_note):
            say(f"{plan.location.client.title}: {note}")
    folder = paths.shown(paths.state_folder())
    if purging:
        delete_data(say)
    elif removal.everything and paths.state_folder().exists():
        say(f"Forecall is removed. Its data stays in {folder} until you add --purge.")
    elif removal.ends_consent and paths.state_folder().exists():
        say("The sensor is off, and what was not yet sent is discarded.")
    else:
        say("Removed." if any(plan.changes for plan in plans) else "There was nothing to remove.")
