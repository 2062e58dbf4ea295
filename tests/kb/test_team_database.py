import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from forecalld.errors import ForecallError
from forecalld.kb.store import revisions
from forecalld.team import keys
from forecalld.team.team_database import opened
from tests.support.kb_machine import daemon_database, look_up, report
from tests.support.postgres import free_port


def test_servers_that_start_together_migrate_once_and_lose_no_write(db_address):
    together = threading.Barrier(4)

    def start(number):
        together.wait()
        with opened(db_address) as db:
            report(db, f"workaround {number}")

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(start, range(4)))
    with opened(db_address) as db:
        assert len(look_up(db)) == revisions.latest(db) == 4


def test_a_failed_transaction_leaves_nothing(db):
    def write_and_fail():
        with db.transaction():
            report(db)
            raise KeyError

    with pytest.raises(KeyError):
        write_and_fail()
    assert look_up(db) == []


def test_a_newer_database_is_refused(db, db_address):
    is_postgres = db_address.startswith("postgresql:")
    db.execute(
        "INSERT INTO forecall_versions VALUES (99)" if is_postgres else "PRAGMA user_version = 99"
    )
    with pytest.raises(ForecallError, match="newer Forecall"), opened(db_address):
        pass


def test_keys_are_stored_hashed_and_stop_when_revoked(db):
    key = keys.create(db, "ann", 0, 1.0)
    assert keys.find(db, key).name == "ann"
    assert key[9:] not in str(db.query("SELECT * FROM team_keys"))
    with pytest.raises(ForecallError, match="already"):
        keys.create(db, "ann", 0, 2.0)
    keys.revoke(db, "ann", 3.0)
    assert keys.find(db, key) is None
    assert keys.find(db, keys.create(db, "ann", 0, 4.0))


def test_another_kind_of_file_is_left_untouched(tmp_path):
    daemon_database(tmp_path / "daemon.db").close()
    (tmp_path / "notes.txt").write_text("some notes\n" * 20)
    for file in (tmp_path / "daemon.db", tmp_path / "notes.txt"):
        before = file.read_bytes()
        with pytest.raises(ForecallError, match=r"not a (team's )?database"), opened(str(file)):
            pass
        assert file.read_bytes() == before


@pytest.mark.parametrize(
    "form",
    [
        "mysql://kb:{}@127.0.0.1/kb",
        "postgresql://kb:{}@127.0.0.1:{}/kb",
        "postgresql://kb:{}%zz@[/",
    ],
)
def test_a_bad_address_is_explained_without_its_password(form):
    pytest.importorskip("psycopg")
    password = "swordfish"
    with pytest.raises(ForecallError) as refused, opened(form.format(password, free_port())):
        pass
    assert password not in str(refused.value) + refused.value.hint
