"""`forecall dump`: saves a server's tool list."""

import sys
from argparse import ArgumentParser, Namespace
from pathlib import Path
from typing import TYPE_CHECKING

from forecalld import paths
from forecalld.cli.options import dump as dump_options
from forecalld.cli.output import print_error, say, warn
from forecalld.connect.dump import encode
from forecalld.connect.dump_one import fetch
from forecalld.errors import COULD_NOT_RUN, ForecallError
from forecalld.files import save
from forecalld.text import counted, one_line

if TYPE_CHECKING:
    from forecalld.connect.dump_all import Job

USAGE = """forecall dump [-o FILE] [--env NAME=VALUE]... [--cwd DIR] -- COMMAND...
       forecall dump [-o FILE] URL [--header "NAME: VALUE"]...
       forecall dump --all DIR [--project DIR] [--yes]"""


def run_words(words: list[str]) -> int:
    args = dump_options.parse(_parser(), words)
    if args.all:
        return dump_all(args)
    target = dump_options.server_target(args, "dump")
    output = None if args.output in (None, "-") else Path(args.output)
    if output and (output.is_dir() or not output.parent.is_dir()):
        raise ForecallError(
            f"cannot write {paths.shown(output)}", "name a file in a folder that exists"
        )
    document, noise = fetch(target, args.timeout)
    if noise:
        warn(f"ignored output that is not JSON-RPC, which breaks some clients: {noise}")
    if output:
        save(output, encode(document))
        warn(f"saved {counted(len(document['tools']), 'tool')} to {paths.shown(output)}")
    else:
        sys.stdout.buffer.write(encode(document))
    return 0


def dump_all(args: Namespace) -> int:
    from forecalld.clients.servers import all_servers
    from forecalld.connect.dump_all import plan_jobs, remember, run_jobs

    if any((args.command, args.target, args.sse, args.output, args.env, args.header, args.cwd)):
        raise ForecallError("--all takes its servers from your clients", "name no other server")
    broken: list[ForecallError] = []
    project = str(args.project.absolute()) if args.project else ""
    jobs = plan_jobs(all_servers(project, broken.append), args.all, project)
    for error in broken:
        print_error(error)
    if not jobs:
        if not broken:
            remember(args.all, jobs=[], saved=[])
        raise ForecallError("your clients have no MCP server", "`--project .` adds this project's")
    if not args.yes:
        _confirm(jobs)
    dump_options.make_folder(args.all)
    saved = run_jobs(jobs, args.timeout, warn)
    remember(args.all, jobs, saved)
    say(f"Saved {len(saved)} of {counted(len(jobs), 'server')} in {paths.shown(args.all)}")
    return 0 if len(saved) == len(jobs) and not broken else COULD_NOT_RUN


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


def _parser() -> ArgumentParser:
    parser = ArgumentParser(
        "forecall dump", USAGE, description="save a server's tool list", allow_abbrev=False
    )
    add = parser.add_argument
    add("target", nargs="?", metavar="URL", help="a Streamable HTTP or SSE server")
    add("-o", "--output", metavar="FILE", help="default: standard output")
    add("--all", type=Path, metavar="DIR", help="dump every server of your clients into DIR")
    add("--project", type=Path, metavar="DIR", help="with --all: that project's servers too")
    add("-y", "--yes", action="store_true", help="with --all: start them without asking")
    dump_options.add_server_options(parser)
    return parser
