"""A queue as long as a week offline leaves it."""

import sqlite3
import time
import uuid
from contextlib import closing

from forecalld.failure.observation import Observation
from forecalld.outbox import bodies, queue
from forecalld.storage.database import Database

TRACEBACK = "".join(
    f'  File "/srv/app/view{line}.py", line {line}, in handle\n    rows = client.get(url, 5)\n'
    for line in range(24)
)


def put_events(db, count, word, destination, at=0.0):
    """Each is a failure of about 2 KB that ends in `word`."""
    with db.transaction():
        for _ in range(count):
            call = Observation(
                id=uuid.uuid4().hex,
                at=at,
                client="claude-code",
                server="shop",
                identity="",
                tool="read_log",
                outcome="failed",
                text=TRACEBACK + word,
                args_shape={},
            )
            queue.put(db, bodies.as_queued(call), destination, at)


def fill_queue(sensor, count, word):
    """Leaves the daemon stopped."""
    sensor.start()
    destination = sensor.status()["destination"]
    sensor.home.run("daemon", "stop")
    with closing(Database(sensor.home.state / "forecall.db")) as db:
        put_events(db, count, word, destination, time.time())


def count_holding(sensor, word):
    with closing(sqlite3.connect(sensor.home.state / "forecall.db")) as db:
        sql = "SELECT count(*) FROM queue WHERE instr(body, ?)"
        return db.execute(sql, (word.encode(),)).fetchone()[0]
