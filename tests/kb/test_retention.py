import time
from contextlib import closing

from forecalld.config_schema import Kb
from forecalld.kb import retention
from forecalld.kb.store import usage
from forecalld.pipeline import tidying
from tests.support.kb_machine import Machine, daemon_database

DAY = 86_400


def test_keeps_the_file_under_its_limit_and_the_workarounds_longest(tmp_path):
    file = tmp_path / "kb.db"
    with closing(daemon_database(file)) as db:
        machine = Machine(db)
        machine.recover()
        with db.transaction():
            for number in range(600):
                machine.call(error="broken " + "and bad " * 240, tool=f"tool_{number}")
        assert db.used_bytes() > 1_000_000
        machine.config = machine.config._replace(kb=Kb(max_megabytes=1))
        tidying.tidy(db, machine.config, time.time())
        assert sum(part.stat().st_size for part in tmp_path.glob("kb.db*")) < 1_000_000
        assert machine.failures(tool="tool_599")
        assert not machine.failures(tool="tool_0")
        assert "`since`" in machine.hint()


def test_shrinking_ends_even_when_nothing_is_small_enough(db):
    machine = Machine(db)
    machine.recover()
    retention.shrink(db, lambda: True, time.time())
    assert machine.failures() == []


def test_old_history_and_counts_expire_and_records_do_not(db):
    machine = Machine(db)
    machine.now -= 500 * DAY
    machine.recover()
    machine.call(error="404 Not Found", tool="old")
    machine.now += 500 * DAY
    machine.call(error="404 Not Found", tool="new")
    retention.expire(db, time.time())
    assert {group["tool"] for group in machine.failures()} == {"list_orders", "new"}
    assert len(db.query("SELECT * FROM kb_history")) == 1
    assert usage.oldest(db) > time.time() - 2 * DAY
