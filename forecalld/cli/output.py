"""Printing: results to stdout, messages to stderr, and nothing that a terminal would obey."""

import json
import sys

from forecalld.errors import ForecallError
from forecalld.json_values import json_for_terminal
from forecalld.text import printable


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
