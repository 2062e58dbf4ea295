"""Kinds of option value that several commands take."""

import re
import time
from argparse import ArgumentTypeError
from collections.abc import Callable
from contextlib import suppress
from datetime import datetime

_UNIT_SECONDS = {"s": 1, "m": 60, "h": 3600, "d": 86400, "w": 604800}
_UNITS = r"s(?:ecs?|econds?)?|m(?:ins?|inutes?)?|h(?:ours?)?|d(?:ays?)?|w(?:eeks?)?"
_DURATION_PART = rf"(\d{{1,9}}(?:\.\d{{1,9}})?) ?({_UNITS}) ?"
MAX_DURATION_SECONDS = 100 * 365 * 86400


def positive_number(text: str) -> float:
    try:
        if 0 < float(text) <= MAX_DURATION_SECONDS:
            return float(text)
    except ValueError:
        pass
    raise ArgumentTypeError(f"{text!r} is not a number above 0")


def duration_seconds(text: str) -> float:
    spelled = text.strip().lower()
    parts = re.findall(_DURATION_PART, spelled)
    seconds = sum(float(number) * _UNIT_SECONDS[unit[0]] for number, unit in parts)
    if re.sub(_DURATION_PART, "", spelled) or not 0 < seconds <= MAX_DURATION_SECONDS:
        raise ArgumentTypeError(f"{text!r} is not a duration such as 90s, 30m, 1h30m or 2d")
    return seconds


def moment(text: str) -> float:
    """A date, or so long ago."""
    with suppress(ArgumentTypeError):
        return time.time() - duration_seconds(text)
    with suppress(ValueError, OverflowError, OSError):
        return datetime.fromisoformat(text).timestamp()
    raise ArgumentTypeError(
        f"{text!r} is neither a duration such as 2h nor a date such as 2026-03-01"
    )


def whole_number(least: int = 1, most: int = 10**15) -> Callable[[str], int]:
    def read(text: str) -> int:
        if not (re.fullmatch("[0-9]{1,19}", text) and least <= int(text) <= most):
            raise ArgumentTypeError(f"{text!r} is not a whole number from {least} to {most:,}")
        return int(text)

    return read
