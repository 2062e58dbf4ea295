"""`forecall scan`: scores a server on five axes."""

from argparse import ArgumentParser, ArgumentTypeError, Namespace
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from forecalld import paths
from forecalld.cli.options import dump as dump_options
from forecalld.cli.options import scan as scan_options
from forecalld.cli.output import print_json, say, warn
from forecalld.cli.scan import view
from forecalld.errors import FAILED, ForecallError
from forecalld.fit.axes import SEVERITIES
from forecalld.fit.gates import Gates
from forecalld.fit.scan import ServerScan
from forecalld.json_values import Json
from forecalld.lint.report import lint


def run_words(words: list[str]) -> int:
    args = dump_options.parse(make_parser(), words)
    if not args.probe and (args.args or args.fail_on_unreached):
        raise ForecallError("--args and --fail-on-unreached are for the probe", "add --probe")
    options = scan_options.fit_options(args)
    if args.args:
        from forecalld.fit.known_good import read_calls

        options = replace(options, known_good=read_calls(args.args))
    model = scan_options.find_model(args) if args.eval else None
    if args.eval and not model:
        raise ForecallError(
            "--eval needs a model, and ANTHROPIC_API_KEY is not set",
            "set it in the environment or in .env; --probe needs no key",
        )
    with scan_options.opened(args, "scan", calls=args.probe or args.eval) as (listing, caller):
        if options.known_good:
            from forecalld.fit.known_good import check_calls

            check_calls(options.known_good, listing.tools)
        scan = ServerScan(listing, caller, model, options, scan_options.TO_STDERR)
        try:
            scan.run(with_probe=args.probe)
        finally:
            # Whatever stops it, what was measured until then is kept.
            card = save_and_show(scan, args)
    gates = Gates(args.fail_under, args.fail_on, args.fail_on_unreached)
    if gates != Gates() and caller and caller.refusal and not caller.answered:
        message = f"the gates cannot be judged, as no call got to a tool: {caller.refusal.text}"
        raise ForecallError(message, caller.refusal.hint)
    failures = list(gates.failures(card))
    for failure in failures:
        warn(failure)
    return FAILED if failures else 0


def make_parser() -> ArgumentParser:
    parser = scan_options.make_parser("scan", "score a live server on five axes")
    add = parser.add_argument_group("the probe").add_argument
    add("--probe", action="store_true", help="call tools rightly and wrongly; needs no model")
    add("--args", type=Path, metavar="FILE", help='calls known to work: {"TOOL": {ARGUMENTS}}')
    add = parser.add_argument_group("gates, which exit with status 1").add_argument
    add("--fail-under", type=_score, metavar="N", help="the weighted score, of 10, is below N")
    add("--fail-on", choices=SEVERITIES, help="some finding is that bad or worse")
    add("--fail-on-unreached", action="store_true", help="a probed tool never gave a result")
    return parser


def _score(text: str) -> float:
    with suppress(ValueError):
        if 0 <= float(text) <= 10:
            return float(text)
    raise ArgumentTypeError(f"{text!r} is not a number from 0 to 10, which is scan's scale")


def save_and_show(scan: ServerScan, args: Namespace) -> Json:
    card, written = scan.save()
    if args.json:
        print_json(card)
        view.warn_of_unreached(card)
    else:
        average = lint(scan.listing.for_lint())["scoreAvg"]
        view.show_card(card, average, args, all_failed=scan.evidence.all_failed)
        if scan.caller and args.probe:
            view.show_reach(card, scan.caller.allowed)
        if scan.model:
            view.show_eval(scan.attempts, scan.attempts_planned, scan.model)
        say(f"Wrote {' and '.join(map(paths.shown, written))}")
    scan_options.report_skipped(scan.caller, as_json=args.json)
    return card
