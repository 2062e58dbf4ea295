"""Today's code opens what the release stored, and finds everything in it."""

import json
import shutil
import subprocess
from contextlib import closing
from datetime import UTC, datetime

import pytest

from forecalld import config
from forecalld.search import session
from tests.released import front_door, stored
from tests.released.front_door import serving, stdio_tool
from tests.released.stored import FIXTURES, KEYS, facts
from tests.support import events, postgres

# The copy's times are moved, and a report's window moves with today's date.
DATES = {"at", "from", "to", "daily", "last_called", "lintedAt"}
# Sentences and judgements that are made when a command runs, and are not stored.
JUDGEMENTS = {"concerns", "faded"}


def missing(released, today, place=""):
    """Each part of the released answer that today's lacks. Today's may say more, in any order."""
    if isinstance(released, dict) and isinstance(today, dict):
        for key, value in released.items():
            is_wording = key == "text" and released.get("steps")
            if key not in today:
                yield f"{place}.{key} is missing"
            elif not (key in DATES | JUDGEMENTS or key.endswith("_at") or is_wording):
                yield from missing(value, today[key], f"{place}.{key}")
    elif isinstance(released, list) and isinstance(today, list) and len(released) == len(today):
        for number, item in enumerate(released):
            tries = (list(missing(item, other, f"{place}[{number}]")) for other in today)
            yield from min(tries, key=len)
    elif released != today:
        yield f"{place} was {released!r}, and is {today!r}"


def assert_holds(today, released):
    assert not (lost := list(missing(released, today))), "\n".join(lost)


def released_export():
    return json.loads((FIXTURES / "export.json").read_text())["groups"]


@pytest.fixture
def member(home, kb):
    """The released home, whose team's server is down."""
    kb.key, kb.respond = KEYS["ann"], lambda _: 503
    stored.restore_home(home, kb.url.removesuffix("/mcp"))
    return home


def test_the_comparison_notices_a_lost_record_count_or_key():
    released = [{"id": "a", "held": 1, "steps": [1]}, {"id": "b"}]
    assert not list(missing(released, [{"id": "b", "new": 1}, released[0]]))
    assert list(missing(released, released[:1]))
    assert list(missing(released, [{"id": "a", "held": 2}, {"id": "b"}])) == [
        "[0].held was 1, and is 2",
        "[0].steps is missing",
    ]


def test_the_database_has_its_groups_and_records(member):
    # No daemon has run yet, so the first command meets the file as the release left it.
    assert_holds(member.json("failures"), facts()["member"]["failures"])
    groups = front_door.export(member)["groups"]
    assert_holds(groups, released_export())
    records = [record for group in groups for record in group["records"]]
    kinds = {step["kind"] for record in records for step in record["steps"]}
    assert kinds == {"added", "dropped", "retyped", "changed", "called", "waited"}
    assert {record["source"] for record in records} == {"learned", "reported", "added"}
    assert sum(record["disputed"] for record in records) == 1


def test_the_database_has_its_usage_counters_queue_and_watch(member):
    released = facts()["member"]
    assert_holds(member.json("report"), released["report"])
    assert_holds(member.json("log"), released["log"])
    counters = {key: released["status"][key] for key in ("calls", "queue", "dropped", "sensor")}
    assert_holds(member.json("status"), counters)
    watched = {**released["watch list"][0], "path": str(member.path / "server/tools.json")}
    assert_holds(member.json("watch", "list"), [watched])


def test_a_known_failure_joins_its_stored_group_and_gets_its_fix(member):
    [before] = member.json("failures", "--tool", "list_orders")
    events.run_hook(member, events.call("shop", "list_orders", error=stored.SINCE))
    [after] = member.json("failures", "--tool", "list_orders")
    assert (after["id"], after["count"]) == (before["id"], 2)
    assert after["workarounds"][0]["told_as"] == "adding `since` (string)"
    assert "“admin” rôle" in front_door.hint_for(member, "purge", "403 Forbidden")
    start = events.captured("claude-code-session-start", cwd=events.call()["cwd"])
    assert "shop" in events.hint_in(events.run_hook(member, start))


def test_the_queue_is_delivered_as_it_was_queued(member, kb):
    kb.respond = lambda _: 202
    member.run("flush")
    queued = [entry["body"] for entry in facts()["member"]["log"]]
    # Events are sent side by side, so they arrive in any order.
    assert sorted(map(json.dumps, kb.bodies)) == sorted(map(json.dumps, queued))
    assert_holds(member.json("status"), {"queue": {"waiting": 0, "sent": 17}})


def test_a_codex_transcript_is_read_on_from_its_bookmark(member):
    transcript = member.path / stored.TRANSCRIPT
    read = transcript.read_text()
    new = json.loads(read) | {"timestamp": datetime.now(UTC).isoformat()}
    # Under another id, the line before the bookmark would be counted if it were read again.
    transcript.write_text(
        f"{read.replace('call_0', 'call_1')}{json.dumps(new)}\n".replace("call_0", "call_2")
    )
    events.run_hook(member, events.captured("codex-stop", transcript_path=str(transcript)))
    assert member.json("failures", "--tool", "is_error")[0]["count"] == 2


@pytest.mark.slow
def test_unsent_records_reach_the_team_and_private_ones_do_not(home, make_home, tmp_path):
    host, database = make_home("host"), stored.restore_team(tmp_path)
    before = front_door.steps_by_tool(host, "--db", database)
    with serving(host, database) as server:
        stored.restore_home(home, server.origin)
        home.run("flush")
    assert front_door.steps_by_tool(host, "--db", database) == before | {
        "refund": [("added", "reason")]
    }
    tools = {group["tool"] for group in host.json("failures", "--db", database)}
    assert not tools & {"payroll", "get_stock", "purge"}
    assert_holds(front_door.export(home)["groups"], released_export())


def check_team(home, database, released):
    where = ("--db", database)
    assert_holds(home.json("failures", *where), released["failures"])
    assert_holds(home.json("kb", "keys", "list", *where), released["keys"])
    assert_holds(front_door.export(home, *where)["groups"], released["export"]["groups"])
    with serving(home, database) as server:
        assert server.post("/sensor/batch", KEYS["left"], stored.BATCH).status_code == 401
        [result] = server.post("/sensor/batch", KEYS["bob"], stored.BATCH).json()["results"]
        assert result["status"] == "duplicate"
        failure = {"server": "shop", "tool": "save_cart", "error_text": "409 Conflict"}
        [record] = server.tool(KEYS["ann"], "kb_lookup", **failure)["records"]
        assert (record["workaround"], record["state"]) == ("Reload it first.", "reproduced")
        # Its author and its one voter are remembered, so neither can verify it.
        for name in ("ann", "bob"):
            vote = {"record_id": record["record_id"], "outcome": "worked"}
            assert server.tool(KEYS[name], "kb_confirm", **vote)["state"] == "reproduced"


@pytest.mark.slow
def test_a_teams_file_has_its_keys_records_and_receipts(home, tmp_path):
    check_team(home, stored.restore_team(tmp_path), facts()["sqlite"])


@pytest.mark.real
def test_a_teams_postgresql_dump_has_its_keys_records_and_receipts(home):
    with closing(postgres.Cluster()) as cluster:
        url = f"postgresql://kb@127.0.0.1:{cluster.port}/postgres"
        stored.restore_postgres(url)
        check_team(home, url, facts()["postgres"])


def test_an_export_is_imported_whole(home, tmp_path):
    home.run("kb", "import", stored.restore_export(tmp_path))
    assert_holds(front_door.export(home)["groups"], released_export())


def test_every_setting_keeps_its_value(home):
    home.state.mkdir(parents=True)
    shutil.copy(FIXTURES / "every-setting.toml", home.state / "config.toml")
    first, second, third = (datetime(2026, 1, day, tzinfo=UTC) for day in (1, 2, 3))
    expected = {
        "sensor": {
            "enabled": True,
            "send": "shapes",
            "without": ("cursor",),
            "paused_from": second,
            "paused_until": third,
        },
        "kb": {"local": False, "key_client": "codex", "since": first, "max_megabytes": 120},
        "queue": {"max_megabytes": 2.5, "max_days": 3},
        "ignore": {
            "servers": ("npm:@acme/hr-*",),
            "tools": ("drive/export_*",),
            "projects": ("~/clients",),
        },
        "redact": {"words": ("Bluebird",), "patterns": (r"TICKET-\d+",)},
        "network": {
            "proxy": "http://proxy.example.com:3128",
            "no_proxy": "example.com",
            "ca_file": "/etc/acme/ca.pem",
            "ca_folder": "/etc/acme/certs",
        },
        "daemon": {"idle_minutes": 5},
        "watch": {"notify": False},
        "search": {"dump_folder": "/srv/lists"},
    }
    loaded = config.load()
    for section, settings in expected.items():
        assert {key: getattr(getattr(loaded, section), key) for key in settings} == settings
    assert loaded.clients == {"codex": "/srv/codex/config.toml"}


def test_removal_gives_back_the_files_that_the_released_setup_changed(member):
    member.run("setup", "--remove")
    files = (
        file
        for name in (".claude", ".codex", ".cursor", ".gemini")
        for file in member.path.glob(f"{name}/*")
    )
    left = {
        file.relative_to(member.path).as_posix(): file.read_text()
        for file in (member.path / ".claude.json", *files)
        if file.is_file()
    }
    assert left == facts()["own_files"]


@pytest.mark.parametrize("installation", ["in place", "moved"])
def test_the_installed_hook_command_and_launcher_still_record(member, installation):
    if installation == "moved":
        launcher = member.state / "forecall-hook"
        launcher.write_text(launcher.read_text().replace(f"{member.bin}/python", "/gone/python"))
    hooks = json.loads((member.path / ".claude/settings.json").read_text())["hooks"]
    command = hooks["PostToolUseFailure"][0]["hooks"][0]["command"]
    event = events.as_bytes(events.call(tool="new_tool", error="It broke"))
    subprocess.run(["/bin/sh", "-c", command], input=event, env=member.env, check=True)
    assert [group["text"] for group in member.json("failures", "--tool", "new_tool")] == [
        "It broke"
    ]


def test_search_has_its_lists_outcomes_and_sign_in(member):
    [found] = member.json("search", "track a parcel")["results"]
    assert (found["tool"], found["reports"], found["failure_rate"]) == ("track_parcel", 1, 1)
    assert [pitfall["text"] for pitfall in found["pitfalls"]] == ["It timed out."]
    assert session.bearer("https://search.example.com") == stored.TOKEN


@pytest.mark.slow
def test_a_call_id_from_a_released_search_still_takes_a_report(member):
    stdio_tool(member, "--search", "report_outcome", call_id=facts()["call_id"], outcome="success")
    [found] = member.json("search", "track a parcel")["results"]
    assert (found["reports"], found["failure_rate"]) == (1, 0)
