"""Applies the rules."""

import re
from collections.abc import Iterable, Sequence

Rule = re.Pattern[str]
_NAME = r"(?:password|passwd|secret|token|api[_-]?key|authorization)"
_RULES = (
    (rf"(?i)({_NAME}[\"']?\s?[:=]\s?[\"']?(?:bearer )?)[^\s\"'<]{{6,}}", r"\1<SECRET>"),
    (r"(://[^\s:/@]*:)[^\s@]+(?=@)", r"\1<SECRET>"),
    (r"(?<![\w.+-])[\w.+-]+@[\w-]+\.[a-z.]+", "<EMAIL>"),
    (r"(?<![\w-])(?=[\w-]*\d)[\w-]{24,}", "<TOKEN>"),
    (r"(?<![\w.])\d+\.\d+\.\d+\.\d+", "<IP>"),
    (r"/(?:home|Users|tmp)/[^\s'\"]+", "<PATH>"),
)


def redact(text: str, *, secrets: Iterable[str] = (), rules: Sequence[Rule] = ()) -> str:
    for secret in secrets:
        text = text.replace(secret, "<SECRET>")
    for rule in rules:
        text = rule.sub("<SECRET>", text)
    for pattern, replacement in _RULES:
        text = re.sub(pattern, replacement, text)
    return text


def secret_values(arguments: object) -> list[str]:
    items = arguments.items() if isinstance(arguments, dict) else ()
    return [v for k, v in items if v and isinstance(v, str) and re.search(_NAME, k.lower())]


def user_rules(words: Iterable[str], patterns: Iterable[str]) -> tuple[Rule, ...]:
    try:
        return (*(re.compile(re.escape(w), re.I) for w in words), *map(re.compile, patterns))
    except re.error as error:
        raise ValueError(error.msg) from None
