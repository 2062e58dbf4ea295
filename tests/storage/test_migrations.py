"""Upgrades, tried on a copy of the product to which a next version of the KB has been added."""

import shutil
import signal
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import pytest

from forecalld import paths
from forecalld.control import daemon_client
from forecalld.errors import ForecallError
from forecalld.search.storage import Store
from forecalld.storage import migrations
from forecalld.storage.database import SCHEMA_VERSION, Database
from forecalld.team import team_database

NEXT_VERSION = """
def _backfill(db):
    import os
    db.execute("UPDATE kb_revision SET added = 7")
    if os.environ.get("DIE_HALF_WAY"):
        os.kill(os.getpid(), 9)

for _list in (DAEMON, TEAM):
    _list[latest(_list) + 1] = ("ALTER TABLE kb_revision ADD COLUMN added INTEGER", _backfill)
"""
OPEN = {
    "forecall.db": "from forecalld.storage.daemon_database import *; open_database()",
    "team.db": "from forecalld.team.team_database import *\nwith opened(''): pass",
}
READ = """from forecalld.storage.database import reading
with reading() as db: print(db.query("SELECT added FROM kb_revision"))"""


class Copy:
    def __init__(self, folder, state):
        self.folder, self.state = folder, state
        for package in ("forecalld", "hook", "redaction"):
            shutil.copytree(Path(paths.package_root(), package), folder / package)

    def upgrade(self):
        with (self.folder / "forecalld/storage/migrations.py").open("a") as file:
            file.write(NEXT_VERSION)

    def run(self, program, **variables):
        env = {"HOME": str(self.folder), "FORECALL_HOME": str(self.state), **variables}
        command = [sys.executable, "-c", program]
        return subprocess.run(command, cwd=self.folder, env=env, capture_output=True, text=True)


@pytest.fixture
def state(tmp_path, monkeypatch):
    monkeypatch.setenv("FORECALL_HOME", str(tmp_path / "state"))
    yield paths.make_state_folder()
    daemon_client.stop()


@pytest.fixture
def product(tmp_path, state):
    return Copy(tmp_path / "product", state)


def contents(file):
    with closing(sqlite3.connect(file)) as db:
        return db.execute("PRAGMA user_version").fetchone()[0], list(db.iterdump())


@pytest.mark.parametrize("database", [migrations.DAEMON, migrations.TEAM], ids=["daemon", "team"])
def test_every_step_of_the_kb_is_in_both_databases_in_order(database):
    wanted = list(migrations.steps_since(0, [migrations.KB]))
    assert [step for step in migrations.steps_since(0, [database]) if step in wanted] == wanted
    assert list(database) == list(range(1, len(database) + 1))


@pytest.mark.slow
@pytest.mark.parametrize("name", OPEN)
def test_a_migration_killed_half_way_changes_nothing_and_runs_again(product, state, name):
    assert product.run(OPEN[name]).stderr == ""
    before = contents(state / name)
    product.upgrade()
    assert product.run(OPEN[name], DIE_HALF_WAY="1").returncode == -signal.SIGKILL
    assert contents(state / name) == before
    assert product.run(OPEN[name]).stderr == ""
    version, dump = contents(state / name)
    assert version == before[0] + 1
    assert 'INSERT INTO "kb_revision" VALUES(0,7);' in dump


@pytest.mark.slow
@pytest.mark.parametrize("old_daemon", ["none", "of another installation", "of this installation"])
def test_a_command_has_the_daemon_migrate_an_old_file(product, old_daemon):
    product.run(OPEN["forecall.db"])
    if old_daemon == "of another installation":
        daemon_client.start()
    elif old_daemon == "of this installation":
        assert product.run("from forecalld.control.daemon_client import *; start()").stderr == ""
    product.upgrade()
    read = product.run(READ)
    assert (read.stdout, read.stderr) == ("[(7,)]\n", "")


def test_a_step_that_fails_undoes_the_steps_before_it(tmp_path):
    first = {1: ["CREATE TABLE a (x)"]}
    with closing(Database(tmp_path / "a.db")) as db:
        db.migrate(first)
        with pytest.raises(sqlite3.OperationalError):
            db.migrate({**first, 2: ["INSERT INTO a VALUES (1)"], 3: ["nonsense"]})
        assert (db.version, db.query("SELECT * FROM a")) == (1, [])


def test_each_database_has_a_version_of_its_own(state):
    ahead = {version: [f"CREATE TABLE t{version} (x)"] for version in range(1, SCHEMA_VERSION + 2)}
    for _ in range(2):
        with closing(Store("trial", ahead)) as store, store.use() as db:
            assert db.version == SCHEMA_VERSION + 1
    with pytest.raises(ForecallError, match="reads up to 1"), Store("trial", {1: []}).use():
        pass
    with team_database.opened("") as db:
        assert db.version == migrations.latest(migrations.TEAM)
