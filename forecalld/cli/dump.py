"""`forecall dump`: saves a server's tool list."""

import sys
from argparse import ArgumentParser
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from forecalld import paths
from forecalld.cli.options import dump as dump_options
from forecalld.cli.output import warn
from forecalld.connect.dump import capture, encode
from forecalld.errors import ForecallError
from forecalld.files import save
from forecalld.text import counted

if TYPE_CHECKING:
    from forecalld.connect.target import Target

USAGE = """forecall dump [-o FILE] [--env NAME=VALUE]... [--cwd DIR] -- COMMAND...
       forecall dump [-o FILE] URL [--header "NAME: VALUE"]...
       forecall dump --all DIR [--project DIR] [--yes]"""


def run_words(words: list[str]) -> int:
    args = dump_options.parse(_parser(), words)
    if args.all:
        from forecalld.connect.dump_all import dump_all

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


def dump_quietly(target: "Target", seconds: float, output: Path) -> None:
    """A failure leaves the file as it was."""
    document, _ = fetch(target, seconds)
    save(output, encode(document))


def fetch(target: "Target", seconds: float) -> tuple[dict[str, Any], str]:
    """The dump, and the first line of any noise."""
    from forecalld.connect.session import connect

    with connect(replace(target, shows_paths=True), seconds) as session:
        return capture(session), session.noise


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
