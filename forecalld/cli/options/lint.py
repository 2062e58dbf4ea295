"""The options that `lint`, `diff` and `watch` share."""

import os
import re
import sys
from argparse import ArgumentParser, ArgumentTypeError, Namespace
from typing import TYPE_CHECKING, NoReturn

from forecalld.cli.options import whole_number
from forecalld.lint import TARGETS
from forecalld.lint.reading import MAX_BYTES, MAX_TOOLS
from forecalld.lint.wording import LANGUAGES

if TYPE_CHECKING:
    from forecalld.lint.accepted import Accepted

ACCEPTED_FILE = "forecall-accepted.toml"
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


def add_accept(parser: ArgumentParser) -> None:
    about = f"findings that fail no gate, each with a reason (default: {ACCEPTED_FILE}, if there)"
    parser.add_argument("--accept", metavar="FILE", help=about)


def accepted(args: Namespace) -> "Accepted | None":
    if args.accept is None and not os.path.exists(ACCEPTED_FILE):
        return None
    from forecalld.lint.accepted import Accepted

    return Accepted(args.accept or ACCEPTED_FILE)


def targets(text: str) -> list[str]:
    names = re.split(r"\s*,\s*", text.strip().lower())
    if unknown := [name for name in names if name not in (*TARGETS, "all")]:
        raise ArgumentTypeError(f"{unknown[0]!r} is none of {', '.join(TARGETS)} and all")
    return list(TARGETS) if "all" in names else names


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
