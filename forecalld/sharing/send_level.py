"""A server's own hold on its ceiling, for members that do not know of it or do not obey it."""

from forecalld.config_schema import SendLevel
from forecalld.failure import suspect
from forecalld.privacy.excerpt import sendable_text


def allowed_text(ceiling: SendLevel, text: str, is_suspected: bool) -> str:
    """What a member at that send level would have sent of a failure's text."""
    if not is_suspected or ceiling != "failures":
        return sendable_text(ceiling, "failed", text, "")
    # A member that obeys has cut it to one line, which by itself may not read as an error.
    return suspect.error_line(text) or text.partition("\n")[0]
