import os
import pty
import re
import subprocess
import sys
import threading
from contextlib import contextmanager
from urllib.request import ProxyHandler, build_opener

import pytest

from forecalld import paths
from forecalld.connect import sign_ins
from forecalld.connect.session import connect
from forecalld.connect.target import Target
from forecalld.errors import ForecallError
from tests.connect.gateway import gateway, status
from tests.connect.issuer import protected
from tests.connect.wire_server import GOOD

BROWSER = """#!{python}
import pathlib, sys, urllib.request as web
pathlib.Path({mark!r}).touch()
web.build_opener(web.ProxyHandler({{}})).open(sys.argv[1]).read()
"""


def visit(address):
    threading.Thread(target=lambda: build_opener(ProxyHandler({})).open(address).close()).start()


def listed(url, **options):
    with connect(Target("http", url=url, **options), 30) as session:
        return session.list_tools()


@pytest.fixture
def browser(home):
    """The variables that name a browser, and the file that it leaves once it is opened."""
    mark = home.path / "opened"
    script = home.write("browser", BROWSER.format(python=sys.executable, mark=str(mark)))
    script.chmod(0o755)
    return {"BROWSER": str(script)}, mark


@contextmanager
def started(home, *words, env, **streams):
    command = [sys.executable, "-m", "forecalld", *words]
    with subprocess.Popen(command, env=home.env | env, stdout=subprocess.PIPE, **streams) as child:
        try:
            yield child
        finally:
            child.kill()


def test_a_sign_in_is_kept_privately_and_refreshed_without_a_person():
    with protected() as (url, issuer):
        assert listed(url, show_sign_in=visit) == [GOOD]
        with connect(Target("http", url=f"{url}/"), 30) as session:
            issuer.access.clear()
            assert session.call("good", {}).text == "done"
    assert issuer.sign_ins == 1
    kept = list((paths.state_folder() / sign_ins.FOLDER).rglob("*"))
    assert {file.stat().st_mode & 0o077 for file in kept} == {0}


@pytest.mark.slow
def test_a_token_goes_to_its_own_server_only_and_never_replaces_a_given_key():
    with protected() as (url, issuer), gateway(issuer.guard) as (other, seen):
        listed(url, show_sign_in=visit)
        with pytest.raises(ForecallError, match="401") as caught:
            listed(other)
        assert f"forecall login {other}" in caught.value.hint
        assert not any("Authorization" in request.headers for request in seen)
        with pytest.raises(ForecallError, match="401") as caught:
            listed(url, headers={"Authorization": "Bearer wrong"}, show_sign_in=pytest.fail)
    assert "refused the key" in caught.value.hint


@pytest.mark.slow
def test_a_revoked_sign_in_asks_the_person_again():
    with protected() as (url, issuer):
        listed(url, show_sign_in=visit)
        issuer.access.clear()
        issuer.refresh.clear()
        with pytest.raises(ForecallError, match="401"):
            listed(url)
        assert listed(url, show_sign_in=visit) == [GOOD]


@pytest.mark.slow
def test_a_scope_is_widened_only_when_that_is_asked_for():
    with protected() as (url, issuer):
        issuer.call_scope = "call"
        with connect(Target("http", url=url, show_sign_in=visit), 30) as session:
            assert session.call("good", {}).status == 403
            assert session.call("good", {}, widen_scope=True).text == "done"


@pytest.mark.slow
def test_a_sign_in_that_fails_says_why_and_keeps_nothing():
    with protected() as (url, issuer), pytest.raises(ForecallError, match="access_denied"):  # noqa: PT012
        issuer.denies = True
        listed(url, show_sign_in=visit)
    with gateway(lambda _: status(401)) as (url, _), pytest.raises(ForecallError) as caught:
        listed(url, show_sign_in=pytest.fail)
    assert "HTTP 401" in str(caught.value)
    assert "--header" in caught.value.hint
    assert sign_ins.kept_urls() == []


@pytest.mark.slow
def test_without_a_terminal_no_browser_opens_and_logout_revokes(home, browser):
    env, opened = browser
    with protected(results={"good": "done"}) as (url, issuer):
        assert f"forecall login {url}" in home.run("dump", url, env=env, status=2).stderr
        with started(home, "login", url, env=env, stderr=subprocess.PIPE) as login:
            visit(re.search(r"http://\S+", login.stderr.readline().decode())[0])
            assert login.wait(30) == 0
        called = home.run("call", "good", "--trace", url)
        assert called.stdout == "done\n"
        assert not any(token in called.stderr for token in issuer.access)
        assert "revoked and deleted" in home.run("logout", url).stdout
        assert not issuer.refresh
        home.run("dump", url, status=2)
        assert "not signed in" in home.run("logout", url).stdout
    assert not opened.exists()


@pytest.mark.slow
def test_at_a_terminal_the_browser_opens_and_an_absent_issuer_cannot_stop_logout(home, browser):
    env, opened = browser
    outer, terminal = pty.openpty()
    with (
        protected() as (url, _),
        started(home, "dump", url, env=env, stdin=terminal, stderr=terminal) as dump,
    ):
        assert b'"good"' in dump.communicate(timeout=60)[0]
    os.close(outer)
    os.close(terminal)
    assert opened.exists()
    assert "were not revoked" in home.run("logout", "--all").stdout
    assert not list(home.path.rglob("oauth.sqlite3"))
