"""The commands, with the real hook and daemon."""

import json
import re

import pytest

from tests.support import events
from tests.support.kb_machine import DATE, SINCE
from tests.support.team import TeamServer

pytestmark = pytest.mark.slow


@pytest.fixture
def shop(home, local_sensor):
    local_sensor.add_server("shop", {"command": "npx", "args": ["shop-mcp"]})
    return home.write("shop/.git/HEAD", "").parent.parent


def told(sensor, event, options="--sensor --hint"):
    return events.hint_in(sensor.hook(event, options))


def learn(sensor, folder, server="shop", before=None, after=DATE):
    for talk in ("one", "two"):
        where = {"cwd": str(folder), "session_id": f"{folder} {server} {talk}"}
        sensor.hook(events.call(server, arguments=before, error=SINCE, **where))
        sensor.hook(events.call(server, arguments=after, **where))


def test_a_note_is_written_told_listed_banned_and_unbanned(home, local_sensor, shop):
    def hint(talk):
        return told(local_sensor, events.call(error="no file /srv/shop/data/a", session_id=talk))

    words = ("kb", "note", "--server", "shop", "--when", "/srv/shop", "Mount /srv/shop first.")
    assert home.run(*words).stderr == ""
    assert '"Mount /srv/shop first."' in hint("one")
    (entry,) = home.json("kb", "list")
    assert (entry["source"], entry["when"], bool(entry["last_told_at"])) == ("here", "/srv/shop", 1)
    assert "/srv" not in home.run("kb", "export").stdout
    home.run("kb", "ban", entry["id"][:6])
    home.kill_daemon()
    assert (home.json("kb", "list"), hint("two")) == ([], "")
    assert entry["id"] in home.run("kb", "list", "--banned").stdout
    assert "is banned" in home.run(*words).stderr
    home.run("kb", "unban", entry["id"])
    assert "Mount" in hint("three")
    home.run("kb", "forget", entry["id"])
    assert local_sensor.files_holding("Mount /srv") == []


@pytest.mark.parametrize(
    ("words", "status", "message"),
    [
        (("--server", "shpo", "Hello."), 0, 'the nearest name is "shop"'),
        (("--server", "shop", " "), 2, "the note is empty"),
        (("--server", "shop", "--when", "", "Hello."), 2, "--when is empty"),
        (("--server", "shop", "a" * 501), 2, "shorten it to 500"),
        (("--server", "shop", "--repo", "--here", "Hello."), 2, "one place"),
    ],
)
def test_a_slip_in_a_note_is_explained(home, shop, words, status, message):
    assert message in home.run("kb", "note", *words, status=status).stderr
    assert len(home.json("kb", "list")) == (0 if status else 1)


def test_a_tool_that_its_server_is_not_known_to_have_is_warned_of(home, local_sensor, shop):
    def warning(tool):
        return home.run("kb", "note", "--server", "shop", "--tool", tool, "Hello.").stderr

    assert warning("anything") == ""
    local_sensor.hook(events.call("shop"))
    local_sensor.hook(events.call("bank", "serch"))
    home.write("lists/shop.json", json.dumps({"tools": [{"name": "list_orders"}]}))
    local_sensor.configure({"search.dump_folder": str(home.path / "lists")})
    assert [warning(one) for one in ("search", "list_*", "*", "mcp__shop__search")] == [""] * 4
    assert warning("serch") == (
        'forecall: "serch" is an unknown tool, which shop has not listed or run here; '
        'the nearest name is "search"\n'
    )
    assert 'the nearest name is "list_orders"' in warning("lst_orders")
    failure = ("--server", "shop", "--tool", "serch", "--error", "No", "--workaround", "Wait.")
    assert 'the nearest name is "search"' in home.run("kb", "add", *failure).stderr


def test_only_a_note_in_a_git_repository_is_to_be_committed(home, shop):
    words = ("kb", "note", "--repo", "--server", "shop", "Hello.")
    assert "commit it" in home.run(*words, cwd=shop).stdout
    outside = home.run(*words, cwd=home.write("plain/a", "").parent)
    assert "commit" not in outside.stdout
    assert "no git repository" in outside.stderr


def test_the_list_says_never_only_where_a_telling_would_have_been_recorded(home, shop):
    def last_told():
        return re.search("last told: (.*)", home.run("kb", "list").stdout)[1]

    home.run("setup", "--local", "--sensor", "--hook", "--client", "claude-code", "--yes")
    home.run("kb", "note", "--server", "shop", "Prices are in cents.")
    assert last_told() == "never"
    home.run("pause")
    assert last_told() == "not recorded"
    home.run("resume")
    assert re.fullmatch(r"not since [-\d: ]{16}, and before that not recorded", last_told())
    events.run_hook(home, events.load("mcp__shop__search"), "--sensor --hint")
    assert re.fullmatch(r"[-\d: ]{16}", last_told())


def test_writing_to_a_repository_keeps_every_byte_and_leaves_a_broken_file_alone(home, shop):
    old = b"\xef\xbb\xbf# Ours\r\n[[note]]\r\nserver=\"shop\" # why\r\ntext='Be kind.'"
    file, below = home.write("shop/.forecall/notes.toml", old), home.write("shop/a/b", "").parent
    words = ("kb", "note", "--repo", "--server", "shop", 'Say "hi" in C:\\shop; password=hunter22')
    for _ in range(2):
        home.run(*words, cwd=below)
    assert file.read_bytes().startswith(old)
    assert file.read_bytes().count(b"\n") == file.read_bytes().count(b"\r\n")
    texts = [entry["text"] for entry in home.json("kb", "list", cwd=below)]
    assert texts == ["Be kind.", 'Say "hi" in C:\\shop; password=<SECRET>']
    assert b"hunter22" not in file.read_bytes()
    file.write_bytes(old + b"\ntool = \n")
    assert "notes.toml, line 5" in home.run(*words, cwd=below, status=2).stderr
    assert "notes.toml, line 5" in home.run("doctor", cwd=below, status=1).stdout
    assert file.read_bytes() == old + b"\ntool = \n"


def test_a_promoted_pitfall_reaches_a_newcomer_who_records_nothing(
    home, local_sensor, shop, make_home
):
    learn(local_sensor, shop)
    home.run("kb", "promote", home.json("failures")[0]["id"], cwd=shop)
    newcomer = make_home("newcomer")
    newcomer.write(".claude.json", json.dumps({"mcpServers": {"shop": {"command": "shop"}}}))
    newcomer.run("setup", "--local", "--hook", "--client", "claude-code", "--yes")
    start = events.captured("claude-code-session-start", cwd=str(shop / "api"))
    assert "Fixed by adding `since`" in events.hint_in(events.run_hook(newcomer, start, "--hint"))


def test_an_export_can_be_of_one_server_or_one_project(home, local_sensor, shop):
    def exported(*options, cwd=None):
        groups = json.loads(home.run("kb", "export", *options, cwd=cwd).stdout)["groups"]
        return sorted((group["server"], group["tool"]) for group in groups)

    learn(local_sensor, shop / "api")
    learn(local_sensor, home.path / "gone", "bank")
    home.run("kb", "note", "--server", "shop", "Prices are in cents.")
    of_shop = [("shop", "*"), ("shop", "search")]
    assert exported("--server", "shop") == exported("--project", cwd=shop) == of_shop
    assert exported("--project", "gone") == [("bank", "search")]
    assert exported("--project", shop, "--server", "bank") == []
    assert "no folder" in home.run("kb", "export", "--project", "out.json", status=2).stderr


def test_an_export_finds_a_project_that_was_entered_through_a_link(home, local_sensor, shop):
    link = home.path / "link"
    link.symlink_to(shop)
    learn(local_sensor, link)
    exported = home.run("kb", "export", "--project", cwd=link, env={"PWD": str(link)}).stdout
    assert [group["tool"] for group in json.loads(exported)["groups"]] == ["search"]


def test_a_pause_of_all_stops_hints_and_the_guard(home, local_sensor, shop):
    def answers():
        plan = events.plan(arguments={"by": "{}"}, session_id=events.load()["session_id"])
        return [bool(local_sensor.hook(one)) for one in (events.load("mcp__shop__search"), plan)]

    local_sensor.configure({"advice.guard": True})
    learn(local_sensor, shop, before={"by": '{"a": 1}'}, after={"by": {"a": 1}})
    home.run("pause", "--all", "1h")
    assert answers() == [False, False]
    home.run("resume")
    assert answers() == [True, True]
    home.run("pause")
    assert answers() == [True, True]


def test_a_real_team_gets_only_notes_written_since_joining_and_obeys_a_ban(
    home, local_sensor, shop, make_home
):
    def note(text):
        return home.run("kb", "note", "--server", "shop", text).stdout

    def asked(key):
        return json.dumps(server.tool(key, "kb_lookup", server="shop", tool="search"))

    note("Before, I used /srv/old.")
    server = TeamServer(make_home("server"))
    try:
        ann, bob = server.ready().new_key("ann"), server.new_key("bob")
        local_sensor.point_at(server.url, ann)
        assert "Teammates read: Mount <PATH>" in note("Mount /srv/shop first.")
        home.run("flush")
        assert ("Mount <PATH> first." in asked(bob), "Before" in asked(bob)) == (True, False)
        entries = home.json("kb", "list")
        assert [one["text"] for one in entries][1:] == ["Mount /srv/shop first."]
        home.run("kb", "ban", entries[1]["id"])
        home.run("flush")
        assert ("Mount" in asked(ann), "Mount" in asked(bob)) == (False, True)
    finally:
        server.stop()
