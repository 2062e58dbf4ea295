"""`forecall doctor`: checks the clients, their hooks, the daemon, the KB and the key."""

from argparse import ArgumentParser, Namespace
from collections.abc import Sequence

from forecalld.cli.output import print_json, say
from forecalld.doctor.check import Check
from forecalld.doctor.checkup import check_all
from forecalld.errors import FAILED
from forecalld.text import counted


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("--json", action="store_true", help="the findings as JSON")


def run(args: Namespace) -> int:
    return examine(None, as_json=args.json)


def examine(names: list[str] | None, *, as_json: bool = False, also: Sequence[Check] = ()) -> int:
    checks = [*check_all(names), *also]
    failed = sum(1 for check in checks if check.fix)
    if as_json:
        print_json([{"ok": not check.fix, **vars(check)} for check in checks])
        return FAILED if failed else 0
    for check in checks:
        verdict = "FAIL" if check.fix else "WARN" if check.advice else "ok"
        say(f"{verdict:<6}{check.subject}: {check.message}")
        if check.fix or check.advice:
            say(f"      fix: {check.fix or check.advice}")
    if failed:
        say(f"\n{counted(failed, 'problem')} found.")
    elif warned := sum(1 for check in checks if check.advice):
        say(f"\nNothing is broken, but see the {counted(warned, 'warning')} above.")
    else:
        say("\nAll is well.")
    return FAILED if failed else 0
