"""`forecall report`: which servers earn their place."""

import shutil
from argparse import ArgumentParser, Namespace

from forecalld import config
from forecalld.cli.output import print_json, say, warn
from forecalld.cli.pages import write_page
from forecalld.errors import ForecallError
from forecalld.json_values import Json
from forecalld.report.figures import DEFAULT_DAYS, MAX_DAYS, health
from forecalld.report.unused import find_unused
from forecalld.storage import database
from forecalld.text import one_line

MIN_WIDTH = 40


def configure(parser: ArgumentParser) -> None:
    days = f"how many days to cover, today included (default {DEFAULT_DAYS})"
    parser.add_argument("--days", type=int, default=DEFAULT_DAYS, metavar="N", help=days)
    parser.add_argument("--server", metavar="NAME", help="only this alias, package or host")
    parser.add_argument("--all", action="store_true", help="every tool, not only the busiest")
    parser.add_argument("--json", action="store_true", help="print the figures as JSON")
    parser.add_argument("--html", metavar="FILE", help="write a page with charts; - is stdout")


def run(args: Namespace) -> int:
    if not 1 <= args.days <= MAX_DAYS:
        raise ForecallError(f"cannot report on {args.days} days", f"give 1 to {MAX_DAYS}")
    if args.json and args.html == "-":
        raise ForecallError("--json and --html - both print", "give --html a file")
    settings = config.load()
    with database.reading() as db:
        report = health(db, args.days, args.server)
        if args.server is None:
            report["unused"] = find_unused(db, report, settings, lambda error: warn(str(error)))
    if args.server is not None and not report["servers"] and not args.json and args.html is None:
        warn(f"{one_line(args.server, 80)!r} was not called; `forecall report` names the servers")
        return 0
    if args.html is not None:
        from forecalld.report.page import page_of

        write_page(page_of(report), args.html)
    if args.json:
        print_json(report)
    elif args.html is None:
        _print_table(report, every_tool=args.all or args.server is not None)
    if not settings.sensor.enabled:
        warn("calls are counted only while the sensor is on: `forecall setup --sensor`")
    return 0


def _print_table(report: Json, *, every_tool: bool) -> None:
    from forecalld.report.terminal import lines

    width = max(shutil.get_terminal_size((120, 24)).columns, MIN_WIDTH)
    say("\n".join(lines(report, width, every_tool=every_tool)))
