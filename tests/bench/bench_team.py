"""A team's server on loopback, on SQLite and, where it is installed, on PostgreSQL."""

import tempfile
import threading
import time
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path

from forecalld.config_schema import Network
from forecalld.failure import fingerprint
from forecalld.failure.cause import Cause
from forecalld.kb.record import Workaround
from forecalld.kb.store import groups, records, servers
from forecalld.net.link import Link
from forecalld.outbox import bodies, delivery, queue, shipper
from forecalld.team import team_database
from tests.bench.kb_faults import ADVICE, error_text, word
from tests.bench.measure import Figure, duration, percentile, seconds
from tests.support import postgres
from tests.support.home import Home
from tests.support.kb_machine import Machine, daemon_database
from tests.support.team import TeamServer

EVENTS, GROUPS, LOOKUPS = 10_000, 100_000, 600
COPIED_TABLES = ("kb_groups", "kb_words", "kb_records", "kb_servers")


def names(number):
    """A fifth of all groups belong to one tool, which is the hard case for near matches."""
    server, tool = (0, 0) if number % 25 < 5 else (number % 47, number % 19)
    return {"server": f"server{server}", "tool": f"tool{tool}"}


def fill(db):
    """Every other group has a record."""
    now = time.time()
    with db.transaction():
        for number in range(GROUPS):
            named = names(number)
            identity = f"npm:{named['server']}"
            cause = Cause(masking=fingerprint, text=error_text(number), identity=identity, **named)
            servers.note(db, "someone", cause.server, identity)
            group_id = groups.ensure(db, cause, now)
            if number % 2 == 0:
                records.ensure(db, group_id, Workaround("reported", text=word(number)), "", now)


def copy(source, url):
    import psycopg

    with team_database.opened(url), psycopg.connect(url) as connection:
        for table in COPIED_TABLES:
            with connection.cursor().copy(f"COPY {table} FROM STDIN") as copying:
                for row in source.query(f"SELECT * FROM {table}"):
                    copying.write_row(row)
        connection.execute("ANALYZE")


def drain(server, key, db, features):
    """The outbox's own delivery, told that the server offers these features and no others."""
    machine, size = Machine(db), shipper.MAX_BATCH_EVENTS if features else shipper.BATCH_EVENTS
    with db.transaction():
        for number in range(EVENTS):
            outcome = {"text": ADVICE * 11} if number % 10 else {"error": error_text(number % 990)}
            seen = machine.observe({"page": 1}, duration_ms=40, **names(number), **outcome)
            queue.put(db, bodies.to_queued(seen, "results"), server.origin, seen.at)
    start = time.perf_counter()
    with closing(Link(server.origin, key, Network())) as link:
        while batch := queue.next_batch(db, server.origin, size, retries=True):
            link.features = frozenset(features)
            result = delivery.deliver(link, batch, threading.Event())
            assert len(result.sent) == len(batch), result.problem
            queue.mark_sent(db, result.sent)
    return time.perf_counter() - start


def ingest(engine, server, key, folder):
    with closing(daemon_database(folder / f"{engine}-queue.db")) as db:
        singly, together = (drain(server, key, db, features) for features in ((), ("batch",)))
    yield Figure(
        f"Drain 10,000 events by batch, {engine}",
        f"{EVENTS / together:,.0f} events/s, {singly / together:.1f}x faster",
        f"one by one {EVENTS / singly:,.0f} events/s",
        "at least 5x",
        singly / together >= 5,
    )


def lookups(engine, server, key):
    """A third each: the exact text, a rewording, and a preflight."""

    def look_up(turn):
        number = turn * 166
        reworded = error_text(number).replace(" the ", " a ").replace("administrator", "owner")
        asked = ({"error_text": error_text(number)}, {"error_text": reworded}, {})[turn % 3]
        found = server.tool(key, "kb_lookup", **names(number), **asked)["records"]
        assert found[0]["workaround"] == word(number) or not asked

    taken = [seconds(lambda turn=turn: look_up(turn)) for turn in range(LOOKUPS)]
    name = f"`kb_lookup` over HTTP with 100,000 groups, p95, {engine}"
    yield duration(name, percentile(taken, 0.95), at_most_ms=20)


@contextmanager
def serving(home, address):
    server = TeamServer(home, address)
    try:
        yield server.ready(), server.new_key(rate_limit=10**9)
    finally:
        server.stop()


def run():
    with tempfile.TemporaryDirectory() as folder, ExitStack() as stack:
        home = Home(Path(folder))
        addresses = {"SQLite": str(home.path / "team.db")}
        with team_database.opened(addresses["SQLite"]) as db:
            fill(db)
            if postgres.binaries():
                cluster = stack.enter_context(closing(postgres.Cluster()))
                addresses["PostgreSQL"] = cluster.new_database()
                copy(db, addresses["PostgreSQL"])
        for engine, address in addresses.items():
            with serving(home, address) as (server, key):
                yield from lookups(engine, server, key)
                yield from ingest(engine, server, key, home.path)
