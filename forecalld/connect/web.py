"""This shell's proxy and CA settings, for the httpx2 clients that the two SDKs use."""

from typing import Any

from forecalld.config_schema import Network
from forecalld.errors import ForecallError
from forecalld.net import remote


def connection_options(url: str, network: Network | None = None) -> dict[str, Any]:
    """Loopback never uses a proxy."""
    network = network or remote.network_from_environment()
    proxy = remote.proxy_for(url, network)
    if proxy and not proxy.startswith(("http://", "https://")):
        raise ForecallError("only http and https proxies can be used", "correct HTTPS_PROXY")
    return {"trust_env": False, "proxy": proxy, "verify": remote.certificates(url, network)}
