"""Finds the command's module, runs it, and turns its errors into an exit status.

Each module has `configure(parser)` and `run(args) -> int`. Only the one asked for is imported.
A command whose words argparse cannot read, or must not refuse, has `run_words(words) -> int`
instead, and may have `make_parser()` for the shell's completion.
"""

import io
import os
import sys
from importlib import import_module
from typing import TYPE_CHECKING

from forecalld import __version__
from forecalld.errors import COULD_NOT_RUN, ForecallError, reason

if TYPE_CHECKING:
    from argparse import ArgumentParser

SECTIONS = {
    "Get started": {
        "history": "show the mistakes in your past conversations, or import them",
        "setup": "connect Forecall to your AI clients, or take it out again",
        "init": "the guided setup",
        "doctor": "check the clients, hooks, daemon, KB and key",
        "status": "show the daemon, the calls seen, the queue and the watches",
    },
    "Learn from failures": {
        "failures": "list what failed and what fixed it",
        "report": "show what advice did, and what each server costs",
        "kb": "decide what agents are told, or serve a team's KB",
        "search": "find the right tool for a task",
    },
    "Control what is kept and sent": {
        "pause": "stop recording and sending for a while",
        "resume": "record and send again",
        "log": "show the exact bodies that are queued and were sent",
        "flush": "send the queue now",
        "redact": "redact standard input, as the sensor would",
    },
    "Write better tools": {
        "dump": "save a server's tool list",
        "call": "call one tool, and show its answer",
        "lint": "score tool descriptions",
        "explain": "give the reason for a lint rule",
        "diff": "compare two tool lists",
        "watch": "lint tool lists on each save",
        "scan": "score a live server on five axes",
        "fix": "rewrite descriptions, and measure the rewrite",
    },
    "Plumbing": {
        "daemon": "start, stop or run the daemon",
        "service": "start the daemon when you log in",
        "hook": "hand a client's event on standard input to the daemon",
        "wrap": "run a stdio server with the sensor and advice, for any client",
        "mcp": "serve Forecall's tools over stdio",
        "completion": "print the code that completes commands in your shell",
        "login": "sign in to an MCP server, or a Tool Search service",
        "logout": "forget a sign-in",
    },
}
COMMANDS = {name: summary for section in SECTIONS.values() for name, summary in section.items()}
INTERRUPTED = 130
BROKEN_PIPE = 141


def main(argv: list[str] | None = None) -> int:
    words = sys.argv[1:] if argv is None else argv
    _write_utf8()
    try:
        status = _dispatch(words)
        sys.stdout.flush()
    except KeyboardInterrupt:
        return INTERRUPTED
    except BrokenPipeError:
        # Python flushes once more at exit, and would complain of the same pipe.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return BROKEN_PIPE
    except Exception as error:  # noqa: BLE001
        from forecalld.cli.output import print_error

        print_error(_explained(error, "".join(words[:1])))
        return COULD_NOT_RUN
    return status


def run_daemon() -> int:
    return main(["daemon", "run", *sys.argv[1:]])


def _dispatch(words: list[str]) -> int:
    if not words and "_ARGCOMPLETE" in os.environ:
        from forecalld.cli.completion import complete

        complete(COMMANDS, _parser_of)
    if not words:
        _print_overview(aside=True)
        return COULD_NOT_RUN
    name, *rest = words
    if name == "help" and rest:
        return _dispatch([rest[0], "--help"])
    if name in ("-h", "--help", "help"):
        _print_overview(aside=False)
        return 0
    if name in ("-v", "--version"):
        from forecalld.lint import LINT_VERSION

        print(f"forecall {__version__} (lint rules version {LINT_VERSION})")
        return 0
    if name not in COMMANDS:
        raise _unknown_command(name)
    return _run_command(name, rest)


def _run_command(name: str, words: list[str]) -> int:
    module = import_module(f"forecalld.cli.{name}")
    if hasattr(module, "run_words"):
        return int(module.run_words(words))
    return int(module.run(_parser_of(name).parse_args(words)))


def _parser_of(name: str) -> "ArgumentParser":
    from forecalld.cli.parsing import Parser

    module = import_module(f"forecalld.cli.{name}")
    make_parser = getattr(module, "make_parser", None)
    parser = make_parser() if make_parser else Parser(f"forecall {name}", None, COMMANDS[name])
    if hasattr(module, "configure"):
        module.configure(parser)
    return parser


def _print_overview(*, aside: bool) -> None:
    from forecalld.cli.output import say, say_aside
    from forecalld.terminal import paint, styled

    parts = ["usage: forecall COMMAND [OPTION]...\n"]
    for title, section in SECTIONS.items():
        parts += ["\n", paint("bold", title), "\n"]
        for name, summary in section.items():
            parts += ["  ", paint("cyan", f"{name:<12}"), f"{summary}\n"]
    text = styled(*parts, "\n`forecall COMMAND --help` lists a command's options.")
    (say_aside if aside else say)(text)


def _unknown_command(name: str) -> ForecallError:
    from difflib import get_close_matches

    near = get_close_matches(name, COMMANDS, n=1)
    hint = f"did you mean `forecall {near[0]}`?" if near else "`forecall --help` lists them"
    return ForecallError(f"there is no command {name!r}", hint)


def _explained(error: Exception, command: str) -> ForecallError:
    from forecalld import files, log, paths

    if isinstance(error, ForecallError):
        return error
    if isinstance(error, OSError) and files.is_disk_full(error):
        where = paths.shown(error.filename or paths.state_folder())
        return ForecallError(
            f"the disk that holds {where} is full", "make room on it, then run the command again"
        )
    if isinstance(error, OSError) and error.filename:
        return ForecallError(
            f"cannot use {paths.shown(error.filename)}: {reason(error)}",
            "check that path and its permissions, then run the command again",
        )
    if isinstance(error, FileNotFoundError) and not paths.working_folder():
        return ForecallError(
            "the current folder has been deleted", "change to another, then run the command again"
        )
    from contextlib import suppress

    with suppress(ForecallError):
        paths.make_state_folder()
    log.note_bug(f"forecall {command}", error)
    return ForecallError(
        f"stopped by a bug of ours ({type(error).__name__})",
        f"please report it, with the end of {paths.shown(paths.log_file())}",
    )


def _write_utf8() -> None:
    """Results are UTF-8 whatever the locale, and no character can crash the printing."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
