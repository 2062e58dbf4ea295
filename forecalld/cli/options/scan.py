"""What `scan` and `fix` share: their options, their target, and the tasks for an eval."""

import os
from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from forecalld import paths
from forecalld.cli.options import dump as dump_options
from forecalld.cli.options import whole_number
from forecalld.cli.output import say, warn
from forecalld.connect.dump import capture, encode
from forecalld.errors import ForecallError
from forecalld.files import save
from forecalld.fit.listing import Listing, read_listing
from forecalld.text import counted, one_line

if TYPE_CHECKING:
    from forecalld.fit.caller import Caller
    from forecalld.fit.model import Model
    from forecalld.fit.tasks import Task

DEFAULT_MODEL = "claude-haiku-4-5"
TASKS_FILE = "tasks.json"


def make_parser(name: str, description: str) -> ArgumentParser:
    usage = f"forecall {name} [OPTION]... (-- COMMAND... | URL | --sse URL | FILE)"
    parser = ArgumentParser(f"forecall {name}", usage, description, allow_abbrev=False)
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
        names = {tool["name"] for tool in listing.tools}
        allow = [n for word in args.allow for n in ([word] if word in names else word.split(","))]
        yield listing, Caller(session, listing.tools, allow) if calls else None


def find_model(args: Namespace) -> "Model | None":
    from forecalld.fit.access import find_access

    if (access := find_access()) is None:
        return None
    from forecalld.fit.model import Model

    return Model(access, args.model, args.max_tokens)


def choose_tasks(
    args: Namespace, model: "Model", listing: Listing, caller: "Caller"
) -> list["Task"]:
    """The tasks that need only tools that may be called. At least one, if there is a tool."""
    from forecalld.fit import tasks

    if not listing.tools:
        return []
    if not caller.allowed:
        raise ForecallError(
            "no task can be attempted, since no tool is marked read-only",
            "set readOnlyHint on the tools that only read, or give --allow TOOL",
        )
    file = args.tasks or args.out / TASKS_FILE
    if args.tasks or os.path.lexists(file):
        found = tasks.read_tasks(file)
        progress(f"using {counted(len(found), 'task')} from {paths.shown(file)}")
    else:
        progress(f"asking {model.name} at {model.origin} for tasks")
        found = tasks.generate_tasks(
            model, [t for t in listing.tools if t["name"] in caller.allowed]
        )
        save(file, encode(tasks.as_json(found)))
        progress(f"saved {counted(len(found), 'task')} in {paths.shown(file)}, for reuse")
    return _runnable(found, file, caller)


def _runnable(found: list["Task"], file: Path, caller: "Caller") -> list["Task"]:
    for task in found:
        for tool in sorted(task.expected - set(caller.allowed))[:1]:
            why = (
                "is not marked read-only" if tool in caller.skipped else "the server does not have"
            )
            progress(f"skipped task {task.task_id}: it needs {tool}, which {why}")
    if runnable := [task for task in found if task.expected <= set(caller.allowed)]:
        return runnable
    if any(task.expected <= {*caller.allowed, *caller.skipped} for task in found):
        cause, hint = "a tool that is missing or not marked read-only", "give --allow TOOL"
    else:
        cause = "a tool that this server does not have"
        hint = f"give this server's tasks with --tasks FILE, or an --out DIR with no {TASKS_FILE} "
        hint += "to generate them"
    raise ForecallError(
        f"every task in {paths.shown(file)} needs {cause}; none was run, and the file is unchanged",
        hint,
    )


def report_skipped(caller: "Caller | None", *, as_json: bool) -> None:
    if caller and caller.skipped:
        names = one_line(", ".join(caller.skipped))
        (warn if as_json else say)(
            f"Skipped, as not marked read-only (--allow TOOL calls one): {names}"
        )


def progress(text: str) -> None:
    warn(one_line(text, 400))
