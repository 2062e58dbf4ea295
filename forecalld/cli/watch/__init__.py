"""`forecall watch`: have the daemon lint files on each save, or follow them live."""

import os
from argparse import ArgumentParser, Namespace
from collections.abc import Iterable
from typing import Any

from forecalld import paths
from forecalld.cli.options import dump as dump_options
from forecalld.cli.options import lint as lint_options
from forecalld.cli.output import print_json, say
from forecalld.cli.parsing import Parser
from forecalld.control import daemon_client
from forecalld.errors import ForecallError
from forecalld.text import one_line
from forecalld.watch import summary
from forecalld.watch.tree import MAX_FOLDERS

USAGE = """forecall watch add PATH...       have the daemon lint these on each save
       forecall watch remove PATH...
       forecall watch list [--json]
       forecall watch PATH...           follow them here, until Ctrl-C
       forecall watch --dump -o FILE [--env NAME=VALUE]... [--cwd DIR]
                      SOURCE... -- COMMAND..."""
PATH_HELP = "a tool list, or a folder to search for tools.json"
OUTGROWN = (
    f"  It now holds over {MAX_FOLDERS:,} folders. The files above stay watched, "
    "but a new one may be missed: add it by name."
)


def run_words(words: list[str]) -> int:
    action = words[0] if words else ""
    if action not in ("add", "remove", "list"):
        return _live(words)
    parser = Parser(prog=f"forecall watch {action}")
    if action == "list":
        parser.add_argument("--json", action="store_true", help="print JSON")
        _list(parser.parse_args(words[1:]).json)
        return 0
    parser.add_argument("paths", nargs="+", metavar="PATH", help=PATH_HELP)
    if action == "add":
        lint_options.add_limits(parser)
        args = parser.parse_args(words[1:])
        add(args.paths, max_bytes=args.max_bytes, max_tools=args.max_tools)
    else:
        _remove(absolute(parser.parse_args(words[1:]).paths))
    return 0


def add(wanted: Iterable[str | os.PathLike[str]], **limits: int) -> None:
    """Registers the paths with the daemon, and prints their first scores."""
    added = absolute(wanted)
    watches = daemon_client.request("watch.add", paths=added, limits=limits)
    for path in added:
        rows = _under(path, watches["files"])
        lead = "Watching "
        if path in watches["folders"]:
            say(f"Watching {_folder(path, rows)}")
            lead = "  "
        for row in rows:
            say(lead + "\n".join(summary.lines(row)))


def absolute(given: Iterable[str | os.PathLike[str]]) -> list[str]:
    found = [os.fspath(path) for path in given]
    if "" in found or "-" in found:
        raise ForecallError("only a file or a folder can be watched", "give its path")
    return list(dict.fromkeys(os.path.abspath(os.path.expanduser(path)) for path in found))


def _remove(removed: list[str]) -> None:
    daemon_client.request("watch.remove", paths=removed)
    for path in removed:
        say(f"No longer watching {one_line(paths.shown(path))}")


def _list(as_json: bool) -> None:
    watches = daemon_client.request("watch.list")
    if as_json:
        print_json(watches["files"])
        return
    lines = [line for row in watches["files"] for line in summary.lines(row)]
    for path in watches["folders"]:
        lines.append(_folder(path, _under(path, watches["files"])))
        if path in watches.get("outgrown", ()):
            lines.append(OUTGROWN)
    say("\n".join(lines) or "Nothing is watched. `forecall watch add tools.json` starts.")


def _under(path: str, rows: list[dict[str, Any]]) -> list[dict[str, Any]]:
    return [row for row in rows if f"{row['path']}{os.sep}".startswith(os.path.join(path, ""))]


def _folder(path: str, rows: list[dict[str, Any]]) -> str:
    found = f"{len(rows) or 'no'} tools.json so far" if os.path.isdir(path) else "missing for now"
    return f"{one_line(os.path.join(paths.shown(path), ''))}  folder, {found}"


def _live(words: list[str]) -> int:
    from forecalld.cli.watch import live

    args = _parse_live(words)
    live.run(absolute(args.paths), args)
    return 0


def make_parser() -> ArgumentParser:
    """That of the live form, which is also what a shell completes."""
    parser = Parser(prog="forecall watch", usage=USAGE)
    add_option = parser.add_argument
    add_option("paths", nargs="+", metavar="PATH", help=f"{PATH_HELP}; with --dump, the source")
    add_option("--dump", action="store_true", help="dump COMMAND whenever the source changes")
    add_option("-o", "--output", metavar="FILE", help="where --dump writes the tool list")
    dump_options.add_command_options(parser.add_argument_group("with --dump").add_argument)
    lint_options.add_limits(parser)
    return parser


def _parse_live(words: list[str]) -> Namespace:
    parser = make_parser()
    split = words.index("--") if "--" in words and "--dump" in words else len(words)
    args = parser.parse_intermixed_args(words[:split])
    args.command = words[split + 1 :]
    if args.dump and not (args.output and args.command):
        parser.error("--dump needs -o FILE, and the server's command after `--`")
    for name in ("output", "env", "cwd", "timeout"):
        if not args.dump and getattr(args, name) != parser.get_default(name):
            parser.error(f"--{name} goes with --dump")
    return args
