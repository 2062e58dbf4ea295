"""How long a server has asked us to wait."""

from datetime import UTC

MAX_RETRY_AFTER_SECONDS = 3600.0


def retry_after(header: str, now: float) -> float:
    """As `asked_seconds`, but at most an hour, and 0 for nonsense."""
    return min(asked_seconds(header, now) or 0.0, MAX_RETRY_AFTER_SECONDS)


def asked_seconds(header: str, now: float) -> float | None:
    """The seconds that a Retry-After header asks for, as a number or a date; None for nonsense."""
    from email.utils import parsedate_to_datetime

    try:
        seconds = float(header)
    except ValueError:
        try:
            date = parsedate_to_datetime(header)
            return max(0.0, date.replace(tzinfo=date.tzinfo or UTC).timestamp() - now)
        except (ValueError, OverflowError):
            return None
    # NaN fails the comparison too.
    return seconds if seconds >= 0 else None
