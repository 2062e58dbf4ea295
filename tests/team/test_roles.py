"""What each key may do, and what the team can never take from a member."""

import json
import time
from pathlib import Path

import pytest

from forecalld.kb.store import audit
from tests.support.kb_machine import SINCE
from tests.support.team import sensor_body
from tests.team.people import ADD_SINCE, decide, pending

pytestmark = pytest.mark.slow
OPTIONS = ()


def forget_all(member):
    (failure,) = member.failures(server=member.alias)
    member.request("kb.forget", ids=[one["id"] for one in failure["workarounds"]])
    member.sync()


@pytest.mark.parametrize(
    ("role", "is_deleted"), [("reader", 0), ("member", 0), ("", 1), ("admin", 1)]
)
def test_who_may_delete_anothers_record(team, join, role, is_deleted):
    ann, bob = join(team, "ann"), join(team, "bob", role)
    ann.recover()
    ann.sync()
    forget_all(bob.sync())
    assert ann.sync().own_workarounds() == ann.advice() == ([] if is_deleted else [ADD_SINCE])


def test_under_review_a_key_with_no_role_is_a_member(serve, join, alias):
    with serve("--review") as team:
        ann, bob = join(team, "ann", ""), join(team, "bob", "")
        ann.report("give a date")
        decide(team, *pending(team, alias))
        forget_all(bob.sync())
        assert ann.advice() == ["give a date"]
        forget_all(ann.sync())
        assert bob.advice() == []


def test_a_reader_gets_everything_and_changes_nothing(team, join):
    ann, reader = join(team, "ann"), join(team, "reader", "reader")
    named = {"record_id": ann.report("give a date")["record_id"]}
    refused = (
        reader.report("mine"),
        reader.tool("kb_confirm", **named, outcome="failed"),
        reader.tool("kb_dispute", **named),
    )
    assert all("may only read" in answer["content"][0]["text"] for answer in refused)
    assert team.post("/sensor", reader.key, sensor_body()).status_code == 403
    assert (reader.meet(SINCE), reader.offer(text="mine")) == ("rejected", None)
    reader.raw_sync(withdrawn={named["record_id"]: "dispute"})
    assert reader.sync().own_workarounds() == reader.advice() == ["give a date"]


@pytest.mark.parametrize("how", ["learned", "written"])
def test_what_a_member_never_shared_outlasts_the_teams_copy(team, join, alias, how):
    ann, bob = join(team, "ann"), join(team, "bob")
    if how == "learned":
        bob.recover(destination="")
        ann.recover()
    else:
        failure = {"server": alias, "tool": "list_orders", "text": SINCE, "workaround": "a date"}
        bob.request("kb.add", **failure)
        ann.request("kb.add", **failure, share_with=team.origin)
    before = bob.failures(server=alias)[0]["workarounds"]
    ann.sync()
    assert bob.sync().failures(server=alias)[0]["workarounds"][0]["author"] == ann.name
    forget_all(ann)
    assert (bob.sync().failures(server=alias)[0]["workarounds"], bob.advice()) == (before, [])


def test_a_key_expires_and_shows_its_last_use(team, alias):
    def listed():
        rows = json.loads(team.command("keys", "list", "--json").stdout)
        return next(row for row in rows if row["name"] == alias)

    key = team.command(
        "keys", "create", alias, "--role", "reader", "--expires", "1h"
    ).stdout.strip()
    assert (listed()["role"], listed()["last_used_at"]) == ("reader", None)
    assert team.post("/sync", key, {"member": "m"}).status_code == 200
    assert listed()["last_used_at"] == listed()["last_sync_at"] > time.time() - 60
    with team.database() as db:
        db.execute("UPDATE team_keys SET expires_at = expires_at - 3600 WHERE name = ?", (alias,))
    assert team.post("/sync", key, {"member": "m"}).status_code == 401
    assert listed()["state"] == "expired"


@pytest.mark.parametrize(("when", "said"), [("2001-01-01", "already over"), ("soon", "neither")])
def test_an_expiry_that_cannot_be_meant_is_refused(home, when, said):
    assert said in home.run("kb", "keys", "create", "ann", "--expires", when, status=2).stderr


def test_erasing_a_key_undoes_all_that_it_did_and_nothing_else(team, join, alias):
    ann, eve, bob = (join(team, name) for name in ("ann", "eve", "bob"))
    kept = {"record_id": ann.report("give a date")["record_id"]}
    eve.report("say numbat")
    eve.meet("numbat must not be blank", tool="alone")
    eve.meet("numbat must not be empty", tool="both", trigger=["missing", "numbat", ""])
    ann.meet("sort must not be empty", tool="both")
    eve.tool("kb_confirm", **kept, outcome="failed")
    eve.tool("kb_dispute", **kept)
    assert "numbat" in json.dumps(bob.sync().failures())

    team.command("keys", "revoke", eve.name)
    assert "1 record" in team.command("keys", "revoke", eve.name, "--erase").stdout
    assert bob.hears("numbat") == set()
    files = Path(team.address).parent.glob("team.db*")
    assert [file.name for file in files if b"numbat" in file.read_bytes()] == []
    assert "numbat" not in json.dumps(bob.sync().failures())
    assert bob.workarounds(SINCE)[0] == ("give a date", 0, 0)
    ann.meet("sort must not be empty", tool="both")
    (both,) = bob.sync().failures(server=alias, tool="both")
    assert (both["gist"], both["conversations"]) == ("sort must not be empty", 2)
    team.command("keys", "revoke", "nobody", "--erase", status=2)


def test_the_audit_log_says_who_did_what_and_holds_no_text(team, join):
    ann, bob = join(team, "ann"), join(team, "bob")
    record_id = ann.report("say quokka")["record_id"]
    for _ in range(2):
        bob.tool("kb_dispute", record_id=record_id, reason="quokka")
    ann.raw_sync(withdrawn={record_id: "delete"})
    team.command("keys", "revoke", bob.name, env={"SUDO_USER": "lee"})
    with team.database() as db:
        entries = audit.latest(db, 6)[::-1]
    assert [(one.actor, one.action, one.subject) for one in entries] == [
        (audit.command_line(), "key_created", ann.name),
        (audit.command_line(), "key_created", bob.name),
        (ann.name, "added", record_id),
        (bob.name, "disputed", record_id),
        (ann.name, "deleted", record_id),
        ("(command line: lee)", "key_revoked", bob.name),
    ]
    assert "quokka" not in team.command("audit").stdout
