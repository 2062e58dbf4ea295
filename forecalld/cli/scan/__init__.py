"""`forecall scan`: scores a server on five axes."""

from argparse import Namespace

from forecalld import paths
from forecalld.cli.options import dump as dump_options
from forecalld.cli.options import scan as scan_options
from forecalld.cli.output import print_json, say
from forecalld.cli.scan import view
from forecalld.errors import ForecallError
from forecalld.fit.scan import ServerScan
from forecalld.lint.report import lint


def run_words(words: list[str]) -> int:
    parser = scan_options.make_parser("scan", "score a live server on five axes")
    parser.add_argument("--probe", action="store_true", help="call tools wrongly; needs no model")
    args = dump_options.parse(parser, words)
    model = scan_options.find_model(args) if args.eval else None
    if args.eval and not model:
        raise ForecallError(
            "--eval needs a model, and ANTHROPIC_API_KEY is not set",
            "set it in the environment or in .env; --probe needs no key",
        )
    with scan_options.opened(args, "scan", calls=args.probe or args.eval) as (listing, caller):
        scan = ServerScan(
            listing, caller, model, scan_options.fit_options(args), scan_options.TO_STDERR
        )
        try:
            scan.run(with_probe=args.probe)
        finally:
            # Whatever stops it, what was measured until then is kept.
            save_and_show(scan, args)
    return 0


def save_and_show(scan: ServerScan, args: Namespace) -> None:
    card, written = scan.save()
    if args.json:
        print_json(card)
    else:
        average = lint(scan.listing.for_lint())["scoreAvg"]
        view.show_card(card, average, args, all_failed=scan.evidence.all_failed)
        if scan.model:
            view.show_eval(scan.attempts, scan.attempts_planned, scan.model)
        say(f"Wrote {' and '.join(map(paths.shown, written))}")
    scan_options.report_skipped(scan.caller, as_json=args.json)
