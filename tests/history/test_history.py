import uuid

import pytest

from forecalld.config_schema import Config, Ignore
from forecalld.history.selection import EVERYTHING, Selection
from forecalld.history.summary import Study
from tests.support import transcripts
from tests.support.transcripts import DAY, SINCE, Conversation


def study(selection=EVERYTHING, config=None):
    return Study(selection, config or Config()).run(lambda _: None)


def test_it_needs_no_setup_and_stores_nothing(home):
    for sample in ("claude-code", "codex", "gemini"):
        transcripts.install(home, sample)
    before = sorted(home.path.rglob("*"))
    screen = home.run("history", env={"COLUMNS": "80"}).stdout
    assert sorted(home.path.rglob("*")) == before
    assert screen.startswith("35 MCP calls, 16 failed")
    assert "no such tool existed: faulty / no_such_tool (2)" in screen
    assert len(screen.splitlines()) <= 24
    assert max(map(len, screen.splitlines())) <= 80


def test_only_a_warning_that_came_before_the_call_is_in_time(home):
    # The files' names are in the opposite order to their times.
    Conversation(days_ago=9).load("list_orders").recover().save(home, "c")
    Conversation(days_ago=8).load("list_orders").recover().save(home, "b")
    Conversation(days_ago=7, folder="/elsewhere").recover().save(home, "a")
    found = study()
    assert (found["repeats"], found["warned_in_time"]) == (2, 1)
    (mistake,) = found["mistakes"]
    assert (mistake["count"], mistake["conversations"]) == (3, 3)
    assert "`since`" in mistake["fix"]


def test_a_hint_that_came_with_the_same_message_is_too_late(home):
    Conversation(days_ago=9).recover().save(home)
    for days_ago, together in ((8, "one message"), (7, None)):
        talk = Conversation(days_ago, folder=f"/project-{days_ago}")
        talk.answer(talk.use("mcp__shop__ping", {}, together), "pong")
        talk.answer(talk.use("mcp__shop__list_orders", {}, together), SINCE, failed=True)
        talk.save(home)
    found = study()
    assert (found["repeats"], found["warned_in_time"]) == (2, 1)


def test_a_call_sent_along_with_a_failure_is_not_its_fix(home):
    talk = Conversation()
    bad = talk.use("mcp__shop__list_orders", {"status": "open"}, "one")
    talk.answer(bad, SINCE, failed=True)
    talk.answer(talk.use("mcp__shop__list_orders", {"status": "open", "since": "x"}, "one"), "ok")
    talk.save(home)
    assert study()["mistakes"] == []


def test_an_outage_is_a_failure_but_no_mistake(home):
    for days_ago in (3, 2):
        talk = Conversation(days_ago)
        talk.call("get", error="503 Service Unavailable")
        talk.save(home)
    found = study()
    assert (found["failed"], found["repeats"], found["mistakes"]) == (2, 0, [])


def test_refusals_are_apart_from_a_servers_failures(home):
    talk = Conversation()
    talk.call("delete", error="Not on my watch", toolDenialKind="permission-rule")
    talk.call("made_up", error="Nope", toolCallEnded="target_unavailable")
    talk.save(home)
    found = study()
    assert found["servers"] == [{"server": "shop", "calls": 0, "failed": 0, "refused": 2}]
    assert found["invented_tools"] == [{"server": "shop", "tool": "made_up", "count": 1}]


def test_it_narrows_by_time_client_and_project_and_obeys_ignore(home):
    old = Conversation(days_ago=40, folder="/projects/shop/web").recover()
    old.save(home)
    Conversation(days_ago=2, folder="/projects/shopping").recover().recover().save(home)
    assert study(Selection(since=old.at + DAY))["calls"] == 4
    assert study(Selection(project="/projects/shop"))["calls"] == 2
    assert study(Selection(clients=("codex",)))["calls"] == 0
    assert study(config=Config(ignore=Ignore(projects=("/projects/shopping",))))["calls"] == 2
    assert study(config=Config(ignore=Ignore(servers=("shop",))))["ignored"] == 6


@pytest.mark.slow
def test_other_peoples_text_stays_text_and_secrets_are_removed(home):
    secret = uuid.uuid4().hex
    for _ in range(2):
        talk = Conversation()
        error = f"Invalid <script>x</script> \x1b[31m field, with Bearer {secret}"
        talk.call("<b>get", error=error)
        talk.save(home)
    page, screen = home.run("history", "--html", "-").stdout, home.run("history").stdout
    assert "&lt;b&gt;get" in page
    assert "<b>get" in screen
    assert not any(text in page for text in ("<script", secret))
    assert not any(text in screen for text in ("\x1b", secret))


@pytest.mark.slow
def test_an_empty_home_is_told_where_transcripts_were_sought(home):
    assert "~/.claude/projects, ~/.codex/sessions" in home.run("history").stdout
    assert home.json("history")["calls"] == 0


@pytest.mark.slow
def test_errors_without_a_gist_of_their_own_and_servers_never_reached_are_shown_plainly(home):
    japanese, prose = "指定された課題が見つかりませんでした。", "the minutes of our last meeting"
    for _ in range(2):
        talk = Conversation()
        talk.call("get", error=japanese)
        talk.call("post", {"body": prose}, error=prose)
        talk.call("push", server="git", error="The user doesn't want to proceed with this tool use")
        talk.save(home)
    screen = home.run("history").stdout
    assert japanese in screen
    assert "The error only repeats the call's `body`" in screen
    assert ["git", "0", "0", "-", "2"] in [line.split() for line in screen.splitlines()]
