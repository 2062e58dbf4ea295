"""`forecall report`: which servers earn their place, and what our advice did."""

from argparse import ArgumentParser, Namespace

from forecalld import config, paths
from forecalld.cli import pages
from forecalld.cli.options import kb_location, project
from forecalld.cli.output import print_json, say_lines, warn
from forecalld.cli.report.view import lines
from forecalld.errors import ForecallError
from forecalld.json_values import Json
from forecalld.report.figures import DEFAULT_DAYS, MAX_DAYS
from forecalld.report.findings import findings_in
from forecalld.report.local import Scope, local_report
from forecalld.report.page import page_of
from forecalld.storage import database
from forecalld.terminal import columns
from forecalld.text import one_line

# The table is no use in fewer columns, so there the terminal is left to break its lines.
MIN_WIDTH = 40
OPENED_PAGE = "report.html"


def configure(parser: ArgumentParser) -> None:
    add = parser.add_argument
    days = f"how many days to cover, today included (default {DEFAULT_DAYS})"
    add("--days", type=int, default=DEFAULT_DAYS, metavar="N", help=days)
    add("--server", metavar="NAME", help="only this alias, package or host")
    project.add_option(parser)
    add("--all", action="store_true", help="every tool and pitfall, not only the busiest")
    add("--json", action="store_true", help="print the figures as JSON")
    add("--html", metavar="FILE", help="write a page with charts; - is stdout")
    add("--open", action="store_true", help="show that page in your browser")
    add("--team", action="store_true", help="the calls of your whole team")
    add("--db", metavar="URL", help=f"as --team, with {kb_location.DB_HELP}")


def run(args: Namespace) -> int:
    _check(args)
    settings = config.load()
    report = _figures(args, settings)
    report["findings"] = findings_in(report)
    if args.html is not None or args.open:
        _write_page(report, args)
    elif not args.json:
        _print(report, args)
    if args.json:
        print_json(report)
    if not (settings.sensor.enabled or kb_location.is_team(args)):
        warn("calls are counted only while the sensor is on: `forecall setup --sensor`")
    return 0


def _check(args: Namespace) -> None:
    if not 1 <= args.days <= MAX_DAYS:
        raise ForecallError(f"cannot report on {args.days} days", f"give 1 to {MAX_DAYS}")
    if args.html == "-" and args.json:
        raise ForecallError("--json and --html - both print", "give --html a file")
    if args.html == "-" and args.open:
        raise ForecallError("a page that is printed cannot be opened", "give --html a file")
    if args.project is not None and kb_location.is_team(args):
        raise project.NOT_FOR_A_TEAM


def _figures(args: Namespace, settings: config.Config) -> Json:
    if kb_location.is_team(args):
        from forecalld.cli.report.team import team_report

        return team_report(args, settings) | {"team": True}
    with database.reading() as db:
        scope = Scope(args.days, args.server)
        if args.project is not None:
            scope = Scope(args.days, args.server, *project.find(db, args.project))
        return local_report(db, scope, settings, lambda error: warn(str(error)))


def _print(report: Json, args: Namespace) -> None:
    is_empty = not any(report.get(part) for part in ("servers", "definitions", "not_starting"))
    if args.server is not None and is_empty:
        warn(f"{one_line(args.server, 80)!r} was not called; `forecall report` names the servers")
        return
    room = columns()
    width = room and max(room, MIN_WIDTH)
    say_lines(lines(report, width, every_tool=args.all or args.server is not None))


def _write_page(report: Json, args: Namespace) -> None:
    name = str(paths.make_state_folder() / OPENED_PAGE) if args.html is None else args.html
    pages.write_page(page_of(report), name)
    if args.open:
        pages.open_page(name)
