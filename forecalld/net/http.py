"""Makes every HTTP client, so that all have one trust store, one proxy rule and one User-Agent.

Our own requests use httpx, and the MCP and Anthropic SDKs need httpx2. No client follows a
redirect, which would take a key along, and none sends loopback through a proxy.
"""

import os
import sys
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, TypeVar
from urllib.parse import urlsplit

from forecalld import __version__
from forecalld.config_schema import Network
from forecalld.errors import ForecallError
from forecalld.net.addresses import is_loopback

if TYPE_CHECKING:
    import ssl

    import httpx
    import httpx2

USER_AGENT = f"forecall/{__version__}"
Client = TypeVar("Client")


def http_client(url: str, network: Network, seconds: float) -> "httpx.Client":
    # httpx would load click, rich and pygments, 6 MB, for a command line that we never use.
    sys.modules.setdefault("httpx._main", None)  # type: ignore[arg-type]
    import httpx

    return _client(httpx.Client, httpx.InvalidURL, url, network, seconds)


def sdk_client(url: str, network: Network | None = None) -> "httpx2.Client":
    """It has no time limit, since the SDK sets one for each request."""
    import httpx2

    return _client(httpx2.Client, httpx2.InvalidURL, url, network, None)


def async_sdk_client(url: str, network: Network | None = None) -> "httpx2.AsyncClient":
    """It has no time limit, since the caller has a deadline for the whole exchange."""
    import httpx2

    return _client(httpx2.AsyncClient, httpx2.InvalidURL, url, network, None)


def _client(
    make: Callable[..., Client],
    invalid_url: type[Exception],
    url: str,
    network: Network | None,
    seconds: float | None,
) -> Client:
    options = connection_options(url, network)
    try:
        return make(headers={"User-Agent": USER_AGENT}, timeout=seconds, **options)
    except (ValueError, invalid_url):
        raise _unusable_proxy() from None


def connection_options(url: str, network: Network | None = None) -> dict[str, Any]:
    """Without `network`, the settings are this shell's."""
    network = network or network_from_environment()
    trusted, proxy = certificates(url, network), proxy_for(url, network)
    if proxy and not proxy.lower().startswith(("http://", "https://")):
        raise _unusable_proxy()
    return {"trust_env": False, "proxy": proxy, "verify": trusted}


def _unusable_proxy() -> ForecallError:
    return ForecallError(
        "the proxy cannot be used; only http and https proxies work",
        "correct HTTPS_PROXY, and `network.proxy` in config.toml",
    )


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
    parts = urlsplit(url)
    host, port = parts.hostname or "", parts.port or (443 if parts.scheme == "https" else 80)
    exempt = (_is_exempt(host, port, entry) for entry in network.no_proxy.split(","))
    if not network.proxy or is_loopback(host) or any(exempt):
        return None
    return network.proxy if "://" in network.proxy else f"http://{network.proxy}"


def _is_exempt(host: str, port: int, entry: str) -> bool:
    """An entry of NO_PROXY is `*`, or a host with its subdomains and an optional port."""
    entry = entry.strip().lower()
    name = entry.removesuffix(f":{port}").lstrip("*.").strip("[]")
    return entry == "*" or (bool(name) and (host == name or host.endswith(f".{name}")))


def certificates(url: str, network: Network) -> "ssl.SSLContext":
    import ssl

    if urlsplit(url).scheme == "http":
        # It trusts nobody, and spares loading the certificates that plain http never uses.
        return ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    has_own = network.ca_file or network.ca_folder
    context = _own_certificates(network) if has_own else _usual_certificates()
    # Python 3.13 began to refuse CAs that `openssl req -x509` makes, and that curl accepts.
    context.verify_flags &= ~ssl.VERIFY_X509_STRICT
    return context


def _own_certificates(network: Network) -> "ssl.SSLContext":
    import ssl

    try:
        return ssl.create_default_context(
            cafile=network.ca_file or None, capath=network.ca_folder or None
        )
    except OSError:
        raise ForecallError(
            f"cannot load the CA certificates in {network.ca_file or network.ca_folder}",
            "correct SSL_CERT_FILE, and `network.ca_file` in config.toml",
        ) from None


def _usual_certificates() -> "ssl.SSLContext":
    """The system's CAs, which include a company's own, and certifi's, for a system with none."""
    import certifi
    import httpx2

    context = httpx2.create_ssl_context(trust_env=False)
    context.load_verify_locations(certifi.where())
    return context
