"""A database that the first release wrote gains authors and roles, wholly or not at all."""

import signal
import subprocess
import sys
from contextlib import closing

import pytest

from forecalld.kb.rights import Rights
from forecalld.kb.store import records
from forecalld.team import keys, team_database
from tests.released import stored
from tests.support.postgres import Cluster

DIE_HALF_WAY = """
import os, sys
from forecalld.storage.migrations import TEAM
from forecalld.team.team_database import opened

TEAM[3] = (*TEAM[3][:-2], lambda db: os.kill(os.getpid(), 9), *TEAM[3][-2:])
with opened(sys.argv[1]):
    pass
"""


def check_upgraded(address):
    with team_database.opened(address) as db:
        key = keys.find(db, stored.KEYS["ann"])
        rights = Rights(key.name, key.role)
        assert (rights.may_write, rights.may_delete_any, rights.is_admin) == (True, True, False)
        names = {one.id: one.name for one in keys.listed(db)}
        by_keys = [record for record in records.revised_since(db, 0) if record.author in names]
        assert {record.author_name == names[record.author] for record in by_keys} == {True}


def test_its_keys_keep_their_rights_and_its_records_show_their_authors(tmp_path):
    check_upgraded(stored.restore_team(tmp_path))


@pytest.mark.slow
@pytest.mark.real
def test_postgresql_is_left_as_it_was_by_a_migration_that_is_killed_half_way():
    import psycopg

    def layout():
        columns = """SELECT table_name, column_name FROM information_schema.columns
            WHERE table_schema = 'public' ORDER BY 1, 2"""
        with psycopg.connect(url) as db:
            return [db.execute(sql).fetchall() for sql in (columns, "TABLE forecall_versions")]

    with closing(Cluster()) as cluster:
        url = f"postgresql://kb@127.0.0.1:{cluster.port}/postgres"
        stored.restore_postgres(url)
        before = layout()
        killed = subprocess.run([sys.executable, "-c", DIE_HALF_WAY, url])
        assert (killed.returncode, layout()) == (-signal.SIGKILL, before)
        check_upgraded(url)
        assert layout() != before
