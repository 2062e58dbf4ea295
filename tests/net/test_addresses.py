import pytest

from forecalld.config_schema import Network
from forecalld.errors import ForecallError
from forecalld.net import addresses, http


@pytest.mark.parametrize(
    ("url", "origin"),
    [
        ("https://KB.example:443/mcp?x=1", "https://kb.example"),
        ("http://[::1]:81/mcp", "http://[::1]:81"),
        ("http://kb.localhost/mcp", "http://kb.localhost"),
    ],
)
def test_origin(url, origin):
    assert addresses.origin(url) == origin


@pytest.mark.parametrize(
    "url",
    [
        "http://kb.example/mcp",
        "http://localhost.example/",
        "https://a:b@kb.example/",
        "ftp://kb.example",
        "https://kb.example:port",
        "https://kb.example/\n",
        "kb.example",
    ],
)
def test_address_that_would_expose_the_key_is_refused(url):
    with pytest.raises(ForecallError):
        addresses.origin(url)


def test_key_is_trimmed_and_never_quoted_in_its_refusal():
    assert addresses.checked_key(" abc\n") == "abc"
    with pytest.raises(ForecallError) as refusal:
        addresses.checked_key("abc\ndef")
    assert "abc" not in str(refusal.value)


def test_proxy_is_skipped_for_loopback_and_exempt_hosts():
    network = Network(proxy="proxy.example:3128", no_proxy="a.example, .corp.example")
    urls = ["https://kb.example", "https://x.corp.example", "https://a.example", "http://127.0.0.1"]
    proxies = [http.proxy_for(url, network) for url in urls]
    assert proxies == ["http://proxy.example:3128", None, None, None]


@pytest.mark.parametrize(
    ("no_proxy", "is_direct"),
    [("kb.example:8443", True), ("kb.example:443", False), ("localhost, ", False), ("*", True)],
)
def test_no_proxy_honours_ports_and_passes_over_blank_entries(no_proxy, is_direct):
    network = Network(proxy="proxy.example:3128", no_proxy=no_proxy)
    assert (http.proxy_for("https://kb.example:8443/mcp", network) is None) == is_direct
