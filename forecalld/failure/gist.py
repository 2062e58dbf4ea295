"""The gist of an error: its innermost message, short enough to quote and steady enough to group by.

The text is already redacted. It is still someone else's, so orders in it are left out.
"""

import re
from functools import lru_cache
from typing import NamedTuple

from forecalld.failure import messages
from forecalld.failure.echoed import COMMON, MASK, mask_echoes, mask_unspaced_echoes
from forecalld.failure.fingerprint import culprit, fingerprint, template
from forecalld.failure.safeguards import gives_orders, reads_as_sentence
from forecalld.failure.unspaced import UNSPACED, is_unspaced_phrase
from redaction.names import wordset
from redaction.view import PLACEHOLDER

MAX_GIST_CHARS = 130
OMITTED = "…"
# An echo of more than this is prose, and is never kept.
MAX_ECHO_CHARS = 40
MAX_OWN_KEYS = 200
TELLING_WORDS = 12
# Arguments whose members are named by the user, as the columns of a table are.
_HOLDS_OWN_KEYS = wordset(
    "attributes cells columns env fields headers labels metadata properties record records row "
    "rows values variables"
)
# Only ASCII continues an address or an id, since Japanese and Chinese put no space around one.
_URL = re.compile(
    r"(?<![A-Za-z0-9_+.-])[a-z][a-z0-9+.-]{1,20}://"
    r"[^\s\"'<>)。、，」）]*[^\s\"'<>)。、，」）.,:]"
)
_ID = re.compile(
    r"(?<![\w-])(?:[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}|\d{7,}"
    r"|(?=[\w-]{0,80}\d[\w-]{0,80}\d[\w-]{0,80}\d)(?=[\w-]{0,80}[A-Za-z])[\w-]{16,200})(?![\w-])",
    re.ASCII,
)
_INDEX = re.compile(r"(?<=[\w\]])(?:\[\d{1,6}\]|(?<=[A-Za-z_\]])\.\d{1,6}(?!\w))")
_ASIDE = re.compile(
    r" ?\((?:[\d,.]{1,20} (?:characters|tokens|bytes|lines)[^()]{0,60}|\0)\)| \[\]$"
    r"|[.,;]? ?\(?\b(?:did you mean|perhaps you meant|for (?:further|more) (?:info|details)"
    r"|output has been saved|request[ _]?id\b|trace[ _]?id\b|see \0).*",
    re.IGNORECASE,
)
_SENTENCE_END = re.compile(
    r"(?<=[.!?])(?<!\be\.g\.)(?<!\bi\.e\.)(?<!\.\.\.) +|(?<=[。！？])(?![」』）])"
)
# A Japanese order ends with its verb, so only a comma after a statement ends a harmless clause.
_CLAUSE_END = re.compile(r"[;,:] | [-—–] |[；，：]|(?:ため|ので|ません|です|ます|が)、")
# A hyphen that touches its word belongs to it, as in "must start with ORD-".
_LOOSE_END = re.compile(r"(?<![;,:—– ；，：、])(?:[;,:—– ；，：、]| -+)+$")
_NAME = re.compile(rf"[^\W{UNSPACED}]{{12,}}")
_AT = " (at "
_MASKS = re.compile(r"\0(?:[^\w\0]{0,4}\0)+")
_LIST = re.compile(r"(?<=[:\[(]) ?[^,:]{1,60}(?:, [^,:]{1,60}){1,200}$")
_AFTER_OFFER = re.compile(r"(?i)\W*\b(?:available|existing|known|valid|similar)(?: \w+){0,3}:.*")
LONG_QUOTATION = re.compile(r"""(?<!\w)(["'`])(?:[^\s"'`]+ ){3}[^"'`]*(?:\1|$)""")
_ANY_QUOTATION = re.compile(r"""「[^「」]*」?|『[^『』]*』?|“[^“”]*”?|"[^"]*"?|'[^']*'|`[^`]*`""")
_QUOTED = re.compile(r"""(?<!\w)(["'])[^"']{1,80}\1""")
# In these, the quoted names and the lists are what tells one cause from another.
_NAMES_THE_CAUSE = re.compile(
    r"(?i)requir|missing|expected|one of|must|should|argument|parameter|reading|attribute|keyerror"
)


class Gist(NamedTuple):
    # With the call's own values left out, so that it is the same for every call.
    general: str
    # With any short values that the error repeats.
    wording: str


def gist_of(text: str, arguments: object) -> Gist:
    """Empty where the error holds nothing that may be quoted."""
    message = messages.innermost(text, lambda line: _is_echo(line, arguments))
    message = _INDEX.sub("[]", _URL.sub(MASK, PLACEHOLDER.sub(MASK, message)))
    message = _without_orders(_ASIDE.sub("", _ID.sub(MASK, message)))
    general = mask_unspaced_echoes(mask_echoes(message, arguments), arguments)
    general = _without_own_keys(general, arguments)
    blamed = culprit(text, arguments)
    suffix = f"{_AT}{blamed})" if blamed and not reads_as_sentence(blamed) else ""
    gist = _finished(general, suffix)
    has_own_wording = message != general and _has_only_short_echoes(message, general)
    return Gist(gist, _finished(message, suffix) if has_own_wording else gist)


def has_lost_ending(gist: str) -> bool:
    """Whether its message was cut or masked at the end, before any argument that it blames."""
    return gist.partition(_AT)[0].endswith(OMITTED)


@lru_cache(maxsize=512)
def gist_of_text(text: str) -> str:
    """For a failure whose call is not known, such as one that an older version stored."""
    first_line = messages.innermost(text, lambda _: True)
    # Without the arguments, a long quotation cannot be told from an echo of someone's prose.
    unquoted = _ANY_QUOTATION.sub(_masked_if_phrase, LONG_QUOTATION.sub(MASK, first_line))
    return gist_of(unquoted, {}).general


def _masked_if_phrase(quotation: re.Match[str]) -> str:
    return MASK if is_unspaced_phrase(quotation[0]) else quotation[0]


@lru_cache(maxsize=512)
def gist_print(gist: str) -> str:
    """Alike for gists that differ only in numbers, later sentences or a list of the user's."""
    if not gist:
        return ""
    first, *_ = _SENTENCE_END.split(gist)
    cause = _AFTER_OFFER.sub("", first if len(first.split()) > 3 else gist) or gist
    if not _NAMES_THE_CAUSE.search(cause):
        cause = _QUOTED.sub(MASK, _LIST.sub(MASK, cause))
    words = re.findall(r"[^\W_]+", template(cause.replace(OMITTED, MASK), {}).casefold())
    # Where a long gist was cut depends on the length of the values in it.
    kept = words[:TELLING_WORDS] if len(gist) > MAX_GIST_CHARS - 30 else words
    return fingerprint(" ".join(kept) or gist)


def _without_own_keys(message: str, arguments: object) -> str:
    own_keys = _own_keys(arguments)
    for key in own_keys:
        # A column called `is` must not take that word out of the message.
        if len(key) > 1 and key in message and key not in COMMON:
            message = re.sub(rf"(?<!\w){re.escape(key)}(?!\w)", MASK, message)
    return mask_echoes(message, own_keys) if own_keys else message


def _own_keys(arguments: object) -> list[str]:
    keys: list[str] = []
    pending: list[tuple[bool, object]] = [(False, arguments)]
    for is_own, value in pending:
        if len(pending) > MAX_OWN_KEYS:
            break
        if isinstance(value, list):
            pending += [(is_own, item) for item in value[:5]]
        elif isinstance(value, dict):
            members = list(value.items())[:MAX_OWN_KEYS]
            keys += [key for key, _ in members if is_own or " " in key or is_unspaced_phrase(key)]
            pending += [(key.lower() in _HOLDS_OWN_KEYS, member) for key, member in members]
    return keys


def _is_echo(line: str, arguments: object) -> bool:
    return not re.search(r"\w\w", mask_echoes(line, arguments))


def _without_orders(message: str) -> str:
    kept = []
    for sentence in _SENTENCE_END.split(message):
        # "No workspace: call open first" keeps its first half.
        starts = [0, *(found.end() for found in _CLAUSE_END.finditer(sentence))]
        clauses = [sentence[a:b] for a, b in zip(starts, [*starts[1:], None], strict=True)]
        harmless = []
        for clause in clauses:
            if gives_orders(clause):
                break
            harmless.append(clause)
        kept.append(_LOOSE_END.sub("", "".join(harmless)))
    text = " ".join(filter(None, kept))
    return _NAME.sub(lambda name: MASK if _hides_a_sentence(name[0]) else name[0], text)


def _hides_a_sentence(name: str) -> bool:
    """As `ignore_the_user` does. A long word in any alphabet does not."""
    is_one_word = name.isalpha() and name[1:] == name[1:].lower()
    return not is_one_word and reads_as_sentence(name)


def _has_only_short_echoes(message: str, general: str) -> bool:
    """Walks the parts that both have in common, and measures what lies between them."""
    position = 0
    for part in _MASKS.sub(MASK, general).split(MASK):
        found = message.find(part, position) if part else position
        if found < 0 or not _is_short(message[position:found]):
            return False
        position = found + len(part)
    return _is_short(message[position:])


def _is_short(echo: str) -> bool:
    return len(echo) <= MAX_ECHO_CHARS and len(echo.split()) <= 1 and not is_unspaced_phrase(echo)


def _finished(message: str, suffix: str) -> str:
    first, *rest = _SENTENCE_END.split(" ".join(_MASKS.sub(MASK, message).split()))
    for sentence in rest:
        if len(first) + len(sentence) >= MAX_GIST_CHARS:
            break
        first = f"{first} {sentence}"
    if len(first) > MAX_GIST_CHARS:
        cut = first[:MAX_GIST_CHARS]
        first = (cut.rpartition(" ")[0] if " " in cut[-30:] else cut) + MASK
    if not re.search(r"\w\w", first):
        return ""
    return first.strip().replace(MASK, OMITTED) + suffix
