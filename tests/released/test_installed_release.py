"""The released commit, really installed, beside today's code. These download packages."""

import os
import sys
from pathlib import Path

import pytest

from tests.released import front_door, release
from tests.released.front_door import recover, serving, use_installation
from tests.released.stored import SINCE
from tests.support import events
from tests.support.waiting import wait_until

pytestmark = [pytest.mark.slow, pytest.mark.timeout(900)]
TODAY = Path(sys.executable).parent


@pytest.fixture(scope="module")
def source(tmp_path_factory):
    if not release.is_in_history():
        missing = pytest.fail if os.environ.get("FORECALL_TEST_EVERYTHING") else pytest.skip
        missing(f"needs commit {release.COMMIT}; `git fetch --unshallow` brings it")
    return release.unpack(tmp_path_factory.mktemp("source"))


@pytest.fixture(scope="module")
def released(source, tmp_path_factory):
    """The folder of the released commands."""
    return release.install(source, tmp_path_factory.mktemp("released"))


def join(home, url, key):
    (home.path / ".claude").mkdir()
    home.run("setup", "--url", url, "--key", key, "--sensor", "--hook")
    return home


def test_a_running_daemon_is_upgraded_and_loses_nothing(source, home, kb, tmp_path):
    environment = tmp_path / "environment"
    join(use_installation(home, release.install(source, environment)), kb.url, kb.key)
    kb.respond = lambda _: 503
    recover(home, "list_orders", SINCE, after={"since": "2026-01-01"})
    for number in range(20):
        events.run_hook(home, events.call(tool=f"tool_{number}", error="It broke"))
    queued = [entry["body"] for entry in home.json("log")]
    groups = {group["id"] for group in home.json("failures")}
    launcher, old_daemon = (home.state / "forecall-hook").read_bytes(), home.daemon_pid()
    assert (len(queued), len(groups)) == (22, 21)
    assert old_daemon

    release.install(release.ROOT, environment)
    events.run_hook(home, events.call(tool="during", error="It broke"))
    wait_until(lambda: home.daemon_pid() not in (None, old_daemon), what="the next daemon")
    events.run_hook(home, events.call(tool="after", error="It broke"))

    assert "since" in front_door.told_fix(home, "list_orders")
    assert (home.state / "forecall-hook").read_bytes() == launcher
    assert groups < {group["id"] for group in home.json("failures")}
    kb.respond = lambda _: 202
    home.run("flush")
    assert len(kb.bodies) == 24
    assert [body for body in queued if body not in kb.bodies] == []
    assert {"during", "after"} < {body["tool"] for body in kb.bodies}
    status = home.json("status")
    assert (status["calls"]["seen"], status["queue"]["waiting"], status["dropped"]) == (24, 0, {})


@pytest.mark.parametrize("server_version", ["today", "released"])
def test_members_of_both_versions_share_through_either_server(released, make_home, server_version):
    installations = {"today": TODAY, "released": released}
    host = use_installation(make_home("host"), installations[server_version])
    where = ("--db", host.path / "team.db")
    keys = {
        name: host.run("kb", "keys", "create", name, *where).stdout.strip()
        for name in installations
    }
    with serving(host, where[1]) as server:
        new, old = (
            join(use_installation(make_home(name), folder), server.url, keys[name])
            for name, folder in installations.items()
        )
        recover(old, "list_orders", SINCE, after={"since": "2026-01-01"})
        recover(new, "refund", "`reason` is required", after={"reason": "late"})
        for member in (old, new, old):
            member.run("flush")

        fixes = {"list_orders": [("added", "since")], "refund": [("added", "reason")]}
        assert front_door.steps_by_tool(host, *where) == fixes
        counts = {group["tool"]: group["count"] for group in host.json("failures", *where)}
        assert counts == {"list_orders": 1, "refund": 1}
        for member in (old, new):
            assert front_door.steps_by_tool(member) == fixes
            status = member.json("status")
            assert (status["queue"]["sent"], status["queue"]["waiting"], status["dropped"]) == (
                2,
                0,
                {},
            )
        assert "since" in front_door.told_fix(new, "list_orders")
        assert "reason" in front_door.hint_for(old, "refund", "`reason` is required")

        # Each withdraws its own fix, and the other hears of it.
        for member, tool in ((old, "list_orders"), (new, "refund")):
            [group] = member.json("failures", "--tool", tool)
            member.run("kb", "forget", group["workarounds"][0]["id"])
        for member in (old, new, old):
            member.run("flush")
        assert front_door.steps_by_tool(old) == front_door.steps_by_tool(new) == {}


def test_members_of_the_release_work_under_review_with_its_keys(released, make_home):
    host = use_installation(make_home("host"), released)
    where = ("--db", host.path / "team.db")
    keys = {name: host.run("kb", "keys", "create", name, *where).stdout.strip() for name in "ab"}
    use_installation(host, TODAY)
    keys["reader"] = host.run(
        "kb", "keys", "create", "r", "--role", "reader", *where
    ).stdout.strip()
    with serving(host, where[1], "--review") as server:
        ann, bob, reader = members = [
            join(use_installation(make_home(name), released), server.url, key)
            for name, key in keys.items()
        ]

        def fixes_after_syncing():
            for member in (bob, *members):
                member.run("flush")
            return [front_door.steps_by_tool(member) for member in members]

        fix = {"list_orders": [("added", "since")]}
        recover(ann, "list_orders", SINCE, after={"since": "2026-01-01"})
        events.run_hook(reader, events.call())
        assert fixes_after_syncing() == [fix, {}, {}]
        [row] = host.json("kb", "pending", *where)
        host.run("kb", "approve", row["id"], *where)
        assert (row["author"], fixes_after_syncing()) == ("a", [fix, fix, fix])
        assert "since" in front_door.hint_for(bob, "list_orders", SINCE)

        bob.run("kb", "forget", row["id"])
        assert fixes_after_syncing() == [fix, {}, fix]
        ann.run("kb", "forget", row["id"])
        assert fixes_after_syncing() == [{}, {}, {}]
