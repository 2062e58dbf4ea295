"""`forecall history`: the mistakes in the clients' past conversations."""

import os
from argparse import ArgumentParser, Namespace

from forecalld import config
from forecalld.cli.options import moment
from forecalld.cli.output import print_json
from forecalld.errors import ForecallError
from forecalld.history.selection import CLIENTS, Selection


def configure(parser: ArgumentParser) -> None:
    parser.usage = "%(prog)s [import] [OPTION]..."
    parser.epilog = "Without `import`, nothing is stored. Nothing is ever sent."
    add = parser.add_argument
    add("action", nargs="?", choices=["import"], help="let the local KB learn from these calls")
    add("--since", type=moment, default=0.0, metavar="WHEN", help="such as 30d or 2026-03-01")
    add("--client", action="append", choices=CLIENTS, help="only this client; may be repeated")
    add("--project", nargs="?", const=".", metavar="DIR", help="only this folder's (default: here)")
    add("--json", action="store_true", help="print JSON")
    add("--html", metavar="FILE", help="write a page; - is stdout")


def run(args: Namespace) -> int:
    project = os.path.abspath(os.path.expanduser(args.project)) if args.project else ""
    selection = Selection(tuple(dict.fromkeys(args.client or CLIENTS)), args.since, project)
    if args.action:
        _import(selection, args)
    else:
        _show(selection, args)
    return 0


def _import(selection: Selection, args: Namespace) -> None:
    from forecalld.cli.history import importing, mistakes
    from forecalld.cli.unheard import warn_if_unheard

    if args.html:
        raise ForecallError("an import writes no page", "run `forecall history --html FILE`")
    importing.import_history(selection, as_json=args.json)
    if not args.json:
        mistakes.show_most_repeated()
        warn_if_unheard()


def _show(selection: Selection, args: Namespace) -> None:
    from forecalld.cli.history import progress, view
    from forecalld.cli.pages import write_page
    from forecalld.history.page import page_of
    from forecalld.history.summary import Study

    if args.json and args.html == "-":
        raise ForecallError("--json and --html - both print", "give --html a file")
    settings = config.load()
    study = Study(selection, settings)
    with progress.bar("Reading transcripts", study.bytes_to_read) as advance:
        summary = study.run(advance)
    if args.html:
        write_page(page_of(summary), args.html)
    if args.json:
        print_json(summary)
    elif not args.html:
        view.show(summary, selection, is_set_up=settings.sensor.enabled)
