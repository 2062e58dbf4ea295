"""The options that name a server, shared by `dump`, `scan`, `fix` and `call`."""

import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from forecalld import paths
from forecalld.cli.options import positive_number
from forecalld.cli.output import warn
from forecalld.errors import ForecallError, reason

if TYPE_CHECKING:
    from forecalld.connect.target import Target

DEFAULT_SECONDS = 60.0
# Ours, and rarely a server's. `--env`, `--header` or `--project` often belong to the command.
_OFTEN_MISPLACED = (
    *("--out", "--output", "--check", "--json", "--probe", "--eval", "--tasks", "--runs"),
    *("--allow", "--args", "--trace", "--fail-under", "--fail-on", "--fail-on-unreached"),
    *("--max-turns", "--field", "--settle"),
)


def add_server_options(parser: ArgumentParser) -> None:
    group = parser.add_argument_group("the server")
    add = group.add_argument
    add("--sse", metavar="URL", help="use the old SSE transport, without trying the new one")
    add("--header", action="append", default=[], metavar='"NAME: VALUE"', help="for a URL")
    add_command_options(add)
    add(
        "--settle",
        type=_seconds_or_zero,
        metavar="SECONDS",
        help="how long a tool list that may change must stay the same (default: 1.5)",
    )


def add_command_options(add: Callable[..., object]) -> None:
    add("--env", action="append", default=[], metavar="NAME=VALUE", help="for a command")
    add("--cwd", default="", metavar="DIR", help="where the command runs")
    add(
        "--timeout",
        type=positive_number,
        default=DEFAULT_SECONDS,
        metavar="SECONDS",
        help="how long to wait for the server (default: 60)",
    )


def parse(parser: ArgumentParser, words: list[str]) -> Namespace:
    """What follows the first `--` is the server's command, whatever options it holds."""
    split = words.index("--") if "--" in words else len(words)
    args, unknown = parser.parse_known_intermixed_args(words[:split])
    if unknown:
        # The rest of a command that lacks its `--` may hold a key.
        parser.error(f"unexpected {unknown[0].partition('=')[0]}; a command goes after `--`")
    args.command = words[split + 1 :]
    if misplaced := _misplaced_options(args, words[:split]):
        warn(
            f"{', '.join(misplaced)} went to the server, as does everything after `--`; "
            "Forecall's own options go before it"
        )
    return args


def _misplaced_options(args: Namespace, own_words: list[str]) -> list[str]:
    given = {word.partition("=")[0] for word in own_words}
    passed_on = {word.partition("=")[0] for word in args.command} - given
    ours = [name for name in _OFTEN_MISPLACED if name[2:].replace("-", "_") in args]
    if args.command[-2:-1] == ["-o"] and "output" in args and not args.output:
        ours.append("-o")
    return [name for name in ours if name in passed_on]


def _seconds_or_zero(text: str) -> float:
    return 0 if text in ("0", "0.0") else positive_number(text)


def is_url(word: str | None) -> bool:
    return word is not None and "://" in word


def server_target(args: Namespace, command_name: str) -> "Target":
    """The server that the options name, for a user who can be told things and perhaps asked."""
    target = replace(_named_target(args, command_name), tell=warn)
    if (seconds := getattr(args, "settle", None)) is not None:
        target = replace(target, settle_seconds=seconds)
    return replace(target, show_sign_in=show_sign_in) if has_terminal() else target


def has_terminal() -> bool:
    return all(stream and stream.isatty() for stream in (sys.stdin, sys.stderr))


def show_sign_in(address: str, *, browser: bool = True) -> None:
    warn(f"to sign in to the server, open this address in a browser on this machine: {address}")
    if browser and has_terminal():
        from forecalld.search.service.sign_in import open_browser

        open_browser(address)


def _named_target(args: Namespace, command_name: str) -> "Target":
    from forecalld.connect.target import Target

    usage = f"write `forecall {command_name} -- COMMAND...` or `forecall {command_name} URL`"
    if sum(map(bool, (args.command, args.target, args.sse))) != 1:
        raise ForecallError("name exactly one server", usage)
    if args.command:
        if args.header:
            raise ForecallError("--header is for a URL", "give a command its key with --env")
        return command_target(args)
    if not is_url(args.target or args.sse):
        raise ForecallError("the server is not a URL, and no `--` stands before it", usage)
    if args.env or args.cwd:
        raise ForecallError("--env and --cwd are for a command", "give a URL its key with --header")
    given = _pairs(args.header, ":", '--header "Name: value"')
    headers = {name: value.strip() for name, value in given.items()}
    return Target("sse" if args.sse else "http", url=args.sse or args.target, headers=headers)


def command_target(args: Namespace) -> "Target":
    from forecalld.connect.target import Target

    env = _pairs(args.env, "=", "--env NAME=value")
    return Target("stdio", tuple(args.command), env, args.cwd)


def make_folder(folder: Path) -> None:
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise ForecallError(
            f"cannot make the folder {paths.shown(folder)}: {reason(error)}", "name another"
        ) from None


def _pairs(words: list[str], separator: str, form: str) -> dict[str, str]:
    split = [word.partition(separator) for word in words]
    if not all(name.strip() and found for name, found, _ in split):
        raise ForecallError(f"a {form.split()[0]} option lacks its name or value", f"write {form}")
    return {name.strip(): value for name, _, value in split}
