"""Lists the flags of every command, or checks today's commands against flags.txt.

flags.txt has a line for each command, flag and choice, such as `lint --format VALUE=json`.
A positional argument is known by its place: `diff #2 VALUE`.
"""

import contextlib
import io
import re
import sys
from argparse import PARSER, ArgumentParser
from pathlib import Path
from unittest import mock

from forecalld.cli.main import main

SNAPSHOT = Path(__file__).with_suffix(".txt")
# These are chosen by their first word, before any parser is made.
INNER_COMMANDS = ("search call", "watch add", "watch list", "watch remove")
# What each `nargs` accepts: no value, one value, or several.
COUNTS = {0: [""], None: [" VALUE"], 1: [" VALUE"], "?": ["", " VALUE"]}
COUNTS |= {"+": [" VALUE", " VALUE..."], "*": ["", " VALUE", " VALUE..."]}


class Parsing(BaseException):
    """Stops a command as it begins to parse, and carries its parser out."""


def help_of(command):
    """The command's parser or, where it has none, the text of its help."""

    def stop(parser, *_, **__):
        raise Parsing(parser)

    with (
        mock.patch.multiple(
            ArgumentParser, parse_known_args=stop, parse_known_intermixed_args=stop
        ),
        contextlib.redirect_stdout(io.StringIO()) as printed,
    ):
        try:
            main([*command.split(), "--help"])
        except Parsing as stopped:
            return stopped.args[0]
    return printed.getvalue()


def parser_lines(command, parser):
    yield command
    place = 0
    for action in parser._actions:
        if action.nargs == PARSER:
            for name, inner in action.choices.items():
                yield from parser_lines(f"{command} {name}", inner)
        elif action.dest != "help":
            place += not action.option_strings
            for flag in action.option_strings or [f"#{place}"]:
                yield from (f"{command} {flag}{count}" for count in COUNTS[action.nargs])
                yield from (f"{command} {flag} VALUE={choice}" for choice in action.choices or ())


def listing():
    commands = re.findall(r"^  ([a-z][\w-]*) ", help_of(""), re.MULTILINE)
    for command in sorted([*commands, *INNER_COMMANDS]):
        found = help_of(command)
        if isinstance(found, ArgumentParser):
            yield from parser_lines(command, found)
        else:
            yield command
            yield from (f"{command} {flag}" for flag in sorted({*re.findall(r"--\w+", found)}))


def faults(snapshot):
    today = set(listing())
    return [
        f"forecall {line} is not accepted" for line in snapshot.splitlines() if line not in today
    ]


if __name__ == "__main__":
    if sys.argv[1:] == ["list"]:
        print("\n".join(listing()))
    else:
        sys.exit("\n".join(faults(SNAPSHOT.read_text())) or 0)
