"""The user's own words and patterns, as rules."""

import re
import warnings
from collections.abc import Iterable

from redaction.cues import LEXICON
from redaction.rule import SECRET, Rule
from redaction.view import View

MAX_PATTERN_CHARS = 1000


def user_rules(words: Iterable[str], patterns: Iterable[str]) -> tuple[Rule, ...]:
    """Words are removed in any case, also from inside other words; patterns as they match.

    Raises ValueError for a pattern that is malformed, matches nothing at all, or could take far
    more than linear time. The message gives its number and never its text, which may be secret.
    """
    rules = [_pattern_rule(number, pattern) for number, pattern in enumerate(patterns, 1)]
    lowered = {View(word.strip(), LEXICON).lower for word in words} - {""}
    if lowered:
        longest_first = sorted(lowered, key=lambda word: (-len(word), word))
        spelled = (r"\s+".join(map(re.escape, word.split())) for word in longest_first)
        rules.insert(0, Rule("user-word", SECRET, "|".join(spelled), scope="lower"))
    return tuple(rules)


def _pattern_rule(number: int, pattern: str) -> Rule:
    from redaction.backtracking import guarded

    try:
        if len(pattern) > MAX_PATTERN_CHARS:
            raise ValueError(f"is longer than {MAX_PATTERN_CHARS:,} characters")
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            re.compile(pattern, re.ASCII)
            pattern = guarded(pattern)
    except re.error as error:
        problem = error.msg.partition(" '")[0]
        raise ValueError(f"number {number} is not a regular expression ({problem})") from None
    except (RecursionError, OverflowError):
        raise ValueError(f"number {number} is too deeply nested or repeats too often") from None
    except ValueError as error:
        raise ValueError(f"number {number} {error}") from None
    whole = lambda match, view: [match.span()]  # noqa: E731
    return Rule(f"user-pattern-{number}", SECRET, pattern, (), "text-and-raw", whole)
