"""Text to safe text, and arguments to their shape."""

from redaction.cut import head
from redaction.engine import Rule, redact, secret_values, user_rules
from redaction.shape import args_shape

__all__ = ["Rule", "args_shape", "head", "redact", "secret_values", "user_rules"]
