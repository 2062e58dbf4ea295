"""Requests to a KB without a proxy, against servers that answer in unusual ways."""

import socket
import time
from contextlib import closing

import pytest

from forecalld.config_schema import Network
from forecalld.net import direct
from forecalld.net.direct import DirectClient
from forecalld.net.fetch import TimedOut, Unreachable
from tests.support.fake_kb import CUT, FakeKb
from tests.support.waiting import wait_until


@pytest.fixture
def kb():
    with closing(FakeKb()) as server:
        yield server


@pytest.fixture
def post(kb):
    with closing(DirectClient(f"http://127.0.0.1:{kb.port}", Network(), 0.3)) as client:
        headers = {"Authorization": f"Bearer {kb.key}"}
        yield lambda path="/sensor": client.fetch("POST", path, b"{}", headers)


def answer_with(kb, raw):
    kb.respond = lambda _: lambda stream: stream.write(raw)


def test_requests_share_a_connection_until_it_has_been_idle_too_long(kb, post, monkeypatch):
    assert [post().json(), post().json()] == [{"id": "1"}] * 2
    monkeypatch.setattr(direct, "IDLE_SECONDS", -1)
    post()
    first, second, third = (request.port for request in kb.requests)
    assert first == second != third


def test_a_connection_that_the_server_has_closed_is_not_used_again(kb, post, monkeypatch):
    hung_up, hang_up = [], kb._server.shutdown_request
    monkeypatch.setattr(kb._server, "shutdown_request", lambda one: hung_up.append(hang_up(one)))
    answer_with(kb, b"HTTP/1.1 202 OK\r\nContent-Length: 0\r\n\r\n")
    post()
    wait_until(lambda: hung_up)
    assert post().status == 202


def test_an_interim_answer_chunks_and_repeated_headers_are_understood(kb, post):
    answer_with(
        kb,
        b"HTTP/1.1 103 Early\r\n\r\nHTTP/1.1 200 OK\r\nx-a: 1\r\nX-A: 2\r\n"
        b"Transfer-Encoding: chunked\r\n\r\n1\r\n[\r\n2\r\n7]\r\n0\r\n\r\n",
    )
    answer = post("/sensor/größe ?a=%20")
    assert (answer.status, answer.headers["X-a"], answer.json()) == (200, "1, 2", [7])
    assert kb.requests[0].path == "/sensor/gr%C3%B6%C3%9Fe%20?a=%20"


@pytest.mark.parametrize("rest", [b"Content-Length: 90\r\n\r\n{}", b"\r\n" + b"x" * 100])
def test_a_body_that_is_cut_off_or_too_large_is_left_out(kb, post, rest, monkeypatch):
    monkeypatch.setattr(direct, "MAX_ANSWER_BYTES", 99)
    answer_with(kb, b"HTTP/1.1 200 OK\r\n" + rest)
    answer = post()
    assert (answer.status, answer.body, answer.whole) == (200, b"", False)


@pytest.mark.parametrize("raw", [CUT, b"HTTP/1.1 202 OK\r\nForecall-Max-S", b"no HTTP\r\n\r\n"])
def test_headers_that_do_not_end_are_no_answer(kb, post, raw):
    kb.respond = lambda _: raw if raw == CUT else lambda stream: stream.write(raw)
    with pytest.raises(Unreachable, match="RemoteProtocolError"):
        post()


def test_headers_that_drip_run_out_of_time(kb, post):
    def drip(stream):
        stream.write(b"HTTP/1.1 202 OK\r\nX: ")
        while not kb.closing.is_set():
            stream.write(b"x")
            time.sleep(0.02)

    kb.respond = lambda _: drip
    with pytest.raises(TimedOut):
        post()


def test_a_refused_connection_is_named():
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        client = DirectClient(f"http://127.0.0.1:{unused.getsockname()[1]}", Network(), 5)
        with pytest.raises(Unreachable, match="refused"):
            client.fetch("GET", "/", b"", {})
