"""A team's database goes back to a backup, under a server that keeps running or a new one."""

import sqlite3
from contextlib import ExitStack, closing

import pytest

from forecalld.kb import editing, offers, queries
from forecalld.kb.store import notes, records, revisions
from tests.kb.test_team import ORIGIN, Member
from tests.support.kb_machine import daemon_database


class Team:
    def __init__(self, folder, stack, restarts):
        self._folder, self._stack, self._restarts = folder, stack, restarts
        self.db = self._open("team")
        self.ann, self.bob = (Member(self._open(key), self.db, key) for key in ("ann", "bob"))

    def _open(self, name):
        return self._stack.enter_context(closing(daemon_database(self._folder / name)))

    def _copy(self, source, target):
        with (
            closing(sqlite3.connect(self._folder / source)) as old,
            closing(sqlite3.connect(self._folder / target)) as new,
        ):
            old.backup(new)

    def back_up(self):
        self._copy("team", "backup")

    def restore(self):
        self._copy("backup", "team")
        if self._restarts:
            self.restart()

    def restart(self):
        self.db = self.ann.server_db = self.bob.server_db = self._open("team")

    def agreed(self):
        """The tools that have a workaround, which must be the same everywhere."""
        for member in (self.ann, self.bob) * 2:
            member.sync()
        assert helped(self.db) == helped(self.ann.db) == helped(self.bob.db)
        return helped(self.db)


def helped(db):
    return {
        group["tool"]: workaround["held"]
        for group in queries.failure_groups(db)
        for workaround in group["workarounds"]
        if workaround["state"] != "disputed"
    }


def learn(member, *tools):
    for tool in tools:
        member.recover(tool=tool)
    member.sync()


@pytest.fixture(params=["restarts", "keeps running"])
def team(request, tmp_path):
    with ExitStack() as stack:
        team = Team(tmp_path, stack, request.param == "restarts")
        learn(team.ann, "old")
        team.bob.sync()
        yield team


@pytest.mark.parametrize("later", [0, 1, 2, 3])
def test_members_converge_however_far_the_restored_database_has_moved_on(team, later):
    team.back_up()
    learn(team.bob, "lost_a", "lost_b")
    team.restore()
    new = [f"new_{number}" for number in range(later)]
    learn(team.ann, *new)
    assert team.agreed() == dict.fromkeys(["old", "lost_a", "lost_b", *new], 1)


def test_the_same_backup_can_be_restored_twice(team):
    team.back_up()
    for member, tool in ((team.bob, "first"), (team.ann, "second")):
        learn(member, tool)
        team.restore()
    assert team.agreed() == {"old": 1, "first": 1, "second": 1}


def test_a_dispute_outlives_the_restore(team):
    team.back_up()
    learn(team.ann, "lost")
    for record in records.undisputed(team.db):
        records.dispute(team.db, record.id, "")
    team.ann.sync()
    team.restore()
    assert team.agreed() == {}


def test_a_fix_that_was_deleted_before_the_backup_and_learned_again_comes_back(team):
    editing.forget(team.db, [records.undisputed(team.db)[0].id], tell_team=False)
    assert team.agreed() == {}
    team.back_up()
    learn(team.ann, "lost")
    learn(team.ann, "old")
    team.restore()
    assert team.agreed() == {"old": 1, "lost": 1}


def test_neither_a_restart_nor_a_cursor_of_the_first_release_starts_a_member_afresh(team):
    team.restart()
    learn(team.bob, "new")
    team.ann.sync()
    released = f"{notes.database_id(team.db)}:{revisions.latest(team.db)}"
    offers.write_cursor(team.ann.db, ORIGIN, released)
    assert len(team.ann.sync().sent) == 1
