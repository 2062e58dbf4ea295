"""A team's server, over real HTTP. The tests share it, and each has a key and a server name."""

import gzip
import json
import uuid
from dataclasses import replace

import pytest

from forecalld.failure import fingerprint
from forecalld.kb import queries
from forecalld.kb.store import usage
from forecalld.outbox import bodies
from tests.report.sample import observation
from tests.support import events
from tests.support.home import Home
from tests.support.kb_fixtures import ENGINES
from tests.support.kb_machine import DATE, SINCE
from tests.support.sensor import Sensor
from tests.support.team import TeamServer, sensor_body

GZIP = {"Content-Encoding": "gzip"}


@pytest.fixture(scope="module", params=ENGINES)
def team(request, tmp_path_factory):
    home = Home(tmp_path_factory.mktemp("server"))
    is_postgres = request.param == "postgres"
    server = TeamServer(home, is_postgres and request.getfixturevalue("cluster").new_database())
    server.home = home
    try:
        yield server.ready()
    finally:
        server.stop()
    home.close()


@pytest.fixture
def key(team):
    return team.new_key()


@pytest.fixture
def alias(request):
    return request.node.originalname[5:40]


def failures(team, server):
    with team.database() as db:
        return queries.failure_groups(db, server=server)


def item(server, detail=None, **changes):
    body = sensor_body(server=server, **changes)
    return {"id": uuid.uuid4().hex, "body": body, "detail": detail or {}}


def send_batch(team, key, items):
    packed = gzip.compress(json.dumps({"observations": items}).encode())
    answer = team.post("/sensor/batch", key, content=packed, headers=GZIP)
    return [result["status"] for result in answer.raise_for_status().json()["results"]]


@pytest.mark.parametrize("path", ["/mcp", "/sensor", "/sensor/batch", "/sync", "/report", "/x"])
def test_everything_but_the_health_check_needs_a_key(team, path):
    for headers in ({}, {"Authorization": "Bearer fc_agent_" + "x" * 32}):
        answer = team.http.post(team.origin + path, headers=headers, json=sensor_body())
        assert (answer.status_code, answer.json()["error"]) == (401, "invalid_key")
        assert answer.headers["Forecall-Features"] == "batch, sync"


def test_a_key_from_the_command_works_until_it_is_revoked(team):
    def keys(*words):
        return team.home.run("kb", "keys", *words, "--db", team.address).stdout

    key = keys("create", "ann").strip()
    assert (key[:9], len(key), key[9:].isalnum()) == ("fc_agent_", 41, True)
    assert team.post("/sensor", key, sensor_body()).status_code == 202
    keys("revoke", "ann")
    assert team.post("/sensor", key, sensor_body()).status_code == 401
    listed = keys("list", "--json")
    assert key not in listed
    assert [entry["revoked"] for entry in json.loads(listed) if entry["name"] == "ann"] == [True]


def test_each_key_has_its_own_rate_limit(team, key):
    slow = team.new_key(rate_limit=2)
    answers = [team.post("/sensor", slow, sensor_body()) for _ in range(3)]
    assert [answer.status_code for answer in answers] == [202, 202, 429]
    assert 1 <= int(answers[-1].headers["Retry-After"]) <= 30
    assert team.post("/sensor", key, sensor_body()).status_code == 202


def test_takes_the_original_sensors_body_and_redacts_it_again(team, key, alias):
    secret = "ghp_" + "Zq8" * 12
    shape = {"ann@example.com": {"type": "string"}, "token": secret}
    body = sensor_body(server=alias, error_text=f"bad {secret} \ud83d\0", args_shape=shape)
    answers = [team.post("/sensor", key, content=json.dumps(body)) for _ in range(2)]
    assert [answer.status_code for answer in answers] == [202, 202]
    assert len({answer.json()["id"] for answer in answers}) == 2
    (group,) = failures(team, alias)
    with team.database() as db:
        stored = json.dumps(queries.failure_details(db, group["id"]))
    assert (group["count"], secret in stored, "ann@" in stored) == (2, False, False)


def test_keeps_no_text_of_a_success_and_sees_a_failure_that_claims_to_be_one(team, key, alias):
    for text in ("a private letter", '{"success": false, "error": "no such order"}'):
        team.post("/sensor", key, sensor_body(server=alias, is_error=False, error_text=text))
    assert [(g["suspected"], "order" in g["text"]) for g in failures(team, alias)] == [(True, True)]


def test_a_call_whose_failures_cannot_be_seen_is_in_no_failure_rate(team, key, alias):
    call = replace(observation(alias, "search"), is_unrated=True)
    queued = bodies.as_queued(call)
    unseen = {"id": call.id, "body": json.loads(queued.body), "detail": json.loads(queued.detail)}
    assert send_batch(team, key, [unseen]) == ["accepted"]
    page = team.request("GET", "/report", key).text
    assert "Failure rates leave out 1 call" in page


def test_a_retry_is_counted_once_by_either_route_and_under_a_new_key(team, key, alias):
    one, two = item(alias), item(alias)
    for _ in range(2):
        answer = team.post("/sensor", key, one["body"], headers={"Idempotency-Key": one["id"]})
        assert (answer.status_code, answer.json()["id"]) == (202, one["id"])
    assert send_batch(team, team.new_key(), [one, two, two]) == [
        "duplicate",
        "accepted",
        "duplicate",
    ]
    assert failures(team, alias)[0]["count"] == 2


def test_two_senders_may_number_their_events_alike(team, alias):
    for _ in range(2):
        assert send_batch(team, team.new_key(), [item(alias) | {"id": "1"}]) == ["accepted"]


def test_a_bad_observation_is_rejected_alone(team, key, alias):
    details = [{"at": float("nan")}, {"duration_ms": 10**30}, {"outcome": []}, {"fingerprint": "?"}]
    bad = [7, {}, item(alias, tool=""), item(alias, is_error=1), *(item(alias, d) for d in details)]
    assert send_batch(team, key, [*bad, item(alias)]) == ["rejected"] * len(bad) + ["accepted"]


@pytest.mark.parametrize("plain_first", [True, False])
def test_plain_and_detailed_events_of_one_fault_are_one_group(team, key, plain_first):
    alias, text = f"first_{plain_first}", "no customer walter"
    sensed = fingerprint.fingerprint(fingerprint.template(text, {"who": "walter"}))
    detailed = item(alias, {"identity": f"npm:{alias}", "fingerprint": sensed}, error_text=text)
    renamed = item("renamed", detailed["detail"], error_text="no customer yvonne")
    if plain_first:
        team.post("/sensor", key, detailed["body"])
    send_batch(team, key, [detailed, renamed])
    team.post("/sensor", team.new_key(), detailed["body"])
    found = failures(team, alias)
    assert [(g["identity"], g["count"]) for g in found] == [(f"npm:{alias}", 3 + plain_first)]


def test_a_batch_holds_up_to_500(team, key):
    items = [item("many", tool="counted", is_error=False, error_text="") for _ in range(501)]
    assert team.post("/sensor/batch", key, {"observations": items}).status_code == 413
    assert send_batch(team, key, items[:500]) == ["accepted"] * 500
    with team.database() as db:
        assert [total.calls for total in usage.read_totals(db, ["counted"], 0)] == [500]


BAD_BODIES = {
    "not JSON": ("/sensor", b"{", {}, 400),
    "not UTF-8": ("/sensor", b'"\xff"', {}, 400),
    "not an object": ("/sensor", b"[]", {}, 400),
    "no fields": ("/sensor", b"{}", {}, 400),
    "deep": ("/sensor", b"[" * 200_000, {}, 400),
    "long number": ("/sensor", b"9" * 100_000, {}, 400),
    "large": ("/sensor", b" " * 1_100_000, {}, 413),
    "large message": ("/mcp", b" " * 1_100_000, {"Content-Type": "application/json"}, 413),
    "large unpacked": ("/sensor/batch", gzip.compress(b" " * 9_000_000, 1), GZIP, 413),
    "not gzip": ("/sensor/batch", b"{}", GZIP, 400),
    "cut gzip": ("/sensor/batch", gzip.compress(b'{"observations": []}')[:-4], GZIP, 400),
    "other packing": ("/sensor/batch", b"{}", {"Content-Encoding": "br"}, 415),
    "no list": ("/sensor/batch", b"{}", {}, 400),
    "bad sync": ("/sync", b'{"member": "m", "withdrawn": {"\\u0000": []}}', {}, 400),
    "unknown path": ("/sensors", b"{}", {}, 404),
    "wrong method": ("/report", b"{}", {}, 405),
}


@pytest.mark.parametrize("case", BAD_BODIES)
def test_a_bad_body_gets_a_clear_refusal(team, key, case):
    path, content, headers, status = BAD_BODIES[case]
    assert team.post(path, key, content=content, headers=headers).status_code == status


def test_a_body_with_no_declared_length_is_limited_too(team, key):
    assert team.post("/sensor", key, content=iter([b" " * 100_000] * 11)).status_code == 413


def test_the_report_page_takes_the_key_as_a_password_too(team, key, alias):
    team.post("/sensor", key, sensor_body(server=alias, error_text="<script>alert(1)</script>"))
    page = team.http.get(f"{team.origin}/report?days=7", auth=("", key))
    assert alias in page.text
    assert "<script>" not in page.text
    assert "default-src 'none'" in page.headers["Content-Security-Policy"]
    assert team.request("GET", "/report?days=-1", key).status_code == 400
    as_password = team.http.post(f"{team.origin}/sensor", auth=("", key), json=sensor_body())
    assert as_password.status_code == 401


def test_a_record_is_verified_only_by_other_keys(team, key, alias):
    report = {"server": alias, "tool": "t", "error_text": SINCE, "workaround": "give a date"}
    vote = {"record_id": team.tool(key, "kb_report", **report)["record_id"], "outcome": "worked"}
    second = team.new_key()
    voters = (key, key, second, second, team.new_key())
    states = [team.tool(voter, "kb_confirm", **vote)["state"] for voter in voters]
    assert states == ["reported", "reported", "reproduced", "reproduced", "verified"]


def test_a_look_up_reads_the_alias_as_its_key_means_it(team):
    ann, bob, cyd = (team.new_key() for _ in range(3))
    for key, server, identity in ((ann, "db", "a"), (bob, "sql", "a"), (cyd, "db", "c")):
        send_batch(team, key, [item(server, {"identity": f"npm:{identity}"})])
    failure = {"tool": "query", "error_text": SINCE}
    team.tool(ann, "kb_report", server="db", workaround="give a date", **failure)
    assert team.tool(bob, "kb_lookup", server="sql", **failure)["records"]
    assert not team.tool(cyd, "kb_lookup", server="db", **failure)["records"]


@pytest.mark.slow
@pytest.mark.parametrize(("mode", "revision"), [("legacy", "2025-11-25"), ("auto", "2026-07-28")])
def test_the_official_client_works_in_both_eras(team, key, mode, revision):
    import anyio
    import httpx2
    from mcp import Client
    from mcp.client.streamable_http import streamable_http_client

    async def talk():
        failure = {"server": mode, "tool": "t", "error_text": SINCE}
        async with (
            httpx2.AsyncClient(headers={"Authorization": f"Bearer {key}"}, trust_env=False) as http,
            Client(streamable_http_client(team.url, http_client=http), mode=mode) as client,
        ):
            await client.call_tool("kb_report", {**failure, "workaround": "give a date"})
            found = (await client.call_tool("kb_lookup", failure)).structured_content["records"]
            listed = (await client.list_tools()).tools
            return client.protocol_version, len(listed), found[0]["workaround"]

    assert anyio.run(talk) == (revision, 4, "give a date")


def test_what_one_home_learns_reaches_anothers_hint_until_it_is_disputed(team, key, make_home):
    first, second = Sensor(make_home("first")), Sensor(make_home("second"))
    for sensor, name in ((first, "orders"), (second, "shop")):
        sensor.add_server(name, {"command": "npx", "args": ["-y", "@acme/orders"]})
        sensor.point_at(team.url, team.new_key())

    def second_is_told():
        second.home.run("flush")
        failure = events.call("shop", "list", error=SINCE, session_id=uuid.uuid4().hex)
        return events.hint_in(second.hook(failure))

    first.hook(events.call("orders", "list", error=SINCE))
    first.hook(events.call("orders", "list", DATE))
    first.home.run("flush")
    assert "adding `since` (string) fixed this 1 of 1 times" in second_is_told()
    (found,) = team.tool(key, "kb_lookup", server="orders", tool="list")["records"]
    team.tool(key, "kb_dispute", record_id=found["record_id"])
    assert "`since`" not in second_is_told()
    assert [group["count"] for group in failures(team, "npm:@acme/orders")] == [2]


def test_a_pitfall_with_no_fix_reaches_a_teammate_without_any_value(team, make_home):
    first, second = Sensor(make_home("first")), Sensor(make_home("second"))
    for sensor in (first, second):
        sensor.configure({"advice.values": True})
        sensor.point_at(team.url, team.new_key())
    first.hook(events.call(arguments={"sort": "marigold"}, session_id="works"))
    for conversation in ("one", "two"):
        refused = {
            "error": "Error: sort must not be blank\nwhile sorting",
            "session_id": conversation,
        }
        first.hook(events.call(arguments={"sort": ""}, **refused))
    for sensor in (first, second):
        sensor.home.run("flush")
    told = events.hint_in(second.hook(events.load("mcp__shop__search")))
    assert '"sort must not be blank" when `sort` is empty (2 of 2 conversations)' in told
    assert second.files_holding("marigold") + second.files_holding("while sorting") == []


def test_a_page_of_another_site_cannot_call_the_tools(team, key):
    ping = {"jsonrpc": "2.0", "id": 1, "method": "ping"}

    def status(origin):
        headers = {"Origin": origin, "Accept": "application/json, text/event-stream"}
        return team.request("POST", "/mcp", key, headers, json=ping).status_code

    assert [status("https://other.example"), status(team.url.removesuffix("/mcp"))] == [403, 200]
