"""Servers that refuse a probe, a version or a rate, end a session, or list their tools late."""

import email.utils
import json
import time
from itertools import count

import httpx2
import pytest

from forecalld.connect.session import connect
from forecalld.connect.target import Target
from forecalld.connect.traffic import wait_seconds
from forecalld.errors import ForecallError
from tests.connect.gateway import gateway, method_of, refusing, status
from tests.connect.wire_server import GOOD

LIMITED = status(429, Retry_After="0")
HANGS_UP = ()


def listed(answers, **options):
    with gateway(answers) as (url, _), connect(Target("http", url=url, **options), 30) as session:
        return session.list_tools()


def called(answers, seconds=30):
    with gateway(answers) as (url, seen), connect(Target("http", url=url), seconds) as session:
        return session.call("good", {}), list(map(method_of, seen))


def rpc(request, code=200, **outcome):
    return code, json.dumps({"jsonrpc": "2.0", "id": json.loads(request.body)["id"], **outcome})


@pytest.mark.parametrize("refusal", [status(401), status(403), status(500), HANGS_UP])
def test_a_refusal_of_the_discovery_alone_does_not_stop_the_handshake(refusal):
    assert listed(refusing("server/discover", refusal)) == [GOOD]


def speaking(version, error, code=200):
    def answers(request):
        is_greeting = method_of(request) == "initialize"
        if is_greeting and json.loads(request.body)["params"]["protocolVersion"] != version:
            return rpc(request, code, error={"code": -32602, **error})
        return None

    return answers


@pytest.mark.parametrize(
    "server",
    [
        speaking("2024-10-07", {"message": "no", "data": {"supported": ["2024-10-07"]}}),
        speaking("2025-03-26", {"message": "Unsupported 2025-11-25 (supported: 2025-03-26)"}, 400),
        speaking("2024-11-05", {"message": "Unsupported protocol version"}),
    ],
)
def test_an_older_version_is_offered(server):
    assert listed(server) == [GOOD]


@pytest.mark.parametrize(("version", "is_newer"), [("2031-01-01", True), ("2024-11-05", False)])
def test_an_upgrade_is_advised_only_for_a_newer_server(version, is_newer):
    with pytest.raises(ForecallError, match=version) as caught:
        listed(speaking("", {"message": "no", "data": {"supported": [version]}}))
    assert (caught.value.hint == "upgrade Forecall") == is_newer


def changing(sizes, *, declared=True):
    def answers(request):
        if method_of(request) == "initialize":
            hello = {"capabilities": {"tools": {"listChanged": declared}}}
            return *rpc(request, result=hello), "application/json", {"Mcp-Session-Id": "s1"}
        if method_of(request) == "tools/list":
            return rpc(request, result={"tools": [{"name": f"t{n}"} for n in range(next(sizes))]})
        return None

    return answers


def test_a_list_is_read_until_it_stays_the_same():
    told = []
    assert len(listed(changing(iter([0, 2, 3, 3])), settle_seconds=0.01, tell=told.append)) == 3
    assert len(listed(changing(count(1), declared=False), tell=told.append)) == 1
    assert not told
    listed(changing(count(1)), settle_seconds=0.01, tell=told.append)
    assert "still changing" in told[0]


def test_a_call_after_a_new_connection_waits_for_its_tool():
    with gateway(changing(iter([0, 1]))) as (url, seen):
        with connect(Target("http", url=url, settle_seconds=0.01), 30) as session:
            session.close()
            session.call("t0", {})
        asked = [method for method in map(method_of, seen) if str(method).startswith("tools/")]
    assert asked == ["tools/list", "tools/list", "tools/call"]


@pytest.mark.parametrize("method", ["initialize", "notifications/initialized", "tools/call"])
def test_a_rate_limit_is_waited_out(method):
    reply, methods = called(refusing(method, LIMITED, LIMITED))
    assert (reply.text, methods.count(method)) == ("done", 3)


@pytest.mark.slow
def test_a_wait_for_a_rate_limit_is_not_a_timeout():
    def slow_after_the_wait(request):
        if (own := limit(request)) is None and method_of(request) == "tools/call":
            time.sleep(1.5)
        return own

    limit = refusing("tools/call", status(429, Retry_After="2"))
    assert called(slow_after_the_wait, seconds=3)[0].text == "done"


@pytest.mark.parametrize(
    ("code", "asked", "seconds"),
    [
        (429, "7", 7),
        (429, "Wed, 21 Oct 2015 07:28:00 GMT", 0),
        (429, "soon", 2),
        (503, "1.5", 1.5),
        (503, "", None),
    ],
)
def test_retry_after_is_read(code, asked, seconds):
    assert wait_seconds(httpx2.Response(code, headers={"Retry-After": asked}), 2) == seconds


NO_SESSION = (
    '{"jsonrpc": "2.0", "id": null, "error": {"code": -32000, "message": "No valid session ID"}}'
)


@pytest.mark.parametrize("refusal", [status(404), (400, NO_SESSION)])
def test_an_expired_session_is_started_again(refusal):
    reply, methods = called(refusing("tools/call", refusal))
    assert (reply.text, methods.count("initialize")) == ("done", 2)


@pytest.mark.parametrize(
    ("refusal", "kind"),
    [
        (status(429, Retry_After="3600"), "refused"),
        (status(403), "refused"),
        (status(404), "refused"),
        (status(500), "no_answer"),
    ],
)
def test_only_a_crash_behind_http_is_the_tools_own(refusal, kind):
    reply, _ = called(refusing("tools/call", refusal, refusal))
    assert reply.kind == kind
    assert "returned an error response" not in reply.text


def test_a_login_in_the_url_is_still_sent():
    with gateway(lambda _: None) as (url, seen):
        target = Target("http", url=url.replace("//", "//kim:word@"))
        with connect(target, 30):
            assert seen[0].headers["Authorization"].startswith("Basic ")


def test_a_date_without_a_zone_is_not_read_as_local_time(monkeypatch):
    in_a_minute = email.utils.formatdate(time.time() + 60)
    with monkeypatch.context() as abroad:
        abroad.setenv("TZ", "JST-9")
        time.tzset()
        seconds = wait_seconds(httpx2.Response(429, headers={"Retry-After": in_a_minute}), 0)
    time.tzset()
    assert 0 < seconds <= 60
