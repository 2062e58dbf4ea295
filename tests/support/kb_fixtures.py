"""Fixtures that run a test on both databases. PostgreSQL's half is slow, and left to .ci/run."""

import pytest

from forecalld.team import team_database
from tests.support.postgres import Cluster

ENGINES = ["sqlite", pytest.param("postgres", marks=[pytest.mark.slow, pytest.mark.real])]


@pytest.fixture(scope="session")
def cluster():
    started = Cluster()
    yield started
    started.close()


@pytest.fixture(params=ENGINES)
def db_address(request, tmp_path):
    if request.param == "postgres":
        return request.getfixturevalue("cluster").new_database()
    return str(tmp_path / "team.db")


@pytest.fixture
def db(db_address):
    with team_database.opened(db_address) as opened:
        if not db_address.startswith("postgresql:"):
            opened.query("PRAGMA synchronous = OFF")
        yield opened
