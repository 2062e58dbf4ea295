"""Keys and ids that nothing names: they look random."""

import string
from collections.abc import Iterable

from redaction.randomness import evidence
from redaction.rule import ID, TOKEN, Match, Rule, Scope, compiled
from redaction.view import WORD_CHARS, Span, View

RANDOM_BITS = 20
# Less is asked of an id in the common form `cus_...`, and of a piece beside a random word.
PREFIXED_BITS = 11
NEIGHBOUR_BITS = 5
MAX_NEIGHBOUR_CHARS = 128

_HEX = "[0-9a-fA-F]"
_UUID = rf"{_HEX}{{8}}(?:-{_HEX}{{4}}){{3}}-{_HEX}{{12}}"
_SEGMENT = (
    r"(?:[a-z]{1,15}+(?:[A-Z][a-z]{3,15}+)*+\d{0,4}+|(?:[A-Z][a-z]{3,15}+)++\d{0,4}+"
    r"|[A-Z]{1,15}+\d{0,4}+|\d++(?:T\d++Z?)?)(?![A-Za-z0-9])"
)
# Most long words are plain identifiers, and this is far cheaper than weighing them.
ORDINARY_WORD = rf"[_+-]*+(?:{_SEGMENT}[_+-]*+)++(?![\w+-])"
_JOINERS = "/.:|~$!*\n"
_NEXT_PIECE = rf"(?:\r\n|[{_JOINERS}]{{1,3}})([\w+-]{{1,{MAX_NEIGHBOUR_CHARS}}}+)"


def _random_word(match: Match, view: View) -> Iterable[Span]:
    word, (start, end) = match[0], match.span()
    if compiled(rf"0x{_HEX}{{1,16}}").fullmatch(word):
        return []
    bits = RANDOM_BITS if compiled(rf"{_HEX}{{24}}").match(word) else evidence(word)
    if bits < NEIGHBOUR_BITS:
        return []
    start, end = _with_pieces_before(view, start), _with_pieces_after(view, end)
    if bits < RANDOM_BITS and end - start > len(word):
        bits = evidence(view.text[start:end])
    prefixed = compiled(r"[a-z]{1,10}_(?=.*[a-z])(?=.*[A-Z])[A-Za-z0-9]{10,}").fullmatch(word)
    if bits < (PREFIXED_BITS if prefixed else RANDOM_BITS) or _is_long_name(word, bits):
        return []
    padding = compiled(r"={1,2}(?![\w\"'])|==|").match(view.text, end)
    return [(start, padding.end() if padding else end)]


def _is_long_name(word: str, bits: float) -> bool:
    """Names of models, ciphers and builds pile up a little evidence in many short segments."""
    longest = max(map(len, word.replace("_", "-").split("-")))
    return longest < 8 and bits < max(1.5 * len(word), RANDOM_BITS + 10)


def _with_pieces_before(view: View, start: int) -> int:
    """Base64 and many keys hold slashes, dots or line breaks between their random pieces."""
    position = start
    while (end := view.run_start(position, _JOINERS + "\r", 3)) < position:
        position = view.run_start(end, WORD_CHARS, MAX_NEIGHBOUR_CHARS)
        piece = view.text[position:end]
        if _belongs(piece, view.text[end]):
            start = position
        elif not 0 < len(piece) < 4 or start - position > 12 or view.text[end] != "/":
            break
    return start


def _with_pieces_after(view: View, end: int) -> int:
    position = end
    while piece := compiled(_NEXT_PIECE).match(view.text, position):
        position = piece.end()
        if _belongs(piece[1], piece[0][0]):
            end = position
        elif len(piece[1]) >= 4 or position - end > 12 or piece[0][0] != "/":
            break
    return end


def _belongs(piece: str, joiner: str) -> bool:
    if piece.isdigit():
        return len(piece) >= 8 and joiner not in "\r\n"
    mixed = piece[1:] != piece[1:].lower() and not piece.isupper()
    if joiner in "\r\n":
        return mixed and evidence(piece) >= NEIGHBOUR_BITS
    return evidence(piece) >= (-3 if mixed else NEIGHBOUR_BITS + 3)


def _named_id(match: Match, view: View) -> Iterable[Span]:
    value, start = view.text[slice(*match.span(1))], match.start()
    inside_word = view.text[start] == "i" and view.before(start, 1).isalpha()
    if inside_word and not view.before(start, 8).endswith(("user", "uu", "gu", "account")):
        return []
    is_id = value.isdigit() or (sum(map(string.digits.count, value)) and evidence(value) >= 0)
    return [match.span(1)] if is_id or evidence(value) >= PREFIXED_BITS else []


RULES = (
    Rule(
        "uuid",
        ID,
        r"-(?<=([0-9a-f]{8})-)((?:[0-9a-f]{4}-){3}[0-9a-f]{12})",
        ("-",),
        hides="page 00000000-0000-4000-a000-000000000000",
        keeps="on 2026-03-14",
    ),
    Rule(
        "random",
        TOKEN,
        rf"(?!{ORDINARY_WORD}|(?:[a-z]{{1,15}}[_-])?{_UUID}(?![\w+-]))[\w+-]+",
        scope=Scope.LONG_WORD,
        refine=_random_word,
        hides="rejected " + "q7Zx" * 5,
        keeps="No bean named 'oauth2ClientV2FactoryBean'",
    ),
    Rule(
        "grouped-key",
        TOKEN,
        r"(?=[A-Z0-9-]{0,20}(?:[A-Z]\d+[A-Z]|\d[A-Z]+\d))([A-Z0-9]{4,6}+(?:-[A-Z0-9]{4,6}+){3,})(?![\w-])",
        scope=Scope.LONG_WORD,
        refine=lambda match, view: [match.span()] if evidence(match[0]) >= RANDOM_BITS else [],
        hides="licence " + "-".join(["Q7ZX2"] * 4),
        keeps="ECDHE-ECDSA-AES128-SHA256",
    ),
    Rule(
        "named-id",
        ID,
        r"id[\"']?(?: ?[:=] ?| )[\"']?([\w-]{7,64}+)(?![.:]\w)",
        ("id",),
        refine=_named_id,
        hides="user_id=48213377",
        keeps="invalid 20260314",
    ),
    Rule(
        "aws-account",
        ID,
        r"arn:aws[\w-]{0,10}:[\w-]{1,40}:[\w-]{0,30}:(\d{12})",
        ("arn:",),
        hides="arn:aws:iam::123456789012:role/app",
        keeps="arn:aws:s3:::bucket",
    ),
)
