"""Names for servers whose own alias is unknown, or would not survive redaction."""

import re

from forecalld.failure.cause import digest

UNKNOWN_SERVER = "unknown"
# Clients rewrite the hyphens.
_UUID = re.compile(r"[0-9a-f]{8}(?:[-_][0-9a-f]{4}){3}[-_][0-9a-f]{12}", re.IGNORECASE)


def with_short_ids(alias: str) -> str:
    """Redaction would make all UUIDs one. A short form keeps them apart, alike on each machine."""
    return _UUID.sub(_short_id, alias)


def _short_id(found: re.Match[str]) -> str:
    uuid = found[0].lower().replace("_", "-")
    return f"{uuid[:8]}~{digest(uuid)[:4]}"
