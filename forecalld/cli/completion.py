"""`forecall completion SHELL`: prints what makes the Tab key complete our commands."""

import os
from argparse import ArgumentParser, Namespace
from collections.abc import Callable, Mapping

import argcomplete

from forecalld.cli.output import say_verbatim
from forecalld.cli.parsing import Parser

SHELLS = ("bash", "zsh", "fish")


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("shell", choices=SHELLS, help="the shell to print the code for")
    parser.epilog = (
        'Put `eval "$(forecall completion bash)"` in ~/.bashrc, or '
        '`eval "$(forecall completion zsh)"` in ~/.zshrc after compinit, or '
        "`forecall completion fish | source` in ~/.config/fish/config.fish."
    )


def run(args: Namespace) -> int:
    say_verbatim(argcomplete.shellcode(["forecall"], shell=args.shell))
    return 0


def complete(commands: Mapping[str, str], parser_of: Callable[[str], ArgumentParser]) -> None:
    """Answers the shell, and ends the process. Only the command that was typed is loaded."""
    whole: ArgumentParser = Parser("forecall")
    whole.add_argument("--version", action="store_true", help="show the version")
    choices = whole.add_subparsers()
    typed = os.getenv("COMP_LINE", "").split()[1:2]
    for name, summary in commands.items():
        own = [parser_of(name)] if name in typed else []
        choices.add_parser(name, help=summary, parents=own, add_help=not own)
    argcomplete.autocomplete(whole, always_complete_options=False)
