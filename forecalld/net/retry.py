"""How long a server has asked us to wait."""

from datetime import UTC

MAX_RETRY_AFTER_SECONDS = 3600.0


def retry_after(header: str, now: float) -> float:
    """The seconds that a Retry-After header asks for, as a number or a date; 0 for nonsense."""
    from email.utils import parsedate_to_datetime

    try:
        seconds = float(header)
    except ValueError:
        try:
            date = parsedate_to_datetime(header)
            seconds = date.replace(tzinfo=date.tzinfo or UTC).timestamp() - now
        except (ValueError, OverflowError):
            return 0.0
    return min(seconds, MAX_RETRY_AFTER_SECONDS) if seconds > 0 else 0.0
