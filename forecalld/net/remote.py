"""Reaching a remote service: which addresses and keys are fit to use, and the HTTP client."""

import ipaddress
import os
import sys
from typing import TYPE_CHECKING
from urllib.parse import urlsplit

from forecalld.config_schema import Network
from forecalld.errors import ForecallError

if TYPE_CHECKING:
    import ssl

    import httpx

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


def network_from_environment() -> Network:
    """The proxy and CA settings of this shell, which the daemon does not inherit."""

    def first(*names: str) -> str:
        values = (os.environ.get(spelling) for name in names for spelling in (name.lower(), name))
        return next(filter(None, values), "")

    return Network(
        proxy=first("HTTPS_PROXY", "ALL_PROXY"),
        no_proxy=first("NO_PROXY"),
        ca_file=first("SSL_CERT_FILE", "REQUESTS_CA_BUNDLE"),
        ca_folder=first("SSL_CERT_DIR"),
    )


def proxy_for(url: str, network: Network) -> str | None:
    host = urlsplit(url).hostname or ""
    exempt = [name.strip().lstrip("*.").lower() for name in network.no_proxy.split(",") if name]
    direct = any(not name or host == name or host.endswith(f".{name}") for name in exempt)
    if not network.proxy or is_loopback(host) or direct:
        return None
    return network.proxy if "://" in network.proxy else f"http://{network.proxy}"


def http_client(url: str, network: Network, seconds: float) -> "httpx.Client":
    """A client for that address, which follows no redirect and never proxies loopback."""
    # httpx would load click, rich and pygments, 6 MB, for a command line that we never use.
    sys.modules.setdefault("httpx._main", None)  # type: ignore[arg-type]
    import httpx

    verify = certificates(url, network)
    try:
        return httpx.Client(
            proxy=proxy_for(url, network), verify=verify, trust_env=False, timeout=seconds
        )
    except (ImportError, ValueError, httpx.InvalidURL):
        raise ForecallError(
            "the proxy cannot be used; only http and https proxies work",
            "correct HTTPS_PROXY, and `network.proxy` in config.toml",
        ) from None


def certificates(url: str, network: Network) -> "ssl.SSLContext | bool":
    import ssl

    if urlsplit(url).scheme == "http":
        # It trusts nobody, and spares loading the certificates that plain http never uses.
        return ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    if not network.ca_file and not network.ca_folder:
        return True
    try:
        return ssl.create_default_context(
            cafile=network.ca_file or None, capath=network.ca_folder or None
        )
    except OSError:
        raise ForecallError(
            f"cannot load the CA certificates in {network.ca_file or network.ca_folder}",
            "correct SSL_CERT_FILE, and `network.ca_file` in config.toml",
        ) from None
