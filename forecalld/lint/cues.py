"""The phrases that earn points. Every function here takes lower-cased text."""

import re

from forecalld.lint.verbs import VERBS


def _whole(*cues: str) -> re.Pattern[str]:
    return re.compile(rf"\b(?:{'|'.join(cues)})\b")


_FIRST_WORD = re.compile(r"\s*+(\w+)")
# By how each begins, since `in` rules a text out far faster than a pattern does.
_USAGE_PHRASES = {
    "use ": _whole(r"use (?:this|it)?\s*+(?:when|if|for|to)"),
    "only ": _whole("only (?:use|when|if)"),
    "before ": _whole("before (?:calling|using)"),
    "require": _whole("requires?"),
}
_USAGE_WORDS = _whole(
    "after|always|avoid|do not|don't|instead|must|never|not for|prefer|should|when"
)
_CONTRAST = _whole("do not use|don't use|instead of|not for|prefer|rather than")
# Atomic, so that each line is read once however often it says "use".
_USE_INSTEAD = re.compile(r"^(?>.*?\buse ).* instead\b", re.MULTILINE)
_RETURN = _whole("gives? back|output|response|result|returns?|yields?")
_CONSTRAINT = _whole(
    r"(?:auth|cost|idempoten|paginat|permission|quota|timeout|rate.?limit|side.?effect)\w*",
    r"requires? (?:an? )?(?:api key|login|token)\w*",
    "cannot be undone|credits?|deprecated|destructive|expensive|irreversible|limit",
    "max|maximum|min|minimum|slow|read.?only",
)
_DESTRUCTIVE = _whole("delete|destroy|drop|overwrite|purge|remove|reset|wipe")
_DEPRECATED = _whole("deprecated")
_EXAMPLE = re.compile(
    r"""\b(?:e\.g\.|example|like\b|such as\b)|`[^`]+`|"[^"]{2,60}"|'[^']{2,60}'"""
)
_SOURCE = re.compile(
    r"\b(?:from\s+(?:(?:an?|the|your)\s+)?"
    r"(?:(?:content|current|earlier|last|latest|page|previous|prior)\s+)*"
    r"(?:call|list|listing|lookup|output|query|response|results?|search|snapshot)\b"
    r"|(?:comes?|obtained|received|retrieved|returned|taken)\s+(?:by|from|in|via|with)\b"
    r"""|(?:call|run|see|through|use|via)\s+['"`]?[a-z][a-z0-9]*[_-][.-]*\w"""
    r"""|from\s+['"`][a-z][\w.-]+['"`])""",
    re.ASCII,
)


def starts_with_verb(text: str) -> bool:
    first = _FIRST_WORD.match(text)
    return bool(first and first[1] in VERBS)


def count_usage_cues(text: str) -> int:
    phrases = sum(1 for start, cue in _USAGE_PHRASES.items() if start in text and cue.search(text))
    return phrases + len(set(_USAGE_WORDS.findall(text)))


def has_contrast(text: str) -> bool:
    return bool(_CONTRAST.search(text) or (" instead" in text and _USE_INSTEAD.search(text)))


tells_return = _RETURN.search
tells_constraint = _CONSTRAINT.search
sounds_destructive = _DESTRUCTIVE.search
says_deprecated = _DEPRECATED.search
has_example = _EXAMPLE.search
tells_source = _SOURCE.search
