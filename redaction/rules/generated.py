"""Keys and ids that nothing names: they look random."""

from collections.abc import Iterable

from redaction.randomness import evidence
from redaction.rule import ID, TOKEN, Match, Rule, compiled
from redaction.view import Span, View
from redaction.words import WORD_CHARS

RANDOM_BITS = 15
# Less is asked of an id in the common form `cus_...`, and of a piece beside a random word.
PREFIXED_BITS = 7
NEIGHBOUR_BITS = 3
MAX_NEIGHBOUR_CHARS = 128

_HEX = "[0-9a-fA-F]"
_UUID = rf"{_HEX}{{8}}(?:-{_HEX}{{4}}){{3}}-{_HEX}{{12}}"
# A status or an address in hex, a security advisory, an ISO 8601 duration, and a machine's size.
_PUBLIC_CODE = (
    rf"0x{_HEX}{{1,16}}|GHSA(?:-[a-z0-9]{{4}}){{3}}|P(?:\d{{1,4}}[YMWD]|T|\d{{1,4}}[HS]){{1,7}}"
    r"|Standard(?:_[A-Za-z0-9]{1,8}){1,4}"
)
_JOINERS = "/.:|~$!*\n"
_NEXT_PIECE = rf"(?:\r\n|[{_JOINERS}]{{1,3}})([\w+-]{{1,{MAX_NEIGHBOUR_CHARS}}}+)"


def _random_word(match: Match, view: View) -> Iterable[Span]:
    word, (start, end) = match[0], match.span()
    if compiled(_PUBLIC_CODE).fullmatch(word):
        return []
    bits = RANDOM_BITS if compiled(rf"{_HEX}{{24}}").search(word) else evidence(word)
    if bits < NEIGHBOUR_BITS:
        return []
    start, end = _with_pieces_before(view, start), _with_pieces_after(view, end)
    if bits < RANDOM_BITS and end - start > len(word):
        bits = evidence(view.text[start:end])
    prefixed = compiled(r"[a-z]{1,10}_(?=.*[a-z])(?=.*[A-Z])[A-Za-z0-9]{10,}").fullmatch(word)
    if bits < (PREFIXED_BITS if prefixed else RANDOM_BITS) or _is_long_name(word, bits):
        return []
    # Base64 ends in padding, perhaps on a short line of its own.
    padding = compiled(
        r"(?:\r?\n[\w+/]{2,76}|/[\w+/]{0,11})?(?:==|=(?![\w\"'$]))|=(?=[\"']\W)"
    ).match(view.text, end)
    return [(start, padding.end() if padding else end)]


def _is_long_name(word: str, bits: float) -> bool:
    """Names of models, ciphers and builds pile up a little evidence in many short segments."""
    longest = max(map(len, word.replace("_", "-").split("-")))
    return longest < 8 and bits < max(1.5 * len(word), 2 * RANDOM_BITS)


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
    if mixed and not piece.isalpha() and piece.isalnum():
        return True
    return evidence(piece) >= (-6 if mixed else 2 * NEIGHBOUR_BITS + 1)


def _named_id(match: Match, view: View) -> Iterable[Span]:
    value, start = view.text[slice(*match.span(1))], match.start()
    inside_word = view.text[start] == "i" and view.before(start, 1).isalpha()
    if inside_word and not view.before(start, 8).endswith(("user", "uu", "gu", "account")):
        return []
    is_id = value.isdigit() or (any(map(str.isdigit, value)) and evidence(value) >= 0)
    return [match.span(1)] if is_id or evidence(value) >= PREFIXED_BITS else []


RULES = (
    Rule(
        "uuid",
        ID,
        rf"[\w+-]{{0,64}}?({_UUID})",
        scope="unusual-word",
        hides="page 00000000-0000-4000-a000-000000000000",
        keeps="on 2026-03-14",
    ),
    Rule(
        "grouped-key",
        TOKEN,
        r"(?=[A-Z0-9-]{0,40}(?:[A-Z]\d+[A-Z]|\d[A-Z]+\d))(?:[A-Z0-9]{2,3}-)?(?:[A-Z0-9]{4,6}+(?:-[A-Z0-9]{4,6}+){3,})(?![\w-])",
        scope="unusual-word",
        refine=lambda match, view: [match.span()] if evidence(match[0]) >= PREFIXED_BITS else [],
        hides="licence " + "-".join(["Q7ZX2"] * 4),
        keeps="ECDHE-ECDSA-AES128-SHA256",
    ),
    Rule(
        "random",
        TOKEN,
        rf"(?!(?:[a-z]{{1,15}}[_-])?{_UUID}(?![\w+-]))[\w+-]+",
        scope="unusual-word",
        refine=_random_word,
        hides="rejected " + "q7Zx" * 5,
        keeps="No bean named 'oauth2ClientV2FactoryBean'",
    ),
    Rule(
        "named-id",
        ID,
        r"id[\"']?(?: ?[:=] ?| )[\"']?([\w-]{7,64}+)(?![.:]\w)",
        ("id ",),
        scope="lower",
        refine=_named_id,
        hides="user_id=48213377",
        keeps="invalid 20260314",
    ),
    Rule(
        "slack-id",
        ID,
        r"\b[CDGTUW]0(?=\d*[A-Z])[A-Z0-9]{7,9}\b",
        tuple(f" {kind}0" for kind in "cdgtuw"),
        "text",
        hides="no channel C0123ABCDEF",
        keeps="status C0000005",
    ),
    Rule(
        "aws-account",
        ID,
        r"arn:aws[\w-]{0,10}:[\w-]{1,40}:[\w-]{0,30}:(\d{12})",
        (" arn ",),
        scope="lower",
        hides="arn:aws:iam::123456789012:role/app",
        keeps="arn:aws:s3:::bucket",
    ),
)
