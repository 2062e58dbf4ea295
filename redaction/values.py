"""Reads the value after a secret-like name, and tells a secret from a message about one."""

import re

from redaction.names import Strength, words_of, wordset
from redaction.randomness import evidence
from redaction.rule import compiled
from redaction.view import HIDDEN, Span, View

# A value is judged by this much of it, however long it is.
JUDGED_CHARS = 120
MAX_QUOTED_CHARS = 8192
GENERATED_BITS = 8

# A value with one of these words in it is a complaint: "password": "must be longer".
_COMPLAINTS = wordset(
    "must should cannot can't can required requires invalid missing expired incorrect wrong "
    "too not no failed error empty blank denied unauthorized forbidden revoked unknown expected "
    "mismatch malformed please unable unsupported refused rejected weak doesn't isn't characters "
    "unset undefined optional used your bad needs contain contains"
)
# "Required", "invalid", "wrong" and "missing" in the languages whose word for password is known.
_FOREIGN_COMPLAINTS = wordset(
    "obligatoire requis invalide manquant erroné trop doit erforderlich falsch ungültig fehlt "
    "obligatoria obligatorio requerida incorrecta inválida obrigatória incorreta verplicht "
    "ongeldig onjuist wymagane nieprawidłowe błędne povinné neplatné kötelező hibás krävs "
    "ogiltigt felaktigt påkrevd ugyldig påkrævet pakollinen virheellinen gerekli zorunlu hatalı "
    "yanlış geçersiz wajib salah diperlukan bắt không sai обязателен неверный "
    "مطلوبة غير نادرست שגויה आवश्यक गलत 필수 错误 不能为空"
)
_NO_VALUES = _COMPLAINTS | wordset(
    "null nil none true false yes on off ok string str text int integer number boolean bool "
    "bytes object array any varchar char redacted hidden masked filtered removed omitted set "
    "present provided configured valid enabled disabled default auto field value type eof n a "
    "na the is was has an this it bearer basic token digest oauth include omit same origin "
    "timeout timed out permission access authentication connection input unexpected argument "
    "credentials write read found short long failure locked changed updated parameter header key"
)
_REFERENCES = (
    r"\$[{(]|\{\{|\$[A-Z_]+$|\$[a-z_]+$|%\(?[a-z_]*\)?s$|%[A-Z_]+%$",
    r"[<{][\w -]+[>}]?$|\[(?i:redac|filt|hidd|obj)|[*•xX.…?_-]+$",
    r"(?:[A-Z]+_)*(?:KEY|TOKEN|SECRET|PASSWORD|PASS)$|(?i:your[_-][a-z_-]+$)",
    r"(?:os|process|self|this|env|config|settings|req|request|args|var|secrets)\.[A-Za-z_]",
    r"[A-Za-z_][a-z_.]{3,}(?:[A-Z][a-z]+)*[(\[](?:[a-z_\"']|$)",
    r"E[A-Z]{4,12}$|[A-Z]\w+(?:Error|Exception)$|https?://",
)
# Variables, masks, stand-ins, source code and the names of errors.
_REFERENCE = "|".join(_REFERENCES)
# Punctuation ends a bare value only where the text around it says so.
_BARE = (
    r"(?>(?:[^\s\"'`&;,<\u2018-\u201f\u3000-\uffff]++|[\"'`<](?=\w)"
    r"|[&;,](?![\s\"'{\[]|$|[\w.-]{1,40}(?: \w{1,20})?[=:]))*)"
)
# A quote before a comma or a bracket closes the JSON string that holds the line.
_REST_OF_LINE = r"(?>(?:[^\r\n\"]|\"(?![,}\]]|$)){1,400})"
_CLOSERS = {'"': '"', "'": "'", "`": "`", "「": "」", "“": "”", "‘": "’", "«": "»", "『": "』"}
_SENTENCE_WORD = re.compile(r"(?<![a-z0-9'])[a-z']++(?![0-9])")
_ALL_KINDS = re.compile(r"(?=.*[a-z])(?=.*[A-Z])(?=.*[0-9][A-Za-z])[A-Za-z0-9]{10}")
_WORDS_ONLY = re.compile(r"[A-Za-z]+(?:[_./-][A-Za-z]+)*")


def looks_generated(value: str) -> bool:
    if len(value) < 8 or " " in value:
        return False
    return evidence(value) >= (0 if _ALL_KINDS.match(value) else GENERATED_BITS)


def is_wordy(value: str) -> bool:
    return bool(_WORDS_ONLY.fullmatch(value)) and evidence(value) < GENERATED_BITS


def is_quote(view: View, position: int) -> bool:
    return view.text[position : position + 1] in _CLOSERS


def read_value(view: View, start: int, limit: int | None = None) -> Span:
    """The bare value at `start`, or what the quote there encloses."""
    stop = len(view.text) if limit is None else min(len(view.text), start + limit)
    if is_quote(view, start):
        return start + 1, _closing_quote(view, start, stop)
    bare = compiled(_BARE).match(view.text, start, stop)
    return start, start + len(bare[0].rstrip(")]}>.,:") if bare else "")


def _closing_quote(view: View, opening: int, stop: int) -> int:
    """A quote that is escaped more deeply than the opening one is part of the value."""
    text, closer = view.text, _CLOSERS[view.text[opening]]
    end = text.find(closer, opening + 1, stop)
    while end >= 0 and _is_inner_quote(view, opening, end):
        end = text.find(closer, end + 1, stop)
    if end >= 0:
        return end
    line_end = text.find("\n", opening, stop)
    return line_end if line_end >= 0 else stop


def _is_inner_quote(view: View, opening: int, position: int) -> bool:
    if view.escaped:
        outer, inner = view.spelling(opening), view.spelling(position)
        if len(outer) == 1 and inner[0] in "%&":
            return True
        # With n backslashes before the opening quote, a backslash in the value takes 2n + 2.
        depth, count = (q.count("\\") + q.lower().count("5c") for q in (outer, inner))
        if count > depth and count % (2 * depth + 2) != depth:
            return True
    following = view.text[position + 1 : position + 2]
    return following.isascii() and following.isalnum()


def secret_at(view: View, start: int, strength: Strength, *, certain: bool) -> list[Span]:
    """The value at `start`, if it is a secret.

    `certain` says that a value stands here, as after `=`, and not perhaps the rest of a sentence.
    """
    first, last = read_value(view, start, JUDGED_CHARS)
    value = view.text[first:last]
    if not is_secret(value, strength, certain=certain or first > start):
        return []
    return [read_value(view, start) if last - start > JUDGED_CHARS - 50 else (first, last)]


def secret_to_line_end(view: View, start: int, strength: Strength) -> list[Span]:
    """Like `secret_at`, where a value without quotes fills the rest of its line."""
    line = None if is_quote(view, start) else compiled(_REST_OF_LINE).match(view.text, start)
    if line and is_secret(value := line[0].rstrip(), strength, certain=True):
        return [(start, start + len(value))]
    return secret_at(view, start, strength, certain=True)


def is_secret(value: str, strength: Strength, *, certain: bool) -> bool:
    if len(value) < (3 if strength is Strength.PASSWORD else 6) or not value.strip(HIDDEN):
        return False
    if strength is Strength.WEAK:
        return looks_generated(value) and not compiled(_REFERENCE).match(value)
    if says_nothing(value):
        return False
    if value.isdigit():
        return len(value) >= 3 + (not certain)
    return certain or not is_wordy(value)


def says_nothing(value: str) -> bool:
    """Whether this is a complaint, a type, a mask or a reference to a variable."""
    if compiled(_REFERENCE).match(value):
        return True
    if not _FOREIGN_COMPLAINTS.isdisjoint(value.lower().split()):
        return True
    if " " in value:
        return not _COMPLAINTS.isdisjoint(_SENTENCE_WORD.findall(value.lower()))
    if _WORDS_ONLY.fullmatch(value):
        return _NO_VALUES.issuperset(words_of(value))
    return value.lower() in _COMPLAINTS or (not value.isascii() and _is_japanese_sentence(value))


def _is_japanese_sentence(value: str) -> bool:
    return value.rstrip("。").endswith(("です", "ます", "ません", "ください", "必須", "ました"))
