import time
import uuid
from contextlib import ExitStack, closing, contextmanager

import pytest

from tests.support.home import Home
from tests.support.kb_fixtures import ENGINES, cluster, db, db_address
from tests.support.kb_machine import daemon_database
from tests.support.team import TeamServer
from tests.team.people import Member

__all__ = ["cluster", "db", "db_address"]


@contextmanager
def _serving(home, address, *options):
    server = TeamServer(home, address, *options)
    try:
        yield server.ready()
    finally:
        server.stop()


@pytest.fixture(scope="module", params=ENGINES)
def team(request, tmp_path_factory):
    """One server for a module's tests, with its OPTIONS. Each test has a server name of its own."""
    home = Home(tmp_path_factory.mktemp("server"))
    address = request.param == "postgres" and request.getfixturevalue("cluster").new_database()
    with _serving(home, address, *request.module.OPTIONS) as server:
        yield server
    home.close()


@pytest.fixture
def serve(make_home, db_address):
    """For a test that starts servers itself, one after another on one database."""
    home = make_home("server")
    return lambda *options: _serving(home, db_address, *options)


@pytest.fixture
def alias():
    return "shop_" + uuid.uuid4().hex[:6]


@pytest.fixture
def join(tmp_path, alias):
    with ExitStack() as stack:

        def make(team, name, role="member"):
            own = stack.enter_context(closing(daemon_database(tmp_path / f"{time.time_ns()}.db")))
            return Member(own, team, f"{name} of {alias}", role, alias)

        yield make
