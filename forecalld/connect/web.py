"""This shell's proxy and CA settings, for the httpx2 clients that the two SDKs use."""

import ssl
from typing import Any
from urllib.parse import urlsplit

from forecalld import remote
from forecalld.errors import ForecallError


def connection_options(url: str) -> dict[str, Any]:
    """Loopback never uses a proxy."""
    network = remote.network_from_environment()
    options: dict[str, Any] = {"trust_env": False, "proxy": remote.proxy_for(url, network)}
    if options["proxy"] and not options["proxy"].startswith(("http://", "https://")):
        raise ForecallError("only http and https proxies can be used", "correct HTTPS_PROXY")
    if urlsplit(url).scheme == "http":
        return options | {"verify": ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)}
    if network.ca_file or network.ca_folder:
        try:
            options["verify"] = ssl.create_default_context(
                cafile=network.ca_file or None, capath=network.ca_folder or None
            )
        except OSError:
            where = network.ca_file or network.ca_folder
            raise ForecallError(
                f"cannot load the CA certificates in {where}", "correct SSL_CERT_FILE"
            ) from None
    return options
