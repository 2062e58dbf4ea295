"""The names of `addresses.py` and `http.py`, which the release had in one module."""

from forecalld.net.addresses import (
    HOSTED_MCP_URL,
    KEY_VARIABLE,
    MAX_KEY_LENGTH,
    URL_VARIABLE,
    checked_key,
    is_loopback,
    origin,
)
from forecalld.net.http import certificates, http_client, network_from_environment, proxy_for

__all__ = [
    "HOSTED_MCP_URL",
    "KEY_VARIABLE",
    "MAX_KEY_LENGTH",
    "URL_VARIABLE",
    "certificates",
    "checked_key",
    "http_client",
    "is_loopback",
    "network_from_environment",
    "origin",
    "proxy_for",
]
