"""The part of someone's text that may be kept, and the part of that which may leave."""

from collections.abc import Iterable
from functools import lru_cache

import redaction
from forecalld.config_schema import Redact, SendLevel
from forecalld.text import cut_utf16, storable
from redaction.engine import redact_secrets
from redaction.opening import redact_opening

READ_CHARACTERS = 20_000
KEPT_UTF16_UNITS = 2_000
Rules = tuple[redaction.Rule, ...]


def opening(raw: str) -> str:
    """As much as is read, without a token split by that cut."""
    return redaction.head(raw, READ_CHARACTERS)


def safe_text(raw: str, rules: Rules = (), secrets: Iterable[str] = ()) -> str:
    """Redacted, and only then cut: a cut could leave a secret too short to be recognised."""
    redacted = redact_opening(opening(raw), KEPT_UTF16_UNITS, secrets=secrets, rules=rules)
    return cut_utf16(storable(redacted), KEPT_UTF16_UNITS)


def without_secrets(written: str, rules: Rules = ()) -> str:
    """For what a person wrote to be read on this machine. Its paths and addresses stay."""
    return storable(redact_secrets(written, rules=rules))


@lru_cache(maxsize=4096)
def safe_name(name: str, rules: Rules) -> str:
    return storable(redaction.redact(name, rules=rules))


@lru_cache(maxsize=1)
def own_rules(wishes: Redact) -> Rules:
    return redaction.user_rules(wishes.words, wishes.patterns)


def sendable_text(level: SendLevel, outcome: str, text: str, error_line: str) -> str:
    if level == "results":
        return text
    if level == "failures":
        return {"failed": text, "suspected": error_line}.get(outcome, "")
    return ""
