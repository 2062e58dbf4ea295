"""`forecall service`: has systemd, launchd or Windows' Task Scheduler start the daemon."""

from argparse import ArgumentParser, Namespace

from forecalld import paths
from forecalld.cli.output import print_json, say
from forecalld.control import daemon_client
from forecalld.setup import service


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("action", choices=("install", "uninstall", "status"))
    parser.add_argument("--json", action="store_true", help="the status as JSON")
    parser.add_argument(
        "--dry-run", action="store_true", help="with install: print the unit, and change nothing"
    )


def run(args: Namespace) -> int:
    here = service.this_service()
    file = paths.shown(here.file)
    if args.action == "status":
        return _status(here, as_json=args.json)
    if args.dry_run and args.action == "install":
        say(service.definition(here).rstrip())
    elif args.dry_run:
        say(f"Would remove {file}.")
    elif args.action == "install":
        service.install(here)
        say(f"Installed {file}. {here.manager} now starts the daemon when you log in.")
    elif service.uninstall(here):
        say(f"Removed {file}. The daemon still starts on demand.")
    else:
        say("No service is installed.")
    return 0


def _status(here: service.Service, *, as_json: bool) -> int:
    manager = here.manager if service.has_manager(here) else None
    installed = service.is_installed(here)
    enabled = bool(manager) and installed and service.is_loaded(here)
    running = daemon_client.probe() is not None
    if as_json:
        status = {"manager": manager, "installed": installed, "enabled": enabled}
        print_json({**status, "file": str(here.file), "running": running})
        return 0
    if manager is None:
        say("There is no service manager here; the daemon starts on demand.")
    if installed:
        state = "enabled" if enabled else "not enabled; run `forecall service install`"
        say(f"The service is installed in {paths.shown(here.file)} and {state}.")
    elif manager:
        say("The service is not installed; `forecall service install` adds it.")
    say(f"The daemon is {'running' if running else 'not running'}.")
    return 0
