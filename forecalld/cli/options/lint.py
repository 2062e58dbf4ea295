"""The options that `lint`, `diff` and `watch` share."""

import re
import sys
from argparse import ArgumentParser, ArgumentTypeError, Namespace
from typing import NoReturn

from forecalld.cli.options import whole_number
from forecalld.lint.reading import MAX_BYTES, MAX_TOOLS
from forecalld.lint.wording import LANGUAGES

FORMATS = ("text", "json", "sarif", "github", "markdown")


def add_limits(parser: ArgumentParser) -> None:
    for noun, default in (("bytes", MAX_BYTES), ("tools", MAX_TOOLS)):
        parser.add_argument(
            f"--max-{noun}",
            type=whole_number(),
            default=default,
            metavar="N",
            help=f"refuse a list of more {noun} than this (default: {default})",
        )


def add_output(parser: ArgumentParser) -> None:
    output = parser.add_mutually_exclusive_group()
    output.add_argument("--format", choices=FORMATS, help="what to print (default: text)")
    output.add_argument(
        "--json", dest="format", action="store_const", const="json", help="short for --format json"
    )
    parser.add_argument("--lang", choices=LANGUAGES, default="en", help="the report's language")


def limits(args: Namespace) -> tuple[int, int]:
    return args.max_bytes, args.max_tools


def show_help_on_error(parser: ArgumentParser) -> None:
    def error(message: str) -> NoReturn:
        from forecalld.cli.output import warn

        warn(f"{message}\n")
        parser.print_help(sys.stderr)
        sys.exit(2)

    parser.error = error  # type: ignore[method-assign]


def score(text: str) -> float:
    if not re.fullmatch(r"\+?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?", text.strip()) or float(text) > 100:
        raise ArgumentTypeError(f"{text!r} is not a number from 0 to 100")
    return float(text)
