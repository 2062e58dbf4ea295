"""`forecall fix`: rewrites descriptions, and measures the rewrite."""

import os
from argparse import ArgumentParser

from forecalld.cli.fix import view
from forecalld.cli.options import dump as dump_options
from forecalld.cli.options import scan as scan_options
from forecalld.cli.output import print_json
from forecalld.errors import ForecallError
from forecalld.fit.fix import FIXED_FILE, ListFix


def make_parser() -> ArgumentParser:
    parser = scan_options.make_parser("fix", "rewrite descriptions, and measure the rewrite")
    parser.add_argument("--field", metavar="SERVER", help="this server's name in the local KB")
    return parser


def run_words(words: list[str]) -> int:
    args = dump_options.parse(make_parser(), words)
    fixed = args.out / FIXED_FILE
    if args.target and fixed.exists() and os.path.realpath(args.target) == os.path.realpath(fixed):
        raise ForecallError(f"{FIXED_FILE} would be written over its own input", "give --out DIR")
    model = scan_options.find_model(args)
    with scan_options.opened(args, "fix", calls=bool(args.eval and model)) as (listing, caller):
        fix = ListFix(listing, args.field, scan_options.fit_options(args), scan_options.TO_STDERR)
        if model and listing.tools:
            fix.rewrite(model, caller)
        fix.save_common()
    if args.json:
        print_json(fix.report)
    else:
        view.show(fix.report, wanted_eval=args.eval)
    scan_options.report_skipped(caller, as_json=args.json)
    if fix.failure:
        raise fix.failure
    return 0
