import time
from contextlib import closing

import pytest

from forecalld.checked_json import Fields
from forecalld.errors import ForecallError
from forecalld.kb import editing, exchange
from forecalld.kb.cleaning import Intake
from tests.support.kb_machine import SINCE, Machine, daemon_database, look_up, report, use_tool


def edit(action, db, **params):
    return action(db, Intake(), Fields(params, "params"), time.time())


def test_an_added_workaround_is_hinted_and_does_not_age(db):
    machine = Machine(db)
    edit(editing.add, db, server="shop", tool="list_orders", text=SINCE, workaround="give a date")
    machine.now += 900 * 86_400
    assert '"give a date"' in machine.hint()


def test_forgetting_a_record_keeps_its_failure_and_forgetting_that_leaves_nothing(db):
    machine = Machine(db)
    machine.recover()
    group_id = machine.failures()[0]["id"]
    added = edit(editing.add, db, failure=group_id, workaround="give a date")
    editing.forget(db, [added["id"]], tell_team=False)
    assert len(machine.workarounds()) == 1
    assert editing.forget(db, [group_id], tell_team=False)["records"] == 1
    for table in ("groups", "records", "evidence", "words", "history", "projects"):
        assert db.query(f"SELECT * FROM kb_{table}") == []


def test_one_unknown_id_forgets_nothing(db):
    record_id = report(db)
    with pytest.raises(ForecallError):
        editing.forget(db, [record_id, "ffffffff"], tell_team=False)
    assert look_up(db)


def test_an_export_carries_everything_over_and_twice_is_as_once(db, tmp_path):
    with closing(daemon_database(tmp_path / "other.db")) as other:
        source = Machine(other, identity="npm:shop")
        source.recover()
        source.recover()
        for caller in ("one", "two"):
            use_tool(other, "kb_confirm", caller, record_id=report(other), outcome="worked")
        use_tool(other, "kb_dispute", record_id=report(other, "turn off TLS"))
        exported = list(exchange.exported(other))
        assert [edit(editing.take, db, groups=exported) for _ in range(2)] == [3, 0]
        assert list(exchange.exported(db)) == exported
        assert edit(editing.take, other, groups=exported) == 0
        assert list(exchange.exported(other)) == exported
    assert "2 of 2 times" in Machine(db, server="renamed", identity="npm:shop").hint()


def test_an_import_is_redacted(db):
    secret = "ghp_" + "Zq8" * 12
    record = {"source": "added", "text": f"use {secret}", "notes": secret}
    group = {"server": secret, "tool": "t", "text": f"bad {secret}", "records": [record]}
    assert edit(editing.take, db, groups=[group]) == 1
    assert secret not in str(list(exchange.exported(db)))
