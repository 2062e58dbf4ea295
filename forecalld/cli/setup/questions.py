"""What setup asks at a terminal."""

import getpass
import sys
from dataclasses import replace

from forecalld.cli.output import print_error, say
from forecalld.errors import ForecallError
from forecalld.net import addresses
from forecalld.setup import choices
from forecalld.setup.choices import Installed, Options

KEYS_PAGE = "https://app.forecall.dev/api-keys"
SEND_CHOICES = {
    "failures": "the redacted text of failures, and no text of a success",
    "results": "the redacted text of every result, successes too",
    "shapes": "no text at all",
}


def at_terminal() -> bool:
    return all(stream is not None and stream.isatty() for stream in (sys.stdin, sys.stdout))


def ask_options(options: Options, installed: Installed) -> Options:
    """Fills in what was neither given nor chosen in an earlier run."""
    if choices.needs_key(options, installed):
        key = _ask_key(options.url)
        options = replace(options, key=key) if key else replace(options, url="", local=True)
    if options.hint is None and installed.hint is None:
        question = "Add the hint hook, which tells the agent what is known when a call fails?"
        options = replace(options, hint=confirm(question, default=True))
    sensor = installed.config.sensor.enabled
    if choices.is_local(options, installed):
        if not options.sensor and not sensor and (options.local or not installed.local):
            say("The sensor records MCP calls, redacted, to learn what fixes the failed ones.")
            question = "Nothing leaves this machine. Turn it on?"
            options = replace(options, sensor=confirm(question, default=False))
        return options
    already_sending = sensor and not installed.config.kb.local
    if (options.sensor or sensor) and not already_sending and not options.send:
        options = replace(options, send=_ask_send())
    return options


def confirm(question: str, *, default: bool) -> bool:
    answers = {"": default, "y": True, "yes": True, "n": False, "no": False}
    while (answer := _answer(f"{question} [{'Y/n' if default else 'y/N'}] ")) not in answers:
        say("Please answer y or n.")
    return answers[answer]


def checked_key(key: str) -> str:
    if "$" in key:
        raise ForecallError(
            "the key has a `$`, which clients would read as a variable", "give the key itself"
        )
    return addresses.checked_key(key)


def _ask_key(url: str) -> str:
    if not url:
        from forecalld.search.service.sign_in import open_browser

        say(f"Create an agent key at {KEYS_PAGE}")
        open_browser(KEYS_PAGE)
    while True:
        try:
            key = getpass.getpass("Paste your key, or press Enter to stay local, with no account: ")
            return checked_key(key) if key.strip() else ""
        except EOFError:
            raise _unanswered() from None
        except ForecallError as error:
            print_error(error)


def _ask_send() -> str:
    say("What may the sensor send? No pattern can redact the body of a mail or a document,")
    say("so `failures` is recommended.")
    answers = {"": "failures"}
    for number, (level, meaning) in enumerate(SEND_CHOICES.items(), 1):
        say(f"  {number}. {level:<9}{meaning}")
        answers |= {str(number): level, level: level}
    while (answer := _answer("Send [failures]: ")) not in answers:
        say("Please answer failures, results or shapes.")
    return answers[answer]


def _answer(prompt: str) -> str:
    try:
        return input(prompt).strip().lower()
    except EOFError:
        raise _unanswered() from None


def _unanswered() -> ForecallError:
    say()
    return ForecallError("there was no answer; nothing was changed", "--yes skips every question")
