"""`forecall dump`: saves a server's tool list."""

import os
import sys
from argparse import ArgumentParser, Namespace
from pathlib import Path
from typing import TYPE_CHECKING

from forecalld import paths
from forecalld.cli.options import dump as dump_options
from forecalld.cli.output import print_error, say, warn
from forecalld.cli.parsing import Parser
from forecalld.connect.dump import encode
from forecalld.connect.dump_file import differences, read_dump, save_if_changed
from forecalld.connect.dump_one import fetch
from forecalld.errors import COULD_NOT_RUN, FAILED, ForecallError
from forecalld.json_values import Json
from forecalld.text import counted, one_line

if TYPE_CHECKING:
    from forecalld.connect.dump_all import Job
    from forecalld.connect.target import Target

USAGE = """forecall dump [-o FILE | --check FILE] [--env NAME=VALUE]... [--cwd DIR] -- COMMAND...
       forecall dump [-o FILE | --check FILE] URL [--header "NAME: VALUE"]...
       forecall dump --all DIR [--project DIR] [--yes]"""


def run_words(words: list[str]) -> int:
    args = dump_options.parse(make_parser(), words)
    if args.all:
        return dump_all(args)
    target = dump_options.server_target(args, "dump")
    if args.check:
        return _check(args.check, target, args.timeout)
    output = None if args.output in (None, "-") else Path(args.output)
    if output and (output.is_dir() or not output.parent.is_dir()):
        raise ForecallError(
            f"cannot write {paths.shown(output)}", "name a file in a folder that exists"
        )
    document = _fetch(target, args.timeout)
    tools = counted(len(document["tools"]), "tool")
    if not output:
        sys.stdout.buffer.write(encode(document))
    elif save_if_changed(output, document):
        warn(f"saved {tools} to {paths.shown(output)}")
    else:
        warn(f"{paths.shown(output)} is up to date, with {tools}")
    return 0


def _fetch(target: "Target", seconds: float) -> Json:
    document, noise = fetch(target, seconds)
    if noise:
        warn(f"ignored output that is not JSON-RPC, which breaks some clients: {noise}")
    return document


def _check(file: Path, target: "Target", seconds: float) -> int:
    name = paths.shown(file)
    renew = f"run the same command with `-o {name}` in place of --check, and commit the file"
    saved = read_dump(file)
    if saved is None:
        problem = "is not a dump" if os.path.exists(file) else "does not exist"
        raise ForecallError(f"{name} {problem}", renew)
    document = _fetch(target, seconds)
    found = differences(saved, document)
    if not found:
        say(f"{name} is up to date, with {counted(len(document['tools']), 'tool')}")
        return 0
    for line in found:
        say(one_line(line))
    sys.stdout.flush()
    print_error(ForecallError(f"{name} is stale", renew))
    return FAILED


def dump_all(args: Namespace) -> int:
    from forecalld.clients.inventory import take_inventory
    from forecalld.connect.dump_all import plan_jobs, remember, run_jobs, startable
    from forecalld.report import starts

    named = (args.command, args.target, args.sse, args.env, args.header, args.cwd)
    if any(named) or args.output or args.check:
        raise ForecallError("--all takes its servers from your clients", "name no other server")
    if args.project and not os.path.isdir(args.project):
        raise ForecallError(f"there is no folder {paths.shown(args.project)}", "correct --project")
    project = os.path.abspath(args.project) if args.project else ""
    inventory = take_inventory(project)
    for error in inventory.errors:
        print_error(error)
    for note in inventory.notes:
        warn(one_line(note))
    jobs = plan_jobs(inventory.servers, args.all, project, args.settle)
    ready = startable(jobs)
    if not ready:
        if not inventory.errors:
            remember(args.all, jobs, saved=[])
            starts.record([])
        if jobs:
            hint = "dump it by itself, and give the value with --env or --header"
            raise ForecallError("no server can be started from here", hint)
        but = " besides those left out" if inventory.notes else ""
        raise ForecallError(
            f"your clients have no MCP server{but}", "`--project .` adds this project's"
        )
    if not args.yes:
        _confirm(ready)
    dump_options.make_folder(args.all)
    failures: list[tuple[str, str, ForecallError]] = []
    saved = run_jobs(ready, args.timeout, warn, failures)
    starts.record(failures)
    remember(args.all, jobs, saved)
    say(f"Saved {len(saved)} of {counted(len(jobs), 'server')} in {paths.shown(args.all)}")
    return 0 if len(saved) == len(jobs) and not inventory.errors else COULD_NOT_RUN


def _confirm(jobs: list["Job"]) -> None:
    for job in jobs:
        print(f"  {one_line(f'{job.alias} ({job.client}): {job.target.shown()}')}", file=sys.stderr)
    question = f"Start or contact {counted(len(jobs), 'server')}? [y/N] "
    print(question, end="", file=sys.stderr, flush=True)
    answer = sys.stdin.readline() if sys.stdin else ""
    if not (sys.stdin and sys.stdin.isatty()):
        print(file=sys.stderr)
    if answer.strip().lower() not in ("y", "yes"):
        raise ForecallError("no server was started", "answer y, or add --yes")


def make_parser() -> ArgumentParser:
    parser = Parser("forecall dump", USAGE, description="save a server's tool list")
    add = parser.add_argument
    add("target", nargs="?", metavar="URL", help="a Streamable HTTP or SSE server")
    file = parser.add_mutually_exclusive_group().add_argument
    file("-o", "--output", metavar="FILE", help="default: standard output")
    file("--check", type=Path, metavar="FILE", help="write nothing, and exit 1 if FILE is stale")
    add("--all", type=Path, metavar="DIR", help="dump every server of your clients into DIR")
    add("--project", type=Path, metavar="DIR", help="with --all: that project's servers too")
    add("-y", "--yes", action="store_true", help="with --all: start them without asking")
    dump_options.add_server_options(parser)
    return parser
