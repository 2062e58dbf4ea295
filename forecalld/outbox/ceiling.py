"""The most that a team's server takes of a call's text, as it last told this machine."""

from forecalld.config_schema import SEND_LEVELS
from forecalld.storage import counters
from forecalld.storage.database import Sql

_NOTE = "send_ceiling"


def read(db: Sql) -> str:
    """`failures` or `shapes`, or "" where the server sets no ceiling."""
    return counters.read_note(db, _NOTE) or ""


def write(db: Sql, level: str) -> None:
    level = level if level in SEND_LEVELS[1:] else ""
    if level != read(db):
        counters.write_note(db, _NOTE, level)
