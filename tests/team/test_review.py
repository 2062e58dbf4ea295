"""Under review, nothing that a member sent leaves the server until an admin has approved it."""

import json

import pytest

from forecalld.errors import ForecallError
from tests.support.kb_machine import SINCE
from tests.support.team import sensor_body
from tests.team.people import ADD_SINCE, decide, pending

OPTIONS = ("--review",)
RULE = "sort must not be blank"


@pytest.fixture
def ann(team, join):
    return join(team, "ann")


@pytest.fixture
def bob(team, join):
    return join(team, "bob")


@pytest.fixture
def word(alias):
    """Letters alone, so that neither redaction nor a gist leaves it out."""
    return "wombat" + alias[-6:].translate(str.maketrans("0123456789", "ghijklmnop"))


def learned_step(ann, word):
    ann.recover(after={word: "x"})
    ann.sync()


def note(ann, word):
    ann.request("kb.note", server=ann.alias, text=f"say {word}", share_with=ann.team.origin)
    ann.sync()


# Each way in which a member can put a word into the server, and a way out that then tells it.
WAYS_IN = {
    "report": (lambda ann, word: ann.report(f"say {word}"), "look-up"),
    "report's notes": (lambda ann, word: ann.report("wait", notes=word), "look-up"),
    "report's error": (lambda ann, word: ann.report("wait", error_text=f"{SINCE} {word}"), "sync"),
    "added workaround": (lambda ann, word: ann.offer(text=f"say {word}"), "preflight"),
    "identity": (lambda ann, word: ann.offer(text="wait", identity=word), "export"),
    "learned step": (learned_step, "sync of the first release"),
    "note": (note, "preflight"),
    "batch": (lambda ann, word: ann.meet(f"{word} {RULE}"), "/report"),
    "trigger": (lambda ann, word: ann.meet(RULE, trigger=["missing", word, ""]), "sync"),
    "plain sensor": (
        lambda ann, word: ann.team.post(
            "/sensor", ann.key, sensor_body(server=ann.alias, error_text=f"{word} {RULE}")
        ),
        "preflight",
    ),
}


@pytest.mark.parametrize("way", WAYS_IN)
def test_a_members_word_leaves_by_no_way_until_it_is_approved(team, ann, bob, alias, word, way):
    put_in, way_out = WAYS_IN[way]
    put_in(ann, word)
    assert bob.hears(word) == set()
    (row,) = pending(team, alias)
    assert (row["author"], word in json.dumps(row)) == (ann.name, True)
    decide(team, row)
    assert way_out in bob.hears(word)
    assert pending(team, alias) == []


def test_an_admin_sees_the_end_of_a_name_that_a_sentence_cuts_short(team, ann, alias, word):
    name = "since the " * 30 + word
    ann.offer(
        source="learned", steps=[{"kind": "renamed", "name": "a", "other": name, "type": "string"}]
    )
    (row,) = pending(team, alias)
    assert (word in row["text"], row["whole_names"]) == (False, name)


def test_an_author_sees_their_pending_work_and_nobody_else_can_touch_it(team, ann, bob, join):
    answer = ann.report("give a date")
    assert (answer["state"], "admin" in answer["note"]) == ("pending", True)
    assert [found["state"] for found in ann.look_up()["records"]] == ["pending"]
    assert join(team, "root", "admin").advice() == []
    named = {"record_id": answer["record_id"]}
    for refused in (
        bob.tool("kb_confirm", **named, outcome="worked"),
        bob.tool("kb_dispute", **named),
    ):
        assert "no record with that id" in refused["content"][0]["text"]
    bob.raw_sync(withdrawn={answer["record_id"]: "dispute"})
    assert ann.advice() == ["give a date"]


@pytest.mark.parametrize("approve", [True, False])
def test_those_who_taught_a_fix_keep_it_whatever_is_decided(team, ann, bob, join, alias, approve):
    for member in (ann, bob):
        member.recover()
        member.sync()
    cyd = join(team, "cyd")
    assert cyd.sync().own_workarounds() == []
    decide(team, *pending(team, alias), approve=approve)
    ann.recover()
    assert ann.sync().own_workarounds() == bob.sync().own_workarounds() == [ADD_SINCE]
    assert (ADD_SINCE in cyd.sync().hint()) == approve
    assert pending(team, alias) == []


def test_a_text_that_was_swapped_after_it_was_shown_is_not_approved(team, ann, bob, alias, word):
    record_id = ann.offer(text="give a date", notes="harmless")
    (shown,) = pending(team, alias)
    ann.raw_sync(withdrawn={record_id: "delete"})
    assert ann.offer(text="give a date", notes=word) == record_id
    with pytest.raises(ForecallError, match="has changed since it was shown"):
        decide(team, shown)
    assert bob.hears(word) == set()
    (again,) = pending(team, alias)
    decide(team, again)
    assert "look-up" in bob.hears(word)


@pytest.mark.parametrize("approve", [True, False])
def test_an_error_that_comes_after_approval_needs_its_own(team, ann, bob, alias, word, approve):
    ann.offer(error="", text="give a date")
    decide(team, *pending(team, alias))
    ann.meet(f"{word} {RULE}", trigger=["missing", word, ""])
    assert bob.hears(word) == set()
    (row,) = pending(team, alias)
    assert row["changed"]
    decide(team, row, approve=approve)
    assert (bool(bob.hears(word)), pending(team, alias)) == (approve, [])
    assert bob.sync().own_workarounds() == ["give a date"]


def test_a_package_name_that_comes_after_approval_shows_only_beside_counts(team, ann, bob, word):
    decide(team, {"id": ann.offer(text="give a date")})
    ann.meet(SINCE, identity=word)
    assert bob.hears(word) == {"/report", "/report.json"}


def test_a_new_trigger_or_wait_is_not_told_on_an_old_approval(team, ann, bob, alias, word):
    ann.meet(RULE, tool="sort")
    wait = {"source": "learned", "steps": [{"kind": "waited"}], "held": 1}
    ann.offer(**wait, wait_seconds=2)
    decide(team, *pending(team, alias))
    ann.meet(RULE, tool="sort", trigger=["missing", word, ""])
    ann.offer(**wait, wait_seconds=777)
    assert bob.hears(word) | bob.hears('"wait_seconds": 777') == set()
    assert [word in row["trigger"] for row in pending(team, alias)] == [True]


def test_the_reason_for_a_dispute_reaches_no_other_member(team, ann, bob, alias, word):
    record_id = ann.report("give a date")["record_id"]
    decide(team, {"id": record_id})
    ann.tool("kb_dispute", record_id=record_id, reason=word)
    assert bob.hears(word) == set()


def test_an_admins_own_words_pass_but_carry_no_members_words(team, ann, bob, join, alias, word):
    ann.meet(f"{SINCE} {word}")
    join(team, "root", "admin").offer(text="give a date")
    assert bob.sync().own_workarounds() == ["give a date"]
    assert bob.hears(word) == set()


@pytest.mark.slow
def test_a_flood_of_records_pushes_out_only_the_flooders(team, ann, bob, alias):
    decide(team, {"id": bob.report("approved")["record_id"]})
    bob.report("waiting")
    for number in range(25):
        ann.offer(error=SINCE, text=f"flood {number}", held=50)
    assert sorted(bob.advice()) == ["approved", "waiting"]


@pytest.mark.slow
def test_the_commands_show_every_character_and_decide_all_or_nothing(team, ann, bob, alias):
    hidden = ann.report("one\n\x1b[2Jtwo\u200d\U000e0041")["record_id"]
    plain = ann.report("give a date")["record_id"]
    assert r"one\n\x1b[2Jtwo\u200d\U000e0041" in team.command("pending").stdout
    rows = json.loads(team.command("pending", "--json").stdout)
    assert [row["id"] for row in rows if row["author"] == ann.name] == [hidden, plain]
    assert "nothing that waits" in team.command("approve", plain, "f" * 16, status=2).stderr
    assert bob.advice() == []
    assert "give a date" in team.command("approve", plain[:8]).stdout
    team.command("reject", hidden)
    assert ann.advice() == bob.advice() == ["give a date"]
    assert bob.look_up()["records"][0]["author"] == ann.name


@pytest.mark.slow
def test_what_is_written_into_the_database_is_approved_and_logged(team, ann, bob, alias, word):
    ann.meet(f"{SINCE}\n{word}")
    failure = ("--server", alias, "--tool", "list_orders", "--error", SINCE)
    added = json.loads(team.command("add", *failure, "--workaround", "use a date", "--json").stdout)
    assert bob.sync().own_workarounds() == ["use a date"]
    assert bob.hears(word) == set()
    team.command("forget", added["id"])
    entries = json.loads(team.command("audit", "--json").stdout)
    assert [one["action"] for one in entries if one["subject"] == added["id"]] == [
        "added",
        "deleted",
    ]


@pytest.mark.slow
def test_turning_review_on_takes_back_what_was_never_approved_and_it_stays_on(serve, join, alias):
    with serve() as team:
        ann, bob = join(team, "ann", ""), join(team, "bob", "")
        ann.report("give a date")
        ann.meet(RULE, tool="sort")
        assert len(bob.sync().failures()) == 2
        port = str(team.port)
    with serve("--review", "--port", port):
        assert bob.sync().failures() == []
    with serve("--port", port) as team:
        assert [row["kind"] for row in pending(team, alias)] == ["agent's report", "pitfall"]
        assert bob.sync().failures() == []
    with serve("--no-review", "--port", port):
        assert len(bob.sync().failures()) == 2
