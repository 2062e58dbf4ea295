"""`forecall wrap`: runs a stdio server, unchanged but observed.

It does not use argparse, which would delay the server's start and take options from its command.
"""

from forecalld.errors import ForecallError

USAGE = "forecall wrap --name NAME [--client CLIENT] -- COMMAND [ARGUMENT]..."
HELP = f"""usage: {USAGE}

Runs a stdio MCP server and passes its messages through, so that a client with no hooks gets
the sensor and the advice. What is recorded follows `forecall setup`; by itself it records nothing.

  --name NAME      the server's name in the client's settings
  --client CLIENT  the client that starts it, such as claude-desktop (default: as it says itself)

`forecall setup --wrap` writes this into your clients' settings for you."""


def run_words(words: list[str]) -> int:
    options, command = {"--name": "", "--client": ""}, list(words)
    while command and command[0].startswith("-"):
        option, equals, value = command.pop(0).partition("=")
        if option == "--":
            break
        if option in ("-h", "--help"):
            print(HELP)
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
