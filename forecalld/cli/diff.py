"""`forecall diff`: what changed between two tool lists."""

import sys
from argparse import ArgumentParser, Namespace

from forecalld.cli.lint import read_other, render
from forecalld.cli.options import lint as options
from forecalld.cli.output import print_json, warn
from forecalld.cli.output import say as print_wrapped
from forecalld.errors import ForecallError
from forecalld.lint.formats import changes, markdown, text
from forecalld.lint.formats.terminal import Terminal, table
from forecalld.lint.gates import Gates, failures
from forecalld.lint.reading import STANDARD_INPUT
from forecalld.lint.report import SEVERITIES
from forecalld.lint.wording import Wording
from forecalld.terminal import Styled


def configure(parser: ArgumentParser) -> None:
    options.show_help_on_error(parser)
    parser.add_argument("old", metavar="OLD", help="the earlier list, or - for standard input")
    parser.add_argument("new", metavar="NEW", help="the later list, or -")
    options.add_output(parser)
    options.add_accept(parser)
    options.add_limits(parser)
    gate = parser.add_argument_group("gates (exit 1 when one fails)").add_argument
    gate("--fail-on-breaking", action="store_true", help="a change breaks callers")
    gate("--fail-on", choices=SEVERITIES, help="a new issue is this bad or worse")


def run(args: Namespace) -> int:
    if args.old == args.new == STANDARD_INPUT:
        raise ForecallError("standard input can be read only once", "save one list to a file")
    say = Wording(args.lang)
    old, new = read_other(args.old, args), read_other(args.new, args)
    new.accepted = options.accepted(args)
    compared = new.compare_with(old)
    heading = f"Forecall diff · {text.title(args.old, say)} → {text.title(args.new, say)}"
    if args.format == "json":
        accepted = [entry.as_json() for entry in new.accepted_entries()]
        print_json(compared | ({"accepted": accepted} if new.accepted else {}))
    elif args.format == "sarif":
        from forecalld.lint.formats.annotations import sarif

        print_json(sarif([new], [], say))
    elif args.format == "markdown":
        print(
            markdown.render_changes(heading, compared, say),
            *markdown.accepted_section(new, say),
            sep="\n",
        )
    elif args.format == "github":
        print(render(new, "github", say))
    else:
        out = Terminal(say)
        summary = [out.paint("bold", heading), "", *table(changes.summary_rows(compared, say))]
        sections = changes.sections(text.placed_changes(new), out)
        print_wrapped(Styled("\n".join(summary + sections + text.accepted_lines(new, out))))
    sys.stdout.flush()
    failed = failures(new, Gates(fail_on=args.fail_on, fail_on_breaking=args.fail_on_breaking), say)
    for line in failed:
        warn(line)
    return 1 if failed else 0
