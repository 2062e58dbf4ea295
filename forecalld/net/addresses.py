"""Which addresses and keys of a remote service are fit to use."""

import ipaddress
from urllib.parse import urlsplit

from forecalld.errors import ForecallError

HOSTED_MCP_URL = "https://mcp.forecall.dev/mcp"
KEY_VARIABLE = "FORECALL_API_KEY"
URL_VARIABLE = "FORECALL_MCP_URL"
MAX_KEY_LENGTH = 4096
_DEFAULT_PORTS = {"http": 80, "https": 443}


def is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost" or host.endswith(".localhost")


def origin(url: str) -> str:
    """`scheme://host[:port]` of an address that a key may be sent to; any other is refused."""
    hint = "give an https address, or an http one on this machine"
    try:
        parts = urlsplit(url)
        host, port = parts.hostname or "", parts.port
    except ValueError:
        raise ForecallError("the URL is malformed", hint) from None
    if parts.scheme not in _DEFAULT_PORTS or not host or " " in url or not url.isprintable():
        raise ForecallError("the URL is not an http(s) address", hint)
    if "@" in parts.netloc:
        raise ForecallError("the URL holds a user name or password", "give the key separately")
    if parts.scheme == "http" and not is_loopback(host):
        raise ForecallError(f"http would carry the key to {host} unencrypted", hint)
    name = f"[{host}]" if ":" in host else host
    suffix = "" if port in (None, _DEFAULT_PORTS[parts.scheme]) else f":{port}"
    return f"{parts.scheme}://{name}{suffix}"


def checked_key(key: str) -> str:
    """The key, trimmed. httpx would quote a key that no header can hold in its error."""
    key = key.strip()
    if not 0 < len(key) <= MAX_KEY_LENGTH or not all("!" <= letter <= "~" for letter in key):
        raise ForecallError(
            "the key is empty, or has spaces or characters that no key has", "copy it again"
        )
    return key
