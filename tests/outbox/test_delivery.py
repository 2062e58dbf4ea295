"""An acknowledged event is never lost, and goes only where it was meant to."""

import json
import time

import pytest

from tests.support import events
from tests.support.fake_kb import CUT, KEY, FakeKb
from tests.support.waiting import wait_until


def send(sensor, *tools, **options):
    sensor.start()
    for tool in tools:
        assert sensor.send(events.call(tool=str(tool), **options)) == b""


def tools(kb):
    return sorted(body["tool"] for body in kb.bodies)


def offer_batches(kb, respond=lambda items: None):
    def answer(request):
        items = request.body["observations"]
        results = [
            {
                "id": item["id"],
                "status": "rejected" if item["body"]["tool"] == "bad" else "accepted",
            }
            for item in items
        ]
        return respond(items) or (200, {}, {"results": results})

    kb.features, kb.respond = "batch", answer


def test_batch_goes_by_itself_over_a_few_connections_in_the_documented_form(sensor, kb):
    send(sensor, *range(30))
    kb.wait_for(30)
    fields = {"server", "tool", "is_error", "error_text", "args_shape", "env"}
    assert all(request.path == "/sensor" and set(request.body) == fields for request in kb.requests)
    assert len({request.headers["idempotency-key"] for request in kb.requests}) == 30
    assert len({request.port for request in kb.requests}) <= 4


def test_full_queue_survives_a_killed_daemon_and_a_kb_that_is_down(sensor, kb):
    kb.stop()
    send(sensor, *range(250))
    sensor.home.kill_daemon()
    refusal = sensor.home.run("flush", "--timeout", "0.6", status=1).stderr
    assert "250 events still queued" in refusal
    status = sensor.status_when(lambda now: now["lastDeliveryError"])
    assert "refused" in status["lastDeliveryError"]["message"]
    assert status["destination"] == f"http://127.0.0.1:{kb.port}"
    kb.start()
    kb.wait_for(250)
    status = sensor.status_when(lambda now: now["queue"] == {"waiting": 0, "sent": 250})
    assert (status["lastDeliveryError"], len(set(tools(kb)))) == (None, 250)


def test_passing_trouble_is_retried_under_the_same_idempotency_key(sensor, kb):
    script = iter([408, 429, 500, 503, CUT, (302, {"Location": "/sensor/elsewhere"})])
    kb.respond = lambda _: next(script, 202)
    send(sensor, "only")
    sensor.home.run("flush")
    assert [request.path for request in kb.requests] == ["/sensor"] * 7
    assert len({request.headers["idempotency-key"] for request in kb.requests}) == 1
    assert sensor.status()["queue"] == {"waiting": 0, "sent": 1}


def test_retry_after_holds_even_a_flush(sensor, kb):
    kb.respond = lambda _: (429, {"Retry-After": 600})
    send(sensor, "only")
    sensor.home.run("flush", "--timeout", "0.1", status=1)
    sensor.status_when(lambda now: now["lastDeliveryError"])
    assert "429" in sensor.home.run("flush", "--timeout", "0.7", status=1).stderr
    assert len(kb.requests) == 1


def test_refused_key_keeps_the_data_and_a_corrected_one_resumes(sensor, kb):
    sensor.point_at(kb.url, KEY[:-1] + "0")
    send(sensor, "a", "b")
    assert "refused the key" in sensor.home.run("flush", status=1).stderr
    shown, pid = sensor.home.run("status").stdout, sensor.home.daemon_pid()
    assert "401" in shown
    assert "2 waiting" in shown
    sensor.point_at(kb.url, KEY)
    kb.wait_for(2)
    assert sensor.home.daemon_pid() == pid
    assert sensor.files_holding(KEY[:-1]) == []


def test_refused_and_ever_failing_events_block_no_other(sensor, kb):
    verdicts = {"bad": 400, "big": 413, "cursed": 500}
    kb.respond = lambda request: verdicts.get(request.body["tool"], 202)
    send(sensor, *["cursed"] * 6, "bad", "big", "a")
    kb.wait_for(1)
    send(sensor, "b")
    kb.wait_for(2)
    status = sensor.status_when(lambda now: now["queue"] == {"waiting": 6, "sent": 2})
    assert status["dropped"] == {"rejected": 2}


def test_events_never_go_to_another_destination(sensor, kb):
    other = FakeKb()
    try:
        sensor.configure({"kb.local": True})
        send(sensor, "local")
        kb.stop()
        sensor.point_at(kb.url, KEY)
        send(sensor, "for-the-first")
        sensor.point_at(other.url, KEY)
        send(sensor, "for-the-second")
        sensor.home.run("flush")
        assert tools(other) == ["for-the-second"]
        assert sensor.status()["dropped"] == {"destination_changed": 1}
    finally:
        other.close()


def test_events_wait_while_the_clients_entry_is_gone(sensor, kb):
    send(sensor, "a")
    sensor.home.run("flush")
    sensor.home.write(".claude.json", "{}")
    send(sensor, "b")
    sensor.home.run("flush", "--timeout", "0.1", status=1)
    status = sensor.status_when(lambda now: now["lastDeliveryError"])
    assert "no forecall entry" in status["lastDeliveryError"]["message"]
    sensor.home.write(".claude.json", json.dumps({"mcpServers": {}}))
    sensor.point_at(kb.url, KEY)
    sensor.home.run("flush")
    assert tools(kb) == ["a", "b"]


def test_queue_is_bounded_by_bytes_and_by_age(sensor, kb):
    kb.stop()
    sensor.configure({"queue.max_megabytes": 0.01})
    send(sensor, *range(20), result="word " * 200)
    kept = [int(body["tool"]) for body in sensor.queued()]
    assert 5 < len(kept) < 10
    assert kept == list(range(20 - len(kept), 20))
    sensor.configure({"queue.max_days": 1e-9})
    status = sensor.status_when(lambda now: not now["queue"]["waiting"])
    assert status["dropped"] == {"queue_full": 20 - len(kept), "expired": len(kept)}


def test_loopback_never_uses_a_proxy(sensor, kb):
    proxy = FakeKb()
    proxy.close()
    address = f"http://127.0.0.1:{proxy.port}"
    sensor.configure({"network.proxy": address, "network.ca_file": "/missing.pem"})
    sensor.hook(events.call(), env={"HTTP_PROXY": address, "ALL_PROXY": "socks5://127.0.0.1:1"})
    sensor.home.run("flush")
    assert len(kb.accepted) == 1


def test_unusable_certificates_keep_the_queue_and_are_named(sensor, kb):
    sensor.point_at(kb.url.replace("http:", "https:"), KEY)
    sensor.configure({"network.ca_file": "/missing.pem"})
    send(sensor, "a")
    status = sensor.status_when(lambda now: now["lastDeliveryError"])
    assert "/missing.pem" in status["lastDeliveryError"]["message"]
    assert status["queue"]["waiting"] == 1


def test_advertised_batches_are_used_and_split_when_too_large(sensor, kb):
    offer_batches(kb, lambda items: 413 if len(items) > 4 else None)
    send(sensor, "bad", *range(11))
    sensor.home.run("flush")
    assert {request.path for request in kb.requests} == {"/sensor/batch"}
    assert sum(len(body["observations"]) for body in kb.bodies) == 12
    status = sensor.status()
    assert (status["queue"]["sent"], status["dropped"]) == (11, {"rejected": 1})


def test_server_that_stops_taking_batches_gets_single_events(sensor, kb):
    kb.features = "batch"
    kb.respond = lambda request: 404 if request.path == "/sensor/batch" else 202
    send(sensor, "a", "b")
    sensor.home.run("flush")
    assert tools(kb) == ["a", "b"]


@pytest.mark.slow
@pytest.mark.parametrize("start", [b"HTTP/1.1 202 OK\r\nX: ", b"HTTP/1.1 500 No\r\n\r\n"])
def test_dripping_answer_is_cut_off_and_tried_again(sensor, kb, start):
    def drip(stream):
        stream.write(start)
        while not kb.closing.is_set():
            stream.write(b"x")
            time.sleep(0.2)

    script = iter([drip])
    kb.respond = lambda _: next(script, 202)
    send(sensor, "only")
    wait_until(lambda: kb.accepted, seconds=60)
    assert len(kb.requests) == 2


@pytest.mark.slow
def test_a_batch_that_gets_no_answer_in_time_is_split(sensor, kb):
    def silence(_):
        kb.closing.wait()

    offer_batches(kb, lambda items: len(items) > 4 and silence)
    kb.stop()
    send(sensor, *range(8))
    kb.start()
    sensor.home.run("flush")
    assert [len(request.body["observations"]) for request in kb.requests] == [8, 4, 4]
    assert sensor.status()["queue"] == {"waiting": 0, "sent": 8}


def test_halving_goes_on_over_rounds_and_the_size_grows_back(sensor, kb):
    offer_batches(kb, lambda items: len(kb.requests) <= 5 and 504)
    kb.stop()
    send(sensor, *range(64))
    kb.start()
    sensor.home.run("flush")
    sizes = [len(request.body["observations"]) for request in kb.requests]
    assert sizes[:15] == [64, 32, 16, 8, 4, *[2] * 10]
    assert 4 in sizes[15:]
    assert sensor.status()["queue"] == {"waiting": 0, "sent": 64}
