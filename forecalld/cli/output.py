"""Printing: results to stdout, messages to stderr, and nothing that a terminal would obey."""

import json
import re
import sys

from forecalld.errors import ForecallError
from forecalld.text import printable

# JSON escapes only the ASCII controls, but terminals also obey these.
_UNESCAPED_CONTROLS = re.compile("[\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


def say(text: str = "") -> None:
    print(printable(text))


def warn(text: str) -> None:
    print(f"forecall: {printable(text)}", file=sys.stderr)


def print_error(error: ForecallError) -> None:
    warn(str(error))
    if error.hint:
        print(f"hint: {printable(error.hint)}", file=sys.stderr)


def print_json(value: object) -> None:
    print(json_for_terminal(json.dumps(value, indent=2, ensure_ascii=False)))


def json_for_terminal(text: str) -> str:
    """The same JSON value, safe to print."""
    return _UNESCAPED_CONTROLS.sub(lambda found: f"\\u{ord(found[0]):04x}", text)
