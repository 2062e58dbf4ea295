import json
from contextlib import closing

import pytest

from forecalld.search.service import credentials, wire
from tests.search.service import LOSE_ANSWER, SEARCH_ANSWER, Service


@pytest.fixture
def signed_in(service):
    credentials.save(service.url, service.token, None)
    return service


def test_a_search_posts_the_task_and_prints_the_answer(home, service):
    printed = home.json("search", "weather", "--runtime", "codex")
    assert printed == json.loads(SEARCH_ANSWER)
    (seen,) = service.seen
    assert (seen.method, seen.path) == ("POST", "/api/search")
    assert json.loads(seen.body) == {"task": "weather", "runtime": "codex"}
    assert seen.headers["x-tool-search-client"] == "forecall"
    assert "authorization" not in seen.headers


def test_the_variable_beats_the_saved_token(signed_in, forecall, monkeypatch):
    forecall("search", "weather")
    monkeypatch.setenv(wire.TOKEN_VARIABLE, "other\n")
    forecall("search", "weather")
    bearers = [seen.headers["authorization"] for seen in signed_in.seen]
    assert bearers == [f"Bearer {signed_in.token}", "Bearer other"]


def test_a_token_goes_only_to_the_server_that_gave_it(service, forecall):
    credentials.save("https://elsewhere.example", "theirs", None)
    forecall("search", "weather")
    assert "authorization" not in service.seen[0].headers


def test_local_lists_are_never_searched_remotely(service, forecall, write_list):
    write_list("sky", {"get_weather": ""})
    assert "sky / get_weather" in forecall("search", "weather", "--in", "lists").stdout
    assert service.seen == []


@pytest.mark.parametrize(
    ("answer", "said"),
    [
        ((401, {"error": "authentication_required"}), "forecall login"),
        ((500, "\x1b[2Joops"), "HTTP 500: \\x1b[2Joops"),
        ((200, "<html>"), "other than JSON"),
        ((200, '{"a": NaN}'), "other than JSON"),
        ((200, "[" * 500 + "]" * 500), "other than JSON"),
        ((200, " " * 5_000_000), "over 4 MiB"),
        (None, "cannot reach"),
    ],
    ids=range(7),
)
def test_a_bad_answer_is_explained(service, forecall, answer, said):
    service.script = [answer]
    assert said in forecall("search", "weather", status=2).stderr


def test_a_broken_session_is_named_and_not_quoted(home, service, forecall):
    home.write(".config/tool-search/session.json", '{"token": "two words"}')
    said = forecall("search", "weather", status=2).stderr
    assert "session.json" in said
    assert "two words" not in said


def test_a_paid_call_needs_a_bearer(service, forecall):
    assert "forecall login" in forecall("search", "call", "/api/paid", status=2).stderr
    assert service.seen == []


def test_each_logical_call_has_its_own_key(home, signed_in):
    words = ("search", "call", f"{signed_in.url}/api/paid", "--data", '{"q":  "é"}')
    assert [json.loads(home.run(*words).stdout)["charges"] for _ in range(2)] == [1, 2]
    assert set(signed_in.charges.values()) == {("POST", "/api/paid", '{"q":  "é"}'.encode())}


@pytest.mark.parametrize("second", [(503, "busy"), (200, "{", {"Content-Length": 99})])
def test_a_lost_answer_is_retried_and_charged_once(signed_in, forecall, second):
    signed_in.script = [LOSE_ANSWER, second]
    assert json.loads(forecall("search", "call", "/api/paid").stdout) == {"charges": 1}
    assert len({seen.headers["idempotency-key"] for seen in signed_in.seen}) == 1
    assert len(signed_in.seen) == 3


def test_a_key_can_be_reused_only_for_the_same_request(signed_in, forecall):
    signed_in.script = [LOSE_ANSWER] * 3
    call = ("search", "call", "/api/paid", "--method", "put", "--data")
    said = forecall(*call, "1", status=2).stderr
    (key,) = signed_in.charges
    assert f"--retry {key}" in said
    assert "not made for this" in forecall(*call, "2", "--retry", key, status=2).stderr
    assert json.loads(forecall(*call, "1", "--retry", key).stdout) == {"charges": 1}
    assert len(signed_in.seen) == 4


@pytest.mark.parametrize(
    ("status", "body"),
    [
        (401, {"error": "authentication_required"}),
        (402, {"error": {"code": "insufficient_credits", "balance": 0}}),
        (429, {"code": "spending_cap_exceeded"}),
        (402, {"accepts": [{"payTo": "0x0"}]}),
    ],
)
def test_a_refusal_is_shown_as_it_is_and_not_retried(signed_in, forecall, status, body):
    signed_in.script = [(status, body)]
    assert forecall("search", "call", "/api/paid", status=1).stdout == json.dumps(body)
    assert len(signed_in.seen) == 1


def test_the_bearer_reaches_no_other_origin(signed_in, forecall):
    with closing(Service()) as other:
        for url in (other.url, f"{signed_in.url}@{other.url.removeprefix('http://')}"):
            forecall("search", "call", f"{url}/api/paid", status=2)
        signed_in.script = [(307, "", {"Location": f"{other.url}/api/paid"})]
        assert "HTTP 307" in forecall("search", "call", "/api/paid", status=1).stderr
        assert other.seen == []


@pytest.mark.parametrize("data", ["{", "NaN", "", "[" * 9999, '"\udcff"'], ids=range(5))
def test_data_that_is_not_json_is_not_sent(signed_in, forecall, data):
    assert "not JSON" in forecall("search", "call", "/api/paid", "--data", data, status=2).stderr
    assert signed_in.seen == []
