"""The form of a value, such as a URL or a date. A form says nothing of what the value is."""

import re

EMPTY = "empty"
LONG = "long"
URL = "a full URL"
ABSOLUTE_PATH = "an absolute path"
RELATIVE_PATH = "a relative path"
DATE = "a date (YYYY-MM-DD)"
BARE_DATE = "a date without dashes (YYYYMMDD)"
LOCAL_TIME = "an ISO 8601 time without a zone"
ZONED_TIME = "an ISO 8601 time with a zone"
CLOCK_TIME = "a 24-hour time (HH:MM)"
UPPER_CASE = "upper case"
LOWER_CASE = "lower case"
# These two describe a change, and not one value.
SMALLER = "a smaller number"
LAST_PART = "only its last part, not a URL or path"

TIMES = (DATE, BARE_DATE, LOCAL_TIME, ZONED_TIME, CLOCK_TIME)
# What a fix may ask for.
WANTED = (URL, ABSOLUTE_PATH, RELATIVE_PATH, *TIMES, UPPER_CASE, LOWER_CASE, SMALLER, LAST_PART)
# A model that runs out of output in the middle of a call loses an argument of about this size.
LONG_CHARS = 400

_DAY = r"\d{4}-\d\d-\d\d"
_TIME = r"[T ]\d\d:\d\d(?::\d\d(?:\.\d+)?)?"
_PATTERNS = {
    URL: r"[a-zA-Z][a-zA-Z0-9+.-]{1,20}://.*",
    ABSOLUTE_PATH: r"(?:/|[A-Za-z]:[\\/])[^\n]*",
    DATE: _DAY,
    BARE_DATE: r"(?:19|20)\d\d(?:0[1-9]|1[0-2])(?:0[1-9]|[12]\d|3[01])",
    LOCAL_TIME: _DAY + _TIME,
    ZONED_TIME: rf"{_DAY}{_TIME}(?:Z|[+-]\d\d:?\d\d)",
    CLOCK_TIME: r"[012]\d:[0-5]\d",
    RELATIVE_PATH: r"(?=.*[^\W\d])(?:[\w.~-]+[\\/][\w./\\ -]*|[\w -]+\.[A-Za-z][A-Za-z0-9]{0,4})",
}
_NAMES = list(_PATTERNS)
_ANY = re.compile("|".join(f"({pattern})" for pattern in _PATTERNS.values()))


def form_of(text: str) -> str:
    if len(text) >= LONG_CHARS:
        return LONG
    if not text.strip():
        return EMPTY
    if found := _ANY.fullmatch(text):
        return _NAMES[(found.lastindex or 1) - 1]
    if " " in text:
        return ""
    return UPPER_CASE if text.isupper() else LOWER_CASE if text.islower() else ""
