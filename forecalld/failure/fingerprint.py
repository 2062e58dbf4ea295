"""Reduces a failure to its cause, so that repeats of one fault form one group."""

import re
from functools import cache
from hashlib import blake2b

from forecalld.failure.echoed import MASK, mask_echoes
from redaction.escapes import unescaped
from redaction.view import PLACEHOLDER

READ_CHARS = 4000
# Well under what the sensor keeps, so that where a long text was cut does not matter.
MAX_TEMPLATE_CHARS = 600
SHOWN_MASK = "<*>"

_MONTHS = "Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec"
_ENDINGS = (
    "com|org|net|io|dev|ai|co|invalid|example|local|internal"
    "|txt|md|json|ya?ml|csv|pdf|docx|xlsx|pptx|png|jpg|html|py|js|ts|go|rs|java"
)
# Each pattern follows its cues, and is tried only on a text that has one, in any case.
Cued = tuple[tuple[str, str], ...]
# Lines and tails that come and go between repeats of one fault.
_NOISE: Cued = (
    (' at |\tat |file "', r"^[ \t]++at [^\n]*+|^[ \t]*+File \"[^\n]*+(?:\n    [^\n]*+)?"),
    ("line |^", r"^LINE \d++:[^\n]*+|^[ \t~]*+\^[ ~^]*+$"),
    (":", r"^[EWIF]\d{4} (?=\d\d:)"),
    ("you mean", r"(?i:did you mean|perhaps you meant)[^\n]*+"),
    ("candidate|available|similar", r"(?i:candidate|available|similar)(?: \w++){0,2}:[^\n]*+"),
)
# What varies whatever the arguments were.
_VARYING: Cued = (
    ("://", r"(?<![\w+.-])[a-z][a-z0-9+.-]{1,20}+://[^\s\"'<>]*+"),
    ("input_type=", r"(?<=input_value=)[^\n]{0,200}?(?=, input_type=)|(?<=input_type=)\w++"),
    (
        "received|got ",
        r"(?:(?<=received )|(?<=received\":\")|(?<=received\": \")|(?<=got ))"
        r"(?:string|number|boolean|array|object|null|float|integer|str|int|bool|list|dict)\b"
        r"|(?<=received )(?:'[^'\n]{0,200}+'|\"[^\"\n]{0,200}+\")",
    ),
    (
        _MONTHS.lower(),
        rf"\b(?:(?:Mon|Tue|Wed|Thu|Fri|Sat|Sun),? (?:\d\d? )?)?(?:{_MONTHS}) {{1,2}}(?=\d)",
    ),
    ("/", r"(?<![\w/\0])(?:\.{1,2})?/[\w.\0-]++/[\w./\0-]*+(?![\w./]| must )"),
    (".", rf"(?<![\w.-])(?:[\w\0-]{{1,63}}+\.){{1,8}}(?:{_ENDINGS})\b(?![.(]\w)"),
    (" ", r" (?<=\d )(?:(?:milli)?(?:second|minute|hour|day|byte)s?|[KMG]i?B)\b"),
    ("''|\"", r"''|\"\"|\"(?:(?<=\":\")|(?<=\": \")) +\""),
)
_REASON = r'"(?:error|reason|message)": ?"[^"\n]{0,200} '
_PAYLOAD = r'(?<="content":) ?"(?>(?:[^"\\]|\\.)*)"?'
_WITH_DIGIT = (
    r"(?<![A-Za-z0-9_])(?:(?<![\w)\0])-)?(?=[A-Za-z_]*+\d)[A-Za-z0-9_]++"
    r"(?>(?:[.:,-]\d[A-Za-z0-9]*+)*)"
)
_BEFORE_CODE = (
    r"(?i)(?:status|code|errno|error|err|http(?:/[\d.]+)?|sqlstate|exit)[\s\"':=(\[]{0,4}$"
)
_BEFORE_QUANTITY = (
    r"(?i)(?:line|column|col|position|offset|row|index|char|id|of|than|to|is|#|too \w+ \w+"
    r"|\b(?:max|maximum|length|size|count))[\s\"':=]{0,3}$"
    # Only with no colon: "cannot get issue: 404" does give a status.
    r"|\b(?:most|least|issue|page|item|order|ticket|number) $"
    # In "at most 500, got 501", what was got is a quantity like the one before it.
    r"|\b(?:most|least|than|max\w*|min\w*)\b[^\n]{0,24}(?:got|was|found|received):? $"
)
_UNIT = r"\0| ?(?:ms|s|secs?|min|chars|characters|tokens|items|rows|results)\b"
_STATUS = r"40\d|41[0-8]|42[2-9]|431|451|50[0-8]|52\d|-32\d\d\d"
# `sha256`, `line2`, `s3_bucket`
_NAME_WITH_DIGIT = r"[a-z][A-Za-z_]*(?:\d\d?|128|256|512)(?:[A-Z_][A-Za-z_]+)?"
# The jsonschema library quotes the value and does not say whose it is.
_UNNAMED_VALUE = (
    r"validation error: '?([^\n]{1,200}?)'? (?:is not|is less|is greater|is too|does not match)"
)


@cache
def _pattern(source: str) -> re.Pattern[str]:
    return re.compile(source, re.MULTILINE)


def template(redacted_text: str, arguments: object) -> str:
    """The cause, with `<*>` for the arguments' values and for whatever else varies."""
    text = PLACEHOLDER.sub(MASK, unescaped(_without_payload(redacted_text[:READ_CHARS])))
    blamed = culprit(text, arguments)
    mark = f" (argument {fingerprint(blamed)[:4]})" if blamed else ""
    text = mask_echoes(_replaced(text, _NOISE, ""), arguments)
    return _masked(text)[:MAX_TEMPLATE_CHARS].replace(MASK, SHOWN_MASK) + mark


def _masked(text: str) -> str:
    text = _pattern(_WITH_DIGIT).sub(_number, _replaced(text, _VARYING, MASK))
    # A mask takes in the quotes and brackets around it, and the masks that follow it.
    text = _pattern(
        r"(?<![\[(\"'`{#@/.-])[\[(\"'`{#@/.-]*+\0(?>(?:[^\w\0\n]{0,8}+\0)*)[\])\"'`}/]*+"
    ).sub(MASK, text)
    lines = dict.fromkeys(" ".join(line.split()) for line in text.split("\n"))
    return _pattern(r"\0(?>(?: \0)+)").sub(MASK, " ".join(filter(None, lines)))


def of_failure(redacted_text: str, arguments: object) -> str:
    return fingerprint(template(redacted_text, arguments))


def _replaced(text: str, patterns: Cued, replacement: str) -> str:
    lower = text.lower()
    for cues, pattern in patterns:
        if any(map(lower.__contains__, cues.split("|"))):
            text = _pattern(pattern).sub(replacement, text)
            lower = text.lower()
    return text


def fingerprint(template: str) -> str:
    return blake2b(template.encode(errors="replace"), digest_size=8).hexdigest()


def _without_payload(text: str) -> str:
    """A file's present content, given back beside the reason, is no part of the cause."""
    if '"content"' in text and _pattern(_REASON).search(text):
        return _pattern(_PAYLOAD).sub(MASK, text)
    return text


def _number(found: re.Match[str]) -> str:
    """Status and error codes tell causes apart. Other numbers, and words with digits, do not."""
    token, before = found[0], found.string[max(0, found.start() - 16) : found.start()]
    if _pattern(_NAME_WITH_DIGIT).fullmatch(token):
        return token
    if len(token) <= 6 and "." not in token and _pattern(_BEFORE_CODE).search(before):
        return token
    return token if _pattern(_STATUS).fullmatch(token) and not _is_quantity(found) else MASK


def _is_quantity(number: re.Match[str]) -> bool:
    before = number.string[max(0, number.start() - 48) : number.start()]
    has_unit = _pattern(_UNIT).match(number.string, number.end())
    return bool(has_unit or _pattern(_BEFORE_QUANTITY).search(before))


def culprit(text: str, arguments: object) -> str:
    """The argument whose value a validator quotes without its name. This name is not redacted."""
    refused = "validation error: " in text and _pattern(_UNNAMED_VALUE).search(text[:400])
    if not refused or not isinstance(arguments, dict):
        return ""
    for name, value in arguments.items():
        is_small = isinstance(value, str | float) or (isinstance(value, int) and abs(value) < 2**64)
        if is_small and str(value) == refused[1]:
            return str(name)
    return ""
