"""Starting, stopping and breaking a team's servers."""

import socket
import threading
import time
import uuid
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing, contextmanager, suppress

import httpx
import pytest

from forecalld.kb import queries
from forecalld.kb.store import usage
from tests.support import events
from tests.support.postgres import Cluster
from tests.support.sensor import Sensor
from tests.support.team import TeamServer, sensor_body
from tests.support.waiting import wait_until

BATCH_EVENTS = 20


@contextmanager
def serving(home, address):
    server = TeamServer(home, address)
    try:
        yield server.ready()
    finally:
        server.stop()


@pytest.mark.slow
def test_a_port_in_use_is_explained(home):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        done = home.run("kb", "serve", "--port", taken.getsockname()[1], status=2)
    assert "already in use" in done.stderr


@pytest.mark.slow
def test_needs_no_set_up_keeps_its_files_private_and_stops_cleanly(home):
    key = home.run("kb", "keys", "create", "ann").stdout.strip()
    server = TeamServer(home)
    try:
        server.ready().post("/sensor", key, sensor_body()).raise_for_status()
        assert {file.stat().st_mode & 0o777 for file in home.state.iterdir()} == {0o600}
    finally:
        server.stop()
    assert server.process.returncode == 0
    (group,) = home.json("failures", "--team")
    home.run("kb", "forget", group["id"])
    assert home.json("failures", "--team") == []


@pytest.mark.slow
def test_the_outbox_splits_a_batch_that_is_too_large(home, make_home):
    server = TeamServer(make_home("server"))
    try:
        sensor = Sensor(home)
        sensor.point_at(server.ready().url, "not-yet-a-key")
        sensor.start()
        wide = {f"{'long name ' * 15}{number}": 1 for number in range(100)}
        for _ in range(130):
            sensor.send(events.call(arguments=dict.fromkeys("abcd", wide)))
        sensor.point_at(server.url, server.new_key())
        home.run("flush", "--timeout", 50)
        assert sensor.status()["queue"] == {"waiting": 0, "sent": 130}
    finally:
        server.stop()


class Load:
    """Senders that, like the outbox, retry each batch until some server acknowledges it."""

    def __init__(self, origins, key):
        self._origins, self._key = origins, key
        self.done = threading.Event()
        self.acknowledged, self.statuses = [], set()

    def send(self, turn):
        with httpx.Client(
            trust_env=False, headers={"Authorization": f"Bearer {self._key}"}
        ) as http:
            while not self.done.is_set():
                batch = [
                    {"id": uuid.uuid4().hex, "body": sensor_body()} for _ in range(BATCH_EVENTS)
                ]
                # The second sending stands for an acknowledgement that was lost.
                for _ in range(2):
                    turn = self._until_acknowledged(http, batch, turn)
                self.acknowledged.append(batch)

    def _until_acknowledged(self, http, batch, turn):
        deadline = time.monotonic() + 90
        while time.monotonic() < deadline:
            turn += 1
            with suppress(httpx.TransportError):
                url = f"{self._origins[turn % 2]}/sensor/batch"
                status = http.post(url, json={"observations": batch}).status_code
                self.statuses.add(status)
                if status == 200:
                    return turn
            time.sleep(0.02)
        raise AssertionError("no server acknowledged the batch")

    def progresses(self):
        goal = len(self.acknowledged) + 10
        wait_until(lambda: len(self.acknowledged) >= goal, 90, "more batches")


@pytest.mark.slow
@pytest.mark.real
def test_killing_a_server_and_the_database_under_load_loses_and_doubles_nothing(home):
    with ExitStack() as stack:
        cluster = stack.enter_context(closing(Cluster()))
        address = cluster.new_database()

        def start(port=0):
            server = TeamServer(home, address, "--rate-limit", "1000000", port=port)
            stack.callback(server.stop)
            return server

        first, second = (server.ready() for server in (start(), start()))
        load = Load([first.origin, second.origin], first.new_key())
        with ThreadPoolExecutor(4) as pool:
            senders = [pool.submit(load.send, turn) for turn in range(4)]
            try:
                load.progresses()
                first.kill()
                load.progresses()
                first = start(first.port).ready()
                cluster.crash()
                assert second.http.get(f"{second.origin}/healthz").status_code == 503
                cluster.start()
                load.progresses()
            finally:
                load.done.set()
        for sender in senders:
            sender.result()
        for server in (first, second):
            assert server.http.get(f"{server.origin}/healthz").status_code == 200
        with second.database() as db:
            (group,), (total,) = (
                queries.failure_groups(db),
                usage.read_totals(db, ["list_orders"], 0),
            )
        assert group["count"] == total.calls == len(load.acknowledged) * BATCH_EVENTS
        assert load.statuses == {200, 503}


@pytest.mark.slow
@pytest.mark.real
def test_works_behind_pgbouncer_in_transaction_mode(home, cluster):
    with cluster.pooled_database() as address, serving(home, address) as server:
        key = server.new_key()

        def post(number):
            sent = server.post("/sensor", key, sensor_body(tool=f"tool_{number % 5}"))
            return sent.status_code, server.post("/sync", key, {"member": "ann"}).status_code

        with ThreadPoolExecutor(8) as pool:
            assert set(pool.map(post, range(80))) == {(202, 200)}
        assert server.request("GET", "/report", key).status_code == 200
        with server.database() as db:
            assert sum(failures for *_, failures in usage.failures_by_tool(db, 0)) == 80


@pytest.mark.slow
def test_keys_that_cannot_be_read_are_not_refused(home, db_address):
    with serving(home, db_address) as server:
        key = server.new_key()
        with server.database() as db:
            db.execute("ALTER TABLE team_keys RENAME TO away")
            assert server.post("/sensor", key, sensor_body()).status_code == 503
            db.execute("ALTER TABLE away RENAME TO team_keys")
        assert server.post("/sensor", key, sensor_body()).status_code == 202
