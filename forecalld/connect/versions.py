"""Chooses the protocol version to offer next, when a server refuses one and does not negotiate."""

import json
import re

from mcp.types import ErrorData
from mcp.types.version import HANDSHAKE_PROTOCOL_VERSIONS, LATEST_MODERN_VERSION

from forecalld.errors import ForecallError
from forecalld.json_values import table

MOST_LISTED = 10
_VERSION = re.compile(r"\b20\d\d-\d\d-\d\d\b")


def listed_in(error: ErrorData) -> list[str]:
    """The versions that the server says it speaks, newest first."""
    data = table(error.data)
    said = data.get("supported") or data.get("supportedVersions")
    text = json.dumps(said) if said else _after_supported(error.message)
    return sorted(set(_VERSION.findall(text)), reverse=True)[:MOST_LISTED]


def _after_supported(message: str) -> str:
    return " ".join(re.split(r"(?i)\b(?:support(?:s|ed)?|expected)\b", message)[1:])


def next_offer(refused: str, error: ErrorData, status: int) -> str | None:
    """An older version, or None if the refusal is not about the version or none is left."""
    # The SDK drops a body that is not JSON-RPC, so a bare 400 may be about the version too.
    is_about_version = status == 400 or "version" in error.message.lower()
    listed = [version for version in listed_in(error) if version != refused]
    choices = listed or (HANDSHAKE_PROTOCOL_VERSIONS if is_about_version else ())
    return max((version for version in choices if version < refused), default=None)


def none_in_common(listed: list[str], said: str) -> ForecallError:
    versions = ", ".join(listed)
    if all(version > LATEST_MODERN_VERSION for version in listed):
        return ForecallError(f"the server speaks only MCP {versions}", "upgrade Forecall")
    return ForecallError(
        f"the server lists MCP {versions}, but refused the handshake: {said}",
        "correct the server, or update its MCP SDK",
    )
