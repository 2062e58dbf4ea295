"""`forecall lint`: score tool descriptions, and fail a build on the gates given."""

import sys
from argparse import ArgumentParser, Namespace
from typing import TYPE_CHECKING

from forecalld import __version__
from forecalld.cli.options import lint as options
from forecalld.cli.output import print_error, print_json, warn
from forecalld.cli.output import say as print_wrapped
from forecalld.errors import ForecallError
from forecalld.json_values import Json
from forecalld.lint import LINT_VERSION, TARGETS
from forecalld.lint.gates import Gates, failures
from forecalld.lint.reading import STANDARD_INPUT, read_file
from forecalld.lint.refusals import InputError
from forecalld.lint.report import SEVERITIES
from forecalld.lint.result import Review
from forecalld.lint.wording import Wording, inline
from forecalld.terminal import Styled

if TYPE_CHECKING:
    from forecalld.lint.accepted import Accepted

Outcomes = dict[str, Review | InputError]


def configure(parser: ArgumentParser) -> None:
    options.show_help_on_error(parser)
    add = parser.add_argument
    add("files", nargs="+", metavar="FILE", help="a tool list, or - for standard input")
    options.add_output(parser)
    add("--advice", action="store_true", help="also check what the score cannot see")
    add("--field", metavar="SERVER", help="show this server's failures from the local KB")
    add("--baseline", metavar="OLD", help="compare with this list, and gate only on what is new")
    options.add_accept(parser)
    options.add_limits(parser)
    version = f"forecall {__version__} (lint rules version {LINT_VERSION})"
    add("-v", "--version", action="version", version=version)
    gate = parser.add_argument_group("gates (exit 1 when one fails)").add_argument
    gate("--fail-under", type=options.score, metavar="N", help="the average is below N")
    gate("--min-tool-score", type=options.score, metavar="N", help="some tool scores below N")
    gate("--fail-on", choices=SEVERITIES, help="some issue is this bad or worse")
    gate("--fail-on-advice", choices=SEVERITIES, help="some advice is this bad or worse")
    gate("--fail-on-breaking", action="store_true", help="a change since --baseline breaks callers")
    gate(
        "--target",
        dest="targets",
        type=options.targets,
        action="extend",
        default=[],
        metavar="NAME",
        help=f"that client refuses a name or a schema: {', '.join(TARGETS)} or all",
    )


def run(args: Namespace) -> int:
    _check(args)
    say = Wording(args.lang)
    accepted = options.accepted(args)
    outcomes: Outcomes = {}
    for path in dict.fromkeys(args.files):
        try:
            outcomes[path] = _review(path, args, accepted)
        except InputError as error:
            outcomes[path] = error
    _print(outcomes, args, say)
    # The report comes first, also where both streams go to one log.
    sys.stdout.flush()
    _warn_of_needless(outcomes, args, say)
    return max(_conclude(path, outcome, args, say) for path, outcome in outcomes.items())


def input_name(path: str, say: Wording) -> str:
    return say("stdin") if path == STANDARD_INPUT else path


def _check(args: Namespace) -> None:
    if args.baseline is not None and len(args.files) > 1:
        raise ForecallError("--baseline compares one file", "lint each file with its own baseline")
    if args.baseline == STANDARD_INPUT and STANDARD_INPUT in args.files:
        raise ForecallError("standard input can be read only once", "save one list to a file")
    if args.field == "":
        raise ForecallError("--field needs a server's name", "`forecall failures` shows them")
    if args.fail_on_breaking and args.baseline is None:
        raise ForecallError("--fail-on-breaking has nothing to compare with", "add --baseline OLD")


def _review(path: str, args: Namespace, accepted: "Accepted | None") -> Review:
    with_advice = bool(args.advice or args.fail_on_advice or args.targets)
    review = Review(path, read_file(path, *options.limits(args)), with_advice=with_advice)
    review.accepted = accepted
    if args.baseline is not None:
        review.compare_with(read_other(args.baseline, args))
    if args.field is not None:
        review.field = _field(args.field, review)
    return review


def _field(server: str, review: Review) -> Json:
    from forecalld.kb import queries
    from forecalld.lint.known_failures import beside_tools
    from forecalld.storage.database import reading

    with reading() as db:
        pitfalls = queries.pitfalls(db, server=server) if db else []
    if not pitfalls:
        warn(f"no failure of {inline(server)} is recorded; `forecall failures` shows the servers")
    return beside_tools(server, review.cards, pitfalls)


def read_other(path: str, args: Namespace) -> Review:
    """An input whose error must not be taken for the main file's."""
    try:
        return Review(path, read_file(path, *options.limits(args)))
    except InputError as error:
        if args.format == "json":
            print_json(error.as_json())
        raise error.about(input_name(path, Wording(args.lang)), args.lang) from None


def _print(outcomes: Outcomes, args: Namespace, say: Wording) -> None:
    reviews = [each for each in outcomes.values() if isinstance(each, Review)]
    if args.format == "json":
        reports = {path: outcome.as_json() for path, outcome in outcomes.items()}
        print_json(reports if len(args.files) > 1 else reports[args.files[0]])
    elif args.format == "sarif":
        from forecalld.lint.formats.annotations import sarif

        refused = {path: each for path, each in outcomes.items() if isinstance(each, InputError)}
        errors = [str(error.about(path, args.lang)) for path, error in refused.items()]
        print_json(sarif(reviews, errors, say))
    elif reviews:
        report = "\n\n".join(render(review, args.format, say) for review in reviews)
        if args.format in ("github", "markdown"):
            print(report)
        else:
            print_wrapped(Styled(report))


def render(review: Review, form: str | None, say: Wording) -> str:
    if form == "github":
        from forecalld.lint.formats.annotations import github

        return github(review, say)
    if form == "markdown":
        from forecalld.lint.formats import markdown

        return markdown.render(review, say)
    from forecalld.lint.formats import terminal, text

    return text.render(review, terminal.Terminal(say))


def _warn_of_needless(outcomes: Outcomes, args: Namespace, say: Wording) -> None:
    reviews = [each for each in outcomes.values() if isinstance(each, Review)]
    if len(reviews) < len(outcomes) or not (accepted := reviews[0].accepted):
        return
    used = [entry for review in reviews for entry in review.accepted_entries()]
    compared = args.baseline is not None
    for entry in accepted.needless(used, with_advice=reviews[0].with_advice, compared=compared):
        warn(say("accepted_unused", file=accepted.path, entry=entry.subject()))


def _conclude(path: str, outcome: Review | InputError, args: Namespace, say: Wording) -> int:
    name = input_name(path, say)
    if isinstance(outcome, InputError):
        print_error(outcome.about(name, args.lang))
        return 2
    if args.targets and outcome.tool_list.are_entries:
        warn(say("not_tools", name=name))
        return 2
    if not outcome.tool_list.is_dump:
        warn(say("unchecked", name=name))
    failed = failures(outcome, Gates(*(getattr(args, gate) for gate in Gates._fields)), say)
    for line in failed:
        warn(f"{inline(name)}: {line}" if len(args.files) > 1 else line)
    return 1 if failed else 0
