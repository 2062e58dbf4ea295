"""Marks a tool's real answer: how helpful an error is, and how lean a result."""

import json
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from forecalld.connect.reply import Reply
from forecalld.connect.target import HIDDEN, holds_secret
from forecalld.failure.naming import is_named_in
from forecalld.failure.suspect import error_line
from forecalld.fit.axes import ERRORS, LEANNESS, Finding, Mark, Severity
from forecalld.json_values import Json, text_of
from forecalld.lint.advice.advise import estimate_tokens
from forecalld.privacy.excerpt import opening
from forecalld.text import one_line
from redaction import explain, redact, secret_values
from redaction.engine import hide
from redaction.names import mentions_secret, words_of

# Estimated tokens, and the points lost above them.
_SIZE_PENALTIES = ((8000, 5), (2000, 3), (500, 1))
# Words of untyped text, and the points lost above them.
_PROSE_PENALTIES = ((40, 6), (8, 4), (0, 1))
_STACK = re.compile(
    r"Traceback \(most recent call last\)|File \\?\"[^\"\n]{1,300}\", line \d+"
    r"|(?:\n|\\n)[ \t]{1,20}at [^\n]{1,300}?(?::\d+:\d+|\.(?:java|kt|scala):\d+|:line \d+)"
    r"|goroutine \d+ \[|\.rb:\d+:in |stack backtrace:|#\d+ /\S{1,300}\.php"
)
_NOT_THE_MESSAGE = re.compile(r"https?://\S+|input_value=[^\n]*|\(reading '\w+'\)")
_SAYS_EXPECTED = re.compile(
    r"(?i)\b(?:must|should|needs? to|has to) (?:be|have|match|contain|not|start)\b"
    r"|\bexpect(?:ed|s)\b"
    r"|\bone of\b|\bat (?:least|most)\b|\bbetween \S{1,20} and\b|\bfrom -?\d+ to\b|[<>]=? ?-?\d"
    r"|\b(?:less|greater|more|longer|shorter) than\b|\b(?:max|min)(?:imum)?\b|\bnot of type\b"
    r"|\b(?:valid|allowed|supported|possible) (?:values|options|types)\b|\bonly \w+ \w+ are allowed"
    r"|\brequire[ds]\b|\bmissing\b|\bfor example\b|\be\.g\.|\b(?:use|call|try) `?\w+_\w+"
    r"|\bnot an? (?:valid )?(?:string|number|integer|boolean|array|list|object)\b|\bcannot specify"
)
# The language's own complaints say "must be" and "expected" of the server's variables.
_RUNTIME_ERROR = re.compile(
    r"int\(\) argument must|slice indices must|indices must be integers|expected str, bytes"
    r"|requires string as left operand|not supported between instances"
)
# An exception that nobody handled. The first is all that the Python SDK says of one.
_CRASH = re.compile(
    r"^Error (?:executing|calling) tool \S+$|(?i:\binternal (?:server )?error\b|\bunhandled\b)"
    r"|\b(?:Type|Key|Index|Attribute|Name|Reference|Import|ModuleNotFound|ZeroDivision)Error\b"
    r"|NoneType|has no attribute|Cannot read propert|is not (?:a function|defined|iterable)"
    r"|NullPointerException|NullReferenceException|nil pointer|panicked at|division by zero"
)
# A tool whose name ends so hands over other people's text, such as a file or a log.
_RELAYED = re.compile(r"(?:file|content|document|page|diff|patch|log|trace|stacktrace)s?")
_SHOWS_ERRORS = re.compile(
    r"(?i)\b(?:logs?|stack ?traces?|tracebacks?|exceptions|crash(?:es)?|issues?|events?|console)\b"
)
# Redaction also hides what follows `key`, `session_id` or `nextPageToken`, which is often data.
_CREDENTIAL_NAME = re.compile(
    r"(?i)(?:passw(?:or)?d|secret|(?:api|access|private|secret)[_-]?key|authorization"
    r"|(?:access|refresh|auth|api|bearer)[_-]?token)\W{1,6}(?:bearer |basic )?$"
)
_PAGING_NAME = re.compile(r"(?i)(?:page|next|continuation|sync|cursor)\w{0,12}\W{1,6}$")


@dataclass(frozen=True)
class ErrorGrade:
    flagged: bool
    names_argument: bool
    says_expected: bool
    leaks_stack: bool
    leaks_secret: bool

    @property
    def score(self) -> int:
        if self.leaks_secret:
            return 1
        earned = 1 + 3 * (self.flagged + self.names_argument + self.says_expected)
        return max(1, earned - 3 * self.leaks_stack)


def failed(reply: Reply) -> bool:
    """Also true of a failure that claims success."""
    return reply.kind != "result" or error_line(reply.text) is not None


def is_crash(reply: Reply) -> bool:
    text = opening(reply.text).strip()
    return any(pattern.search(text) for pattern in (_CRASH, _STACK, _RUNTIME_ERROR))


def grade_error(reply: Reply, tool: str, arguments: Sequence[str]) -> ErrorGrade:
    """`arguments` are those that may be at fault."""
    text = opening(reply.text)
    stack = _STACK.search(text)
    # Source lines in a stack trace mention any name, and tell the agent nothing.
    lines = [line for line in text.split("\n") if not (stack and line.startswith((" ", "\t")))]
    message = _NOT_THE_MESSAGE.sub(" ", "\n".join(lines))
    if tool not in arguments:
        message = re.sub(rf"(?<![\w-]){re.escape(tool)}(?![\w-])", " ", message)
    return ErrorGrade(
        flagged=reply.kind == "error",
        names_argument=any(is_named_in(argument, message) for argument in arguments),
        says_expected=bool(_SAYS_EXPECTED.search(message)) and not _RUNTIME_ERROR.search(message),
        leaks_stack=bool(stack),
        leaks_secret=HIDDEN in text or holds_secret(text),
    )


def mark_error(
    reply: Reply,
    tool: str,
    arguments: Sequence[str],
    occasion: str,
    secrets: Sequence[str] = (),
    *,
    sent: Json | None = None,
) -> Mark:
    """`occasion` completes "When ...", as in "the argument is missing". `sent` is the call."""

    def finding(rule: str, severity: Severity, fault: str) -> Finding:
        param = arguments[0] if len(arguments) == 1 else ""
        return Finding(rule, ERRORS, severity, fault, tool, param)

    said = quote(reply, secrets)
    if reply.kind == "no_answer":
        silence = f"When {occasion}, no answer comes: {said}"
        return Mark(ERRORS, 1, [finding("no-answer", "error", silence)])
    grade = grade_error(replace(reply, text=_without_echoes(reply.text, sent)), tool, arguments)
    lacks = {
        "which argument": not grade.names_argument,
        "what is expected": not grade.says_expected,
    }
    unsaid = " or ".join(part for part, lacking in lacks.items() if lacking)
    unclear = f"When {occasion}, the error does not say {unsaid}: {said}"
    faults: list[tuple[object, str, Severity, str]] = [
        (grade.leaks_secret, "error-leaks-secret", "error", "Its error holds a secret."),
        (grade.leaks_stack, "error-leaks-stack", "error", "Its error holds a stack trace."),
        (not grade.flagged, "error-not-flagged", "error", "Its error is sent without isError."),
        (unsaid, "error-unclear", "warning", unclear),
    ]
    findings = [finding(rule, level, fault) for found, rule, level, fault in faults if found]
    return Mark(ERRORS, grade.score, findings)


def mark_result(reply: Reply, tool: str) -> Mark:
    if not reply.text.strip():
        return Mark(LEANNESS, None)
    tokens = estimate_tokens(reply.text)
    lost = next((points for above, points in _SIZE_PENALTIES if tokens > above), 0)
    faults = {}
    if lost:
        faults["output-large"] = f"A result took about {tokens:,} tokens; page or trim it."
    value = typed_value(reply)
    if value is None:
        # Scripts without spaces have a word in every few characters.
        words = max(len(reply.text.split()), tokens // 3)
        untyped = next((points for above, points in _PROSE_PENALTIES if words > above), 0)
        if _relays_text(tool):
            untyped = 1
        if untyped > 1:
            faults["output-prose"] = "A result was prose; return typed fields."
        lost += untyped
    elif reply.structured is None:
        lost += 1
    findings = [Finding(rule, LEANNESS, "warning", fault, tool) for rule, fault in faults.items()]
    return Mark(LEANNESS, max(1, 10 - lost), findings)


def result_leaks(reply: Reply, tool: Json, sent: Json, keys: Sequence[str]) -> Iterator[Finding]:
    """`keys` are those that the server was given."""
    name, whole = tool["name"], json.dumps(reply.raw, ensure_ascii=False)
    text = _without_echoes(f"{opening(reply.text)}\n{opening(json.dumps(reply.structured))}", sent)
    is_relayed = _relays_text(name)
    if any(json.dumps(key, ensure_ascii=False)[1:-1] in whole for key in keys):
        message = "Its result holds a key that the server was given."
        yield Finding("result-leaks-secret", LEANNESS, "error", message, name)
    elif not is_relayed and _shows_secret(text):
        message = "Its result holds what looks like a password or a key."
        yield Finding("result-leaks-secret", LEANNESS, "warning", message, name)
    purpose = f"{' '.join(words_of(name))} {text_of(tool, 'description')}"
    if _STACK.search(text) and not (is_relayed or _SHOWS_ERRORS.search(purpose)):
        message = "Its result holds a stack trace."
        yield Finding("result-leaks-stack", LEANNESS, "error", message, name)


def _relays_text(tool: str) -> bool:
    return any(map(_RELAYED.fullmatch, words_of(tool)[-1:]))


def _shows_secret(text: str) -> bool:
    for found in explain(text)[1]:
        before = text[max(0, found.start - 40) : found.start]
        is_data = found.rule == "assigned-value" and not _CREDENTIAL_NAME.search(before)
        if is_data or _PAGING_NAME.search(before):
            continue
        if holds_secret(before + text[found.start : found.end + 1]) and not holds_secret(before):
            return True
    return False


def _without_echoes(text: str, sent: Json | None) -> str:
    """A secret of the call's own is no leak when the answer repeats it."""
    text = opening(text)
    named = [v for k, v in (sent or {}).items() if isinstance(v, str) and mentions_secret(k)]
    for value in (*secret_values(sent), *named):
        text = text.replace(value, "")
    return text


def typed_value(reply: Reply) -> object:
    """The result as data. None for text, also when an SDK wrapped it in a lone field."""
    value, text = reply.structured, reply.text
    if isinstance(value, dict) and list(value) in (["result"], ["content"], ["text"]):
        (inner,) = value.values()
        if isinstance(inner, str):
            value, text = None, inner
    if value is not None and not isinstance(value, str):
        return value
    try:
        value = json.loads(text)
    except (ValueError, RecursionError):
        return None
    return None if isinstance(value, str) else value


def quote(reply: Reply, secrets: Sequence[str]) -> str:
    # Hidden before any cut, which could leave half of a secret.
    text = redact(opening(hide(reply.text, secrets))).strip()
    # A Python stack trace ends with its message.
    gist = text.rpartition("\n")[2] if "Traceback (" in text else text
    return f'"{one_line(gist, 120)}"'
