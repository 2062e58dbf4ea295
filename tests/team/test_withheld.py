"""A member is told when its teammates do not get what it sent."""

import pytest

from forecalld.sharing import withheld
from tests.support.sensor import Sensor
from tests.team.people import decide, pending

OPTIONS = ("--review",)


def write_note(member, text):
    note = member.request("kb.note", server=member.alias, text=text, share_with=member.team.origin)
    return note["id"]


def reasons(member):
    return withheld.reasons(member.sync().db, member.team.origin)


def test_an_author_hears_what_became_of_each_note(team, join, alias):
    ann, bob = join(team, "ann"), join(team, "bob")
    good, bad = write_note(ann, "good"), write_note(ann, "bad")
    assert reasons(ann) == {good: "pending", bad: "pending"}
    assert bob.raw_sync()["withheld"] == {}
    waiting = {row["text"]: row for row in pending(team, alias)}
    decide(team, waiting["bad"], approve=False)
    assert reasons(ann) == {good: "pending", bad: "rejected"}
    decide(team, waiting["good"])
    assert reasons(ann) == {bad: "rejected"}


def test_a_readers_note_is_discarded_until_it_is_sent_with_a_members_key(team, join):
    reader = join(team, "reader", "reader")
    note = write_note(reader, "mine")
    assert reasons(reader) == {note: "discarded"}
    assert withheld.is_read_only(reader.db, team.origin)
    reader.key = team.new_key(role="member")
    assert reasons(reader) == {note: "discarded"}
    assert not withheld.is_read_only(reader.db, team.origin)
    write_note(reader, "mine")
    assert reasons(reader) == {note: "pending"}


@pytest.mark.slow
def test_the_commands_say_what_teammates_do_not_get(team, home, alias):
    machine = Sensor(home)
    machine.point_at(team.url, team.new_key(role="reader"))
    assert home.run("flush").stdout == "The queue is empty.\n"
    said = home.run("kb", "note", "--server", alias, "first").stdout
    assert "may only read" in said
    assert "shared there" not in said
    home.run("flush")
    machine.point_at(team.url, team.new_key(role="member"))
    home.run("flush")
    assert "shared there" in home.run("kb", "note", "--server", alias, "second").stdout
    home.run("flush")
    listed = home.json("kb", "list", "--server", alias)
    assert {one["text"]: one["withheld"] for one in listed} == {
        "first": "discarded",
        "second": "pending",
    }
    decide(team, *pending(team, alias), approve=False)
    home.run("flush")
    assert "not shared: rejected by an admin" in home.run("kb", "list").stdout
