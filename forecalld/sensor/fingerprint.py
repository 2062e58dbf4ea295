"""Reduces a failure to its cause, so that repeats of one fault form one group."""

import re
from hashlib import blake2b


def template(redacted_text: str, arguments: object) -> str:
    """The cause, with whatever varies masked, and no argument's value."""
    text = redacted_text
    for value in arguments.values() if isinstance(arguments, dict) else ():
        if isinstance(value, str) and len(value) > 2:
            text = text.replace(value, "<*>")
    return " ".join(re.sub(r"<[A-Z]+>|\b(?![45]\d\d\b)\d+", "<*>", text).split())


def fingerprint(template: str) -> str:
    return blake2b(template.encode(errors="replace"), digest_size=8).hexdigest()
