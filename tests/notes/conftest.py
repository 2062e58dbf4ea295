import time
import uuid
from contextlib import ExitStack, closing

import pytest

from forecalld.kb import inventory
from forecalld.pipeline.advisor import Start
from tests.support.kb_fixtures import cluster, db, db_address
from tests.support.kb_machine import SINCE, Machine, daemon_database

__all__ = ["cluster", "db", "db_address"]


class Person(Machine):
    """Works in `folder`, and reaches the KB through the daemon's requests."""

    folder = ""

    def note(self, text, server="shop", **more):
        return self.request("kb.note", server=server, text=text, keep_original=True, **more)["id"]

    def ban(self, *ids):
        return self.request("kb.ban", ids=list(ids), folder=self.folder)

    def unban(self, *ids):
        return self.request("kb.unban", ids=list(ids), folder=self.folder)

    def advise(self, agent, project="project", **moment):
        return super().advise(agent, project, folder=self.folder, **moment)

    def fail(self, error, **changes):
        """As `call`, with the raw error at hand as it is for a hook."""
        recorded = self.record(self.observe({}, error, **changes))
        return self.advise(recorded.call.agent, calls=[recorded], errors={recorded.call.id: error})

    def start(self, *servers, **moment):
        configured = [(server, "") for server in servers or ["shop"]]
        return self.advise(uuid.uuid4().hex, start=Start(configured), **moment)

    def look_up(self, **changes):
        arguments = {"server": "shop", "tool": "list_orders", "error_text": SINCE, **changes}
        return self.request(
            "kb.tool", name="kb_lookup", caller="agent", arguments=arguments, folder=self.folder
        )

    def listed(self, kind):
        return [one for one in inventory.entries(self.db, (), time.time()) if one.kind == kind]


@pytest.fixture
def new_person(tmp_path):
    with ExitStack() as stack:

        def make(**options):
            own = daemon_database(tmp_path / f"{uuid.uuid4().hex}.db")
            return Person(stack.enter_context(closing(own)), **options)

        yield make


@pytest.fixture
def person(new_person):
    return new_person()
