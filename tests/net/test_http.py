"""Every client trusts the same CAs and gives the same name, shown by handshakes on loopback."""

import asyncio
import ssl
import subprocess
import sys
import threading
from contextlib import closing
from http.server import BaseHTTPRequestHandler, HTTPServer

import httpx
import httpx2
import pytest

from forecalld import __version__
from forecalld.config_schema import Network
from forecalld.net import http
from forecalld.net.fetch import Unreachable
from forecalld.net.link import Link


class EchoesUserAgent(BaseHTTPRequestHandler):
    def do_GET(self):
        self.send_response(200)
        self.end_headers()
        self.wfile.write(self.headers["User-Agent"].encode())


@pytest.fixture(scope="module")
def company(tmp_path_factory):
    """A server's address, and its certificate, which no public CA has signed."""
    folder = tmp_path_factory.mktemp("tls")
    command = (
        "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 2 -subj /CN=kb "
        "-addext subjectAltName=IP:127.0.0.1 -keyout key.pem -out ca.pem"
    )
    subprocess.run(command.split(), cwd=folder, check=True, capture_output=True)
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(folder / "ca.pem", folder / "key.pem")
    with HTTPServer(("127.0.0.1", 0), EchoesUserAgent) as server:
        server.socket = context.wrap_socket(server.socket, server_side=True)
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield f"https://127.0.0.1:{server.server_port}", str(folder / "ca.pem")
        server.shutdown()


def as_delivery(url, network):
    with closing(Link(url, "key", network)) as link:
        return link.request("GET", "/").body.decode()


def as_the_relay(url, network):
    with http.http_client(url, network, 10) as client:
        return client.get(url).text


def as_the_model(url, network):
    with http.sdk_client(url, network) as client:
        return client.get(url).text


def as_the_mcp_sdk(url, network):
    async def get():
        async with http.async_sdk_client(url, network) as client:
            return (await client.get(url)).text

    return asyncio.run(get())


every_client = pytest.mark.parametrize(
    "get", [as_delivery, as_the_relay, as_the_model, as_the_mcp_sdk]
)


@every_client
@pytest.mark.skipif(sys.platform != "linux", reason="elsewhere the system's store is not a file")
def test_a_ca_that_is_only_in_the_systems_store_is_trusted(get, company, monkeypatch):
    url, certificate = company
    system = ssl.get_default_verify_paths()._replace(openssl_cafile=certificate)
    monkeypatch.setattr(ssl, "get_default_verify_paths", lambda: system)
    assert get(url, Network()) == f"forecall/{__version__}"


@every_client
def test_a_ca_in_the_settings_is_trusted_and_an_unknown_one_is_not(get, company):
    url, certificate = company
    assert get(url, Network(ca_file=certificate)) == f"forecall/{__version__}"
    with pytest.raises(
        (Unreachable, httpx.ConnectError, httpx2.ConnectError), match=r"(?i)certificate"
    ):
        get(url, Network())


def test_delivery_refuses_a_trusted_certificate_of_another_host(company):
    url, certificate = company
    with pytest.raises(Unreachable, match="mismatch"):
        as_delivery(url.replace("127.0.0.1", "localhost"), Network(ca_file=certificate))


def test_a_ca_without_the_extensions_of_the_newest_standard_is_accepted(company):
    url, ca_file = company
    assert (
        not http.certificates(url, Network(ca_file=ca_file)).verify_flags & ssl.VERIFY_X509_STRICT
    )
