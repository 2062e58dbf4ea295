import json
import socket
import subprocess
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from urllib.error import HTTPError
from urllib.request import ProxyHandler, build_opener

import pytest

from forecalld.errors import ForecallError
from forecalld.search.service import callback, credentials, sign_in, wire
from tests.report import browser
from tests.search.service import query_of
from tests.support.home import BIN
from tests.support.waiting import wait_until


def visit(url):
    try:
        with build_opener(ProxyHandler({})).open(url, timeout=20) as answer:
            return answer.status
    except HTTPError as refusal:
        refusal.close()
        return refusal.status


@contextmanager
def logging_in(home):
    """The running command, and the address that it printed."""
    command = [BIN / "forecall", "login", "--timeout", "60"]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen(command, env=home.env, text=True, **pipes) as process:
        try:
            yield process, process.stdout.readline().strip()
        finally:
            process.kill()


def test_signing_in_saves_a_private_token_and_logout_deletes_it(home, service, forecall):
    with logging_in(home) as (process, url):
        query = query_of(url)
        assert set(query) == {"state", "code_challenge", "code_challenge_method", "callback_url"}
        back = service.approve(query)
        assert back.startswith("http://127.0.0.1:")
        assert visit(back.replace(query["state"], "f%C3%B6rged")) == 400
        assert visit(f"{query['callback_url']}?state={query['state']}") == 400
        assert service.seen == []
        assert visit(back) == 200
        printed = "".join(process.communicate())
    assert process.returncode == 0
    verifier = json.loads(service.seen[0].body)["code_verifier"]
    assert verifier not in url + printed
    assert service.token not in printed
    file = home.path / ".config/tool-search/session.json"
    assert (file.stat().st_mode & 0o777, file.parent.stat().st_mode & 0o777) == (0o600, 0o700)
    forecall("search", "call", "/api/paid")
    assert forecall("logout").stdout == "Signed out.\n"
    assert not file.exists()
    assert forecall("logout").stdout == "You were not signed in.\n"


@pytest.mark.parametrize(
    ("change", "said"),
    [
        (lambda back: back.replace("code=", "code=stolen"), "invalid_grant"),
        (lambda back: back.replace("code=", "error=access_denied&x="), "access_denied"),
    ],
)
def test_a_refused_sign_in_saves_nothing(service, change, said):
    shown = []
    with ThreadPoolExecutor() as pool:
        waiting = pool.submit(sign_in.sign_in, service.url, service.url, 20, shown.append)
        assert visit(change(service.approve(query_of(wait_until(lambda: shown)[0])))) == 400
        assert said in str(waiting.exception())
    assert not credentials.session_file().exists()


def test_only_one_code_is_taken(service):
    codes, second = [], []

    def redeem(code):
        codes.append(code)
        second.append(visit(f"{listener.url}?state={listener.state}&code=second"))

    with callback.listen(redeem) as listener, ThreadPoolExecutor() as pool:
        pool.submit(visit, f"{listener.url}?state={listener.state}&code=first")
        listener.wait(20)
    assert (codes, second) == (["first"], [409])


def test_waiting_times_out(service, forecall):
    assert "timed out" in forecall("login", "--no-browser", "--timeout", "0.05", status=2).stderr


def test_a_taken_port_is_replaced_only_when_it_is_the_default(monkeypatch):
    with socket.create_server(("127.0.0.1", 0)) as holder:
        taken = holder.getsockname()[1]
        monkeypatch.setenv(wire.PORT_VARIABLE, str(taken))
        with pytest.raises(ForecallError, match="cannot listen"):
            callback.listen(print)
        monkeypatch.delenv(wire.PORT_VARIABLE)
        monkeypatch.setattr(wire, "DEFAULT_PORT", taken)
        with callback.listen(print) as listener:
            host, port = listener.socket.getsockname()
    assert host == "127.0.0.1"
    assert port != taken


def test_the_challenge_is_that_of_the_rfc():
    verifier = "-".join(["dBjftJeZ4CVP", "mB92K27uhbUJU1p1r_wW1gFWFOEjXk"])
    assert sign_in.challenge(verifier) == "E9Melhoa2OwvFrEMTJguCHaoeK1t8URWbuGJSstw-cM"


@pytest.mark.slow
def test_the_browser_is_opened_and_not_waited_for(home, service):
    opener = home.write("open", '#!/bin/sh\necho "$1" > ~/part; mv ~/part ~/opened; sleep 5\n')
    opener.chmod(0o700)
    home.env["BROWSER"] = str(opener)
    with logging_in(home) as (process, url):
        wait_until((home.path / "opened").exists)
        assert (home.path / "opened").read_text().strip() == url
        assert visit(service.approve(query_of(url))) == 200
        assert process.wait() == 0


@pytest.mark.slow
@pytest.mark.real
def test_chromium_completes_the_sign_in(home, service):
    with logging_in(home) as (process, url):
        assert "<h1>Signed in</h1>" in browser.dom(url)
        assert process.wait() == 0
    assert credentials.bearer(service.url) == service.token
