"""What `scan` and `fix` share: their options, their target, and their model."""

from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from forecalld.cli.options import dump as dump_options
from forecalld.cli.options import lint as lint_options
from forecalld.cli.options import whole_number
from forecalld.cli.output import print_error, say, warn
from forecalld.cli.parsing import Parser
from forecalld.connect.dump import capture
from forecalld.errors import ForecallError
from forecalld.fit.listing import Listing, read_listing
from forecalld.fit.options import TASKS_FILE, FitOptions, Listener
from forecalld.text import one_line

if TYPE_CHECKING:
    from forecalld.fit.caller import Caller
    from forecalld.fit.model import Model

DEFAULT_MODEL = "claude-haiku-4-5"


def make_parser(name: str, description: str) -> ArgumentParser:
    usage = f"forecall {name} [OPTION]... (-- COMMAND... | URL | --sse URL | FILE)"
    parser = Parser(f"forecall {name}", usage, description)
    add = parser.add_argument
    add("target", nargs="?", metavar="URL|FILE", help="a server, or a saved tool list")
    add("--out", type=Path, default=Path(), metavar="DIR", help="for the files (default: .)")
    add("--json", action="store_true", help="print JSON")
    add("--eval", action="store_true", help="let a model attempt tasks, with real tool calls")
    add(
        "--allow",
        action="append",
        default=[],
        metavar="TOOL",
        help="also call this tool, which is not marked read-only",
    )
    about = f"refusals by clients to pass over (default: {lint_options.ACCEPTED_FILE}, if there)"
    add("--accept", metavar="FILE", help=about)
    dump_options.add_server_options(parser)
    add = parser.add_argument_group("the model").add_argument
    add("--model", default=DEFAULT_MODEL, help=f"default: {DEFAULT_MODEL}")
    add("--tasks", type=Path, metavar="FILE", help=f"default: DIR/{TASKS_FILE}, generated once")
    for option, default, meaning in (
        ("--runs", 3, "attempts at each task"),
        ("--max-turns", 10, "model turns in an attempt"),
        ("--max-tokens", 1_000_000, "tokens for the whole command"),
    ):
        add(
            option,
            type=whole_number(),
            default=default,
            metavar="N",
            help=f"{meaning} (default: {default:,})",
        )
    return parser


@contextmanager
def opened(args: Namespace, name: str, *, calls: bool) -> Iterator[tuple[Listing, "Caller | None"]]:
    """The tool list, and where tools will be called, the means to."""
    if args.tasks and not args.eval:
        raise ForecallError("--tasks is for an eval", "add --eval")
    if args.target and not (dump_options.is_url(args.target) or args.command or args.sse):
        if calls:
            raise ForecallError(
                "tools cannot be called in a saved list",
                "give the server: `-- COMMAND...` or its URL",
            )
        listing = read_listing(args.target)
        dump_options.make_folder(args.out)
        yield listing, None
        return
    target = replace(dump_options.server_target(args, name), withheld=("ANTHROPIC_API_KEY",))
    from forecalld.connect.session import connect
    from forecalld.fit.caller import Caller

    with connect(target, args.timeout) as session:
        listing = Listing(capture(session), session.target.transport, live=True)
        dump_options.make_folder(args.out)
        allowed = _tool_names(args.allow, listing)
        yield listing, Caller(session, listing.tools, allowed) if calls else None


def _tool_names(words: list[str], listing: Listing) -> list[str]:
    """A word is a list with commas, unless a tool has that very name."""
    known = {tool["name"] for tool in listing.tools}
    names = []
    for word in words:
        names += [word] if word in known else word.split(",")
    return names


def find_model(args: Namespace) -> "Model | None":
    from forecalld.fit.access import find_access

    if (access := find_access()) is None:
        return None
    from forecalld.fit.model import Model

    return Model(access, args.model, args.max_tokens)


def fit_options(args: Namespace) -> FitOptions:
    return FitOptions(
        out=args.out,
        eval=args.eval,
        tasks_file=args.tasks,
        runs=args.runs,
        max_turns=args.max_turns,
        accepted=lint_options.accepted(args) if "accept" in args else None,
    )


def report_skipped(caller: "Caller | None", *, as_json: bool) -> None:
    if caller and caller.skipped:
        names = one_line(", ".join(caller.skipped))
        tell = warn if as_json else say
        tell(f"Skipped, as not marked read-only (--allow TOOL calls one): {names}")


def progress(text: str) -> None:
    warn(one_line(text, 400))


TO_STDERR = Listener(progress, print_error)
