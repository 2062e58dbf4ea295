"""Text to safe text, and arguments to their shape. Pure functions on the standard library.

>>> redact("login failed: password=sunshine for ada@example.com")
'login failed: password=<SECRET> for <EMAIL>'

docs/redaction.md describes the functions and the rules.
"""

from redaction.arguments import MAX_SECRETS, secret_values
from redaction.asking import asks_for_secret
from redaction.cut import head
from redaction.engine import Removal, explain, redact
from redaction.rule import Rule
from redaction.shape import args_shape
from redaction.user import user_rules

__all__ = [
    "MAX_SECRETS",
    "Removal",
    "Rule",
    "args_shape",
    "asks_for_secret",
    "explain",
    "head",
    "redact",
    "secret_values",
    "user_rules",
]
