"""Finds an error's own message inside what servers, SDKs and validators wrap around it."""

import json
import re
from collections.abc import Callable, Iterator
from itertools import islice

from forecalld.failure.unspaced import UNSPACED, has_unspaced
from redaction.escapes import unescaped

MAX_MESSAGE_CHARS = 600
MAX_ISSUES = 3
MAX_DEPTH = 6
# The members of a JSON error that may hold its message, the likeliest first.
_MESSAGE_KEYS = (
    "error", "errors", "message", "error_message", "errorMessage", "error_description", "msg",
    "detail", "details", "reason", "description",
)  # fmt: skip
_JSON_START = re.compile(r'\{\s*"|\[\s*\{')
_CUT_JSON_MESSAGE = re.compile(r'"(?:message|error|msg|detail|reason)": ?"([^"]{4,600})')
_PYDANTIC_HEADING = re.compile(r"\d+ validation errors? for [^\n]*\n")
_PYDANTIC_ISSUE = re.compile(r"^(\S[^\n]*)\n +(\S[^\n]*?)(?: \[type=[^\n]*)?$", re.MULTILINE)
_WRAPPER = re.compile(
    r"(?:mcp error:? -?\d+"
    r"|(?:[\w.'-]{1,40} ){0,2}[\w.]{0,60}(?:error|exception|failed|failure)(?: occurred)?!?"
    r"|(?:an? )?(?:error|failed|unable|could not|couldn't) (?:to |while |in )?[a-z]+\b[^:]{0,160}"
    r"|invalid (?:arguments|input|params|parameters|request)(?: for [^:]{1,120})?"
    r'|[\w.]{1,80} "[^"]{1,120}" is invalid'
    r"|tool [^:]{1,120} (?:failed|returned error)|reason|details?|message|fatal|caused by"
    r"|(?:get|post|put|patch|delete) \S{1,400}"
    r"):\s+",
    re.IGNORECASE,
)
# A wrapper that gives a status or a passing cause says more than what it wraps.
_TELLING = re.compile(r"(?i)(?<![\w/-])[45]\d\d(?![\w/-])|timeout|timed out|rate.?limit|connect")
_DECORATION = re.compile(r"^[\s#*>❌⚠️✖✗-]+|</?(?:tool_use_)?error>|\*\*")
_WORD = re.compile(rf"[{UNSPACED}]{{2,3}}|[^\W\d{UNSPACED}]{{2,}}")
_BARE_HEADING = re.compile(r"(?i)(?:\w+ ){0,2}(?:error|errors|failed|result)\W*")


def innermost(text: str, is_echo: Callable[[str], bool]) -> str:
    """`is_echo` tells a line that only repeats the call's arguments."""
    for _ in range(MAX_DEPTH):
        inner = _from_pydantic(text) or _from_json(text)
        if not inner or inner == text:
            break
        text = inner
    return _unwrapped(_first_line(unescaped(text), is_echo))[:MAX_MESSAGE_CHARS]


def _from_pydantic(text: str) -> str:
    heading = _PYDANTIC_HEADING.search(text[:300])
    issues = _PYDANTIC_ISSUE.findall(text[heading.end() :]) if heading else []
    return _joined([f"{path}: {message}" for path, message in issues])


def _from_json(text: str) -> str:
    start = _JSON_START.search(text[:300])
    if not start:
        return ""
    try:
        document, _ = json.JSONDecoder().raw_decode(text, start.start())
        message = _message_in(document, 0)
    except (ValueError, RecursionError):
        # The sensor cuts a long text, which leaves its JSON unfinished.
        found = _CUT_JSON_MESSAGE.search(text)
        message = found[1] if found else ""
    status = _TELLING.search(text[: start.start()])
    return f"{status[0]} {message}" if status and message and status[0] not in message else message


def _message_in(value: object, depth: int) -> str:
    if isinstance(value, str):
        return value
    if depth > MAX_DEPTH or not isinstance(value, dict | list):
        return ""
    if isinstance(value, list):
        return _joined([_message_in(item, depth + 1) for item in value[: 3 * MAX_ISSUES]])
    found = [_message_in(value[key], depth + 1) for key in _MESSAGE_KEYS if key in value]
    # `"error": "invalid_request"` is a code, and the message stands beside it.
    sentences = [one for one in found if " " in one or has_unspaced(one)]
    message = next(filter(None, [*sentences, *found]), "")
    if message:
        return _with_context(message, value)
    inner = (member for member in value.values() if isinstance(member, dict | list))
    return _joined([_message_in(member, depth + 1) for member in islice(inner, 10)])


def _with_context(message: str, issue: dict[str, object]) -> str:
    """Validators give the argument beside the message, and APIs the status."""
    path = issue.get("path") or issue.get("loc") or issue.get("instancePath") or issue.get("field")
    if isinstance(path, list):
        return f"{'.'.join(map(str, path))}: {message}"
    if isinstance(path, str) and "code" in issue and path not in message:
        return f"{path}: {message}"
    for key in ("status", "code", "statusCode", "status_code"):
        status = issue.get(key)
        if isinstance(status, int) and 400 <= status < 600 and str(status) not in message:
            return f"{status} {message}"
    return message


def _joined(issues: list[str]) -> str:
    """The same fault in each item of a list is one issue."""
    bare = [_unwrapped(issue).rstrip(".") for issue in issues] if len(issues) > 1 else issues
    distinct = {re.sub(r"\d+", "0", issue): issue for issue in reversed(bare) if issue}
    return "; ".join(list(reversed(distinct.values()))[:MAX_ISSUES])


def _first_line(text: str, is_echo: Callable[[str], bool]) -> str:
    if "Traceback (most recent call last)" in text:
        unindented = [line for line in text.splitlines() if line[:1].strip()]
        return unindented[-1]
    lines = _telling_lines(text)
    first = next(lines, text.strip().partition("\n")[0])
    following = next(lines, "") if first.endswith(":") else ""
    return f"{first} {following}" if following and not is_echo(following) else first.rstrip(":")


def _telling_lines(text: str) -> Iterator[str]:
    for raw in text.splitlines()[:20]:
        line = _DECORATION.sub("", raw).strip()
        if re.search(r"\w\w", line) and not _BARE_HEADING.fullmatch(line):
            yield line


def _unwrapped(message: str) -> str:
    while found := _WRAPPER.match(message):
        rest = message[found.end() :]
        telling = _TELLING.search(found[0]) and not _TELLING.search(rest)
        if telling or len(_WORD.findall(re.sub(r"<[A-Z_]+>", "", rest))) < 2:
            break
        message = rest
    return message
