"""`forecall wrap`: runs a stdio server, unchanged but observed.

It reads its own words: argparse would delay the server's start, and take options from its command.
"""

from forecalld.errors import ForecallError

# Not the one from `typing`, which takes as long to load as all the rest.
TYPE_CHECKING = False
if TYPE_CHECKING:
    from argparse import ArgumentParser

USAGE = "forecall wrap --name NAME [--client CLIENT] -- COMMAND [ARGUMENT]..."


def make_parser() -> "ArgumentParser":
    """For the help and for completion."""
    from forecalld.cli.parsing import Parser

    parser = Parser(
        prog="forecall wrap",
        usage=USAGE,
        description="Runs a stdio MCP server and passes its messages through, so that a client "
        "with no hooks gets the sensor and the advice. What is recorded follows `forecall setup`; "
        "by itself it records nothing.",
        epilog="`forecall setup --wrap` writes this into your clients' settings for you.",
    )
    parser.add_argument("--name", help="the server's name in the client's settings")
    parser.add_argument(
        "--client",
        help="the client that starts it, such as claude-desktop (default: as it says itself)",
    )
    return parser


def run_words(words: list[str]) -> int:
    options, command = {"--name": "", "--client": ""}, list(words)
    while command and command[0].startswith("-"):
        option, equals, value = command.pop(0).partition("=")
        if option == "--":
            break
        if option in ("-h", "--help"):
            make_parser().print_help()
            return 0
        if option not in options:
            raise _misused(f"wrap has no option {option}")
        if not equals and command[:1] in ([], ["--"]):
            raise _misused(f"{option} needs a value")
        options[option] = value if equals else command.pop(0)
    if not options["--name"].strip():
        raise _misused("wrap needs --name, the server's name in the client's settings")
    if not (command and command[0]):
        raise _misused("wrap needs the command that starts the server")
    from forecalld.wrap.start import serve

    serve(command, options["--name"], options["--client"])
    return 0


def _misused(message: str) -> ForecallError:
    return ForecallError(message, f"run it as `{USAGE}`")
