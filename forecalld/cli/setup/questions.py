"""What setup asks at a terminal."""

import getpass
import sys
from dataclasses import replace

from forecalld.cli.output import print_error, say
from forecalld.cli.setup.history import clients_with_history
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
_HINTS = "Hints tell your agent how a tool has failed before, and what fixed it."
_SENSOR = (
    "The sensor records MCP calls, redacted, to learn what fixes the failed ones. "
    "Nothing leaves this machine."
)
_HISTORY = (
    "Your past conversations with {clients} are on this machine. Forecall can read the MCP calls "
    "in them, and so know today which mistakes your agents repeat. It keeps the failures, "
    "redacted, and none of your prompts. Nothing that it reads there is sent anywhere."
)
_VALUES = (
    'Advice is clearer when it names a value, as in "set `state` to OPEN, not open". Forecall '
    "can keep the short values that caused or fixed a failure, unless they look like secrets. "
    "They stay on this machine."
)


def at_terminal() -> bool:
    return all(stream is not None and stream.isatty() for stream in (sys.stdin, sys.stdout))


def ask_options(options: Options, installed: Installed) -> Options:
    """Fills in what was neither given nor chosen in an earlier run."""
    if choices.needs_key(options, installed):
        key = _ask_key(options.url)
        options = replace(options, key=key) if key else replace(options, url="", local=True)
    if options.hint is None and installed.hint is None:
        options = replace(options, hint=_offer(_HINTS, "Add the hint hook?", default=True))
    was_given = options.sensor
    options = _ask_sensor(options, installed)
    starts_learning = options.sensor and not was_given
    is_open = options.history is None and installed.ledger.history is None
    is_sensing = options.sensor or installed.config.sensor.enabled
    if is_open and is_sensing and (titles := clients_with_history()):
        about = _HISTORY.format(clients=", ".join(titles))
        options = replace(options, history=_offer(about, "Learn from your history?", default=True))
        starts_learning = starts_learning or bool(options.history)
    if starts_learning and options.values is None and not installed.config.advice.values:
        options = replace(options, values=_offer(_VALUES, "Keep such values?", default=False))
    return options


def _offer(explanation: str, question: str, *, default: bool) -> bool:
    say()
    say(explanation)
    return confirm(question, default=default)


def _ask_sensor(options: Options, installed: Installed) -> Options:
    sensor = installed.config.sensor.enabled
    if choices.is_local(options, installed):
        if not options.sensor and not sensor and (options.local or not installed.local):
            options = replace(options, sensor=_offer(_SENSOR, "Turn it on?", default=False))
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
    say()
    say(
        "What may the sensor send? No pattern can redact the body of a mail or a document, "
        "so `failures` is recommended."
    )
    answers = {"": "failures"}
    for number, (level, meaning) in enumerate(SEND_CHOICES.items(), 1):
        say(f"  {number}. {level:<10}{meaning}")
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
