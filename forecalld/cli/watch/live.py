"""`forecall watch PATH...`: redraws on each save, or prints a line a change into a pipe."""

import os
import signal
import sys
import time
from argparse import Namespace
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from forecalld import paths
from forecalld.cli.options.dump import command_target
from forecalld.cli.output import warn
from forecalld.errors import ForecallError
from forecalld.json_values import Json
from forecalld.lint.formats import changes
from forecalld.lint.formats.terminal import Terminal
from forecalld.lint.wording import Wording
from forecalld.text import one_line
from forecalld.watch import live, summary
from forecalld.watch.relint import Limits
from forecalld.watch.watcher import check_watchable

OTHER_FILES_SHOWN = 8


def run(roots: list[str], args: Namespace) -> None:
    check_watchable(roots)
    # Ends like Ctrl-C, so that the cursor comes back and a running server is stopped.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    limits = Limits(args.max_bytes, args.max_tools)
    rows = _dumps(roots, args, limits) if args.dump else live.follow_lists(roots, limits)
    watched = one_line(", ".join(map(paths.shown, roots)), 200)
    if sys.stdout.isatty() and os.getenv("TERM") != "dumb":
        _draw(rows, f"Watching {watched}. Ctrl-C stops.")
        return
    warn(f"watching {watched}")
    for row in rows:
        print(summary.one_line_of(row), flush=True)


def _dumps(roots: list[str], args: Namespace, limits: Limits) -> Iterator[Json]:
    from forecalld.connect.dump_one import dump_quietly

    output = os.path.abspath(args.output)
    if os.path.realpath(output) in map(os.path.realpath, roots) or args.output == "-":
        raise ForecallError("-o must name a file other than the source", "write -o tools.json")
    target = command_target(args)
    target.check()
    dump = partial(dump_quietly, target, args.timeout, Path(output))
    return live.follow_source(roots, output, dump, limits)


def _draw(rows: Iterator[Json], heading: str) -> None:
    from rich.live import Live
    from rich.text import Text

    out = Terminal(Wording("en"))
    # The file saved last comes last.
    latest: dict[str, Json] = {}
    with Live(Text(heading), auto_refresh=False, redirect_stderr=False) as view:
        for row in rows:
            latest.pop(row["path"], None)
            others = [summary.lines(each)[0] for each in list(latest.values())[-OTHER_FILES_SHOWN:]]
            latest[row["path"]] = row
            lines = [out.paint("dim", line) for line in (heading, *others)]
            view.update(Text.from_ansi("\n".join([*lines, "", *_details(row, out)])), refresh=True)


def _details(row: Json, out: Terminal) -> list[str]:
    title = f"{out.paint('bold', summary.lines(row)[0])}  {out.paint('dim', time.strftime('%X'))}"
    if row["error"]:
        return [title, "", out.paint("critical", one_line(row["error"]))]
    return [title] if row["change"] is None else [title, *changes.sections(row, out)]
