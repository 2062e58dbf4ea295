"""`forecall doctor`: checks the clients, their hooks, the daemon, the KB and the key."""

import os
from argparse import ArgumentParser, Namespace
from collections.abc import Sequence

from forecalld import paths
from forecalld.cli.options import positive_number
from forecalld.cli.output import print_json, progress_line, say, say_lines
from forecalld.doctor.check import Check
from forecalld.doctor.checkup import check_all
from forecalld.errors import FAILED, ForecallError
from forecalld.terminal import paint
from forecalld.text import counted

START_SECONDS = 30


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("--json", action="store_true", help="the findings as JSON")
    group = parser.add_argument_group("your MCP servers")
    add = group.add_argument
    add("--servers", action="store_true", help="start each one, and check those instead")
    add("--project", nargs="?", const=".", metavar="DIR", help="that project's servers too")
    waiting = f"how long to wait for each (default: {START_SECONDS})"
    add("--timeout", type=positive_number, metavar="SECONDS", help=waiting)


def run(args: Namespace) -> int:
    if args.servers:
        return _print(_server_checks(args), as_json=args.json)
    if args.project is not None or args.timeout:
        raise ForecallError("--project and --timeout are for checking servers", "add --servers")
    return examine(None, as_json=args.json)


def _server_checks(args: Namespace) -> list[Check]:
    from forecalld.doctor.servers import check_servers

    project = "" if args.project is None else os.path.abspath(os.path.expanduser(args.project))
    if project and not os.path.isdir(project):
        hint = "give --project the folder of a project"
        raise ForecallError(f"there is no folder {paths.shown(project)}", hint)
    with progress_line("Starting your servers") as show:
        return list(check_servers(project, args.timeout or START_SECONDS, show))


def examine(names: list[str] | None, *, as_json: bool = False, also: Sequence[Check] = ()) -> int:
    return _print([*check_all(names), *also], as_json=as_json)


def _print(checks: Sequence[Check], *, as_json: bool) -> int:
    failed = sum(1 for check in checks if check.fix)
    if as_json:
        print_json([{"ok": not check.fix, **vars(check)} for check in checks])
        return FAILED if failed else 0
    for check in checks:
        first, *more = check.message.split("\n")
        say(_verdict(check), paint("bold", f"{check.subject}:"), f" {first}")
        say_lines(f"      {line}" for line in more)
        if check.fix or check.advice:
            say("      ", paint("green", "fix:"), f" {check.fix or check.advice}")
    if failed:
        say(f"\n{counted(failed, 'problem')} found.")
    elif warned := sum(1 for check in checks if check.advice):
        say(f"\nNothing is broken, but see the {counted(warned, 'warning')} above.")
    else:
        say("\nAll is well.")
    return FAILED if failed else 0


def _verdict(check: Check) -> str:
    if check.fix:
        return paint("red", "FAIL  ")
    return paint("yellow", "WARN  ") if check.advice else paint("green", "ok    ")
