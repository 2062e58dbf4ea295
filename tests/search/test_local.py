import json
import os
import shutil
import subprocess
import uuid
from contextlib import closing
from dataclasses import replace

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from forecalld import config
from forecalld.errors import ForecallError
from forecalld.search import local
from forecalld.search.terms import words
from tests.report.sample import observation, recording
from tests.support.home import BIN

SHOP = {
    "listOrders": "List the shop's orders.",
    "create_refund": "Refund a payment.",
    "delete-customer": "Delete a customer.",
    "get_customer": "Get a customer.",
    "convert_timezone": "Convert between zones.",
    "fetch_page": "Fetch a URL.",
    "tianqi": "查询城市的天气",
    "zoek": "Zoek een café.",
}
MAIL = {"send_email": "Send an email."}


@pytest.fixture
def found(home):
    return lambda task: local.search(task, [str(home.path / "lists")]).results


def report_outcome(*report):
    with closing(local.Searcher()) as searcher:
        searcher.report_outcome(*report)


def names(results):
    return [f"{result['server']}/{result['tool']}" for result in results]


@pytest.mark.parametrize(
    ("task", "tool"),
    [
        ("listing an order", "listOrders"),
        ("give them their money back", "create_refund"),
        ("get rid of a client", "delete-customer"),
        ("who is this client", "get_customer"),
        ("time zone", "convert_timezone"),
        ("https://example.com/orders", "fetch_page"),
        ("refnud", "create_refund"),
        ("北京天气", "tianqi"),
        ("CAFE", "zoek"),
        ('refund" OR NEAR(* ^ -', "create_refund"),
    ],
)
def test_everyday_words_find_the_tool(write_list, found, task, tool):
    write_list("shop", SHOP)
    assert found(task)[0]["tool"] == tool


def test_what_only_a_nested_schema_says_is_found(home, found):
    schema = {"$defs": {"View": {"anyOf": [{"properties": {"frozen_rows": {}}}]}}}
    home.write("lists/sheet.json", json.dumps([{"name": "set_layout", "inputSchema": schema}]))
    assert names(found("freeze")) == ["sheet/set_layout"]


def test_names_are_split():
    split = words("getHTTPResponse API-post_page GitHub URLs")
    assert split == ["get", "http", "response", "api", "post", "page", "github", "urls"]


def test_a_result_has_arguments_lint_score_failure_rate_and_pitfalls(home, write_list):
    file = write_list("file-name", SHOP, alias="my.shop")
    config.update({"search.dump_folder": str(file.parent)})
    with recording() as record:
        record(observation("my.shop", "listOrders", error="too wide", conversation="c"))
        record(observation("my.shop", "listOrders", shape=["since"], conversation="c"))
    result = home.json("search", "list", "orders")["results"][0]
    assert uuid.UUID(result.pop("call_id"))
    assert result.pop("score") > 0
    assert result == {
        "server": "my.shop",
        "tool": "listOrders",
        "description": "List the shop's orders.",
        "arguments": [
            {"name": "id", "type": "string", "required": True},
            {"name": "note", "type": "any", "required": False},
        ],
        "lint_score": home.json("lint", file)["tools"][0]["score"],
        "deprecated": False,
        "calls": 2,
        "reports": 0,
        "failure_rate": 0.5,
        "pitfalls": [{"text": "too wide", "count": 1, "workaround": "adding `since` (string)"}],
    }


def test_a_tool_finds_the_calls_that_a_client_recorded_without_its_dot(write_list, found):
    write_list("library", {"books.search": "Search the books."}, alias="library")
    with recording() as record:
        record(observation("library", "books_search", error="too wide"))
        record(observation("library", "books.search"))
    (result,) = found("search books")
    assert (result["calls"], result["pitfalls"][0]["text"]) == (2, "too wide")


def test_watched_files_are_searched(home):
    file = home.write("mailer/tools.json", json.dumps([{"name": "send_email"}]))
    home.run("watch", "add", file)
    assert names(home.json("search", "send an email")["results"]) == ["mailer/send_email"]


@pytest.mark.parametrize("name", ["project/tools", "saved"])
@pytest.mark.parametrize("dumped_too", [False, True])
def test_a_list_without_an_alias_finds_its_calls_by_its_tools(write_list, found, name, dumped_too):
    write_list(name, SHOP, server={"name": "mcp-shop"})
    if dumped_too:
        write_list("store", SHOP, server={"name": "mcp-shop"}, alias="store")
    with recording() as record:
        for _ in range(3):
            record(observation("store", "create_refund", error="too late"))
    results = [result for result in found("refund") if result["tool"] == "create_refund"]
    seen = [(one["calls"], one["failure_rate"], one["pitfalls"][0]["text"]) for one in results]
    assert seen == [(3, 1, "too late")] * (1 + dumped_too)


@pytest.mark.parametrize(
    ("lists", "calls"),
    [
        ({"mine": {"alias": "mine"}}, []),
        ({"mine": {}, "post": {}}, []),
        ({"mine": {}, "rival": {}}, []),
        ({"mine": {}}, [("fax", "send_email", "down")]),
        ({"mine": {}}, [("post", "stamp", "down")]),
        ({"mine": {}}, [("post", "stamp", ""), ("post", "weigh", "")]),
    ],
)
def test_a_list_does_not_inherit_calls_that_may_be_anothers(write_list, found, lists, calls):
    for name, more in lists.items():
        write_list(name, MAIL, **more)
    with recording() as record:
        for server, tool, error in [("post", "send_email", "down"), *calls]:
            record(observation(server, tool, error=error))
    (mine,) = (result for result in found("email") if result["server"] == "mine")
    assert (mine["calls"], mine["pitfalls"]) == (0, [])


def test_failed_calls_decide_between_equals_but_do_not_outweigh_relevance(write_list, found):
    write_list("alpha", MAIL)
    write_list("beta", MAIL | {"send_invoice": "Send an invoice."})
    assert names(found("send an email"))[0] == "alpha/send_email"
    with recording() as record:
        for _ in range(50):
            record(observation("alpha", "send_email", error="down"))
            record(observation("beta", "send_invoice"))
    ranked = ["beta/send_email", "alpha/send_email", "beta/send_invoice"]
    assert names(found("send an email")) == ranked


def test_an_outcome_feeds_the_ranking_once_and_its_notes_are_redacted(home, write_list, found):
    write_list("alpha", MAIL)
    write_list("beta", MAIL)
    secret = "ghp_" + "a1B2" * 9
    call_id = found("send an email to zebediah")[0]["call_id"]
    for _ in range(2):
        report_outcome(call_id, "failure", f"refused {secret}")
    _, worse = found("send an email")
    assert (worse["server"], worse["reports"], worse["failure_rate"]) == ("alpha", 1, 1)
    assert worse["pitfalls"][0]["text"] == "refused <SECRET>"
    for file in home.state.iterdir():
        assert file.stat().st_mode & 0o777 == 0o600
        assert secret.encode() not in file.read_bytes()
        assert b"zebediah" not in file.read_bytes()


def test_an_unknown_call_or_outcome_is_refused(write_list, found):
    write_list("alpha", MAIL)
    with pytest.raises(ForecallError, match="no recent search"):
        report_outcome(str(uuid.uuid4()), "success", "")
    with pytest.raises(ForecallError, match="no outcome 'great'"):
        report_outcome(found("email")[0]["call_id"], "great", "")


def test_the_index_follows_edits_and_deletions_and_outlives_damage(home, write_list, found):
    write_list("shop", SHOP)
    write_list("alpha", MAIL)
    assert names(found("email")) == ["alpha/send_email"]
    file = write_list("alpha", {"read_email": "Read an email."})
    assert names(found("email")) == ["alpha/read_email"]
    for database in home.state.glob("search-*.db"):
        database.write_bytes(b"damaged" * 999)
    assert names(found("email")) == ["alpha/read_email"]
    file.unlink()
    assert found("email") == []


def test_a_running_server_follows_a_purge(home, write_list):
    with closing(local.Searcher([str(write_list("alpha", MAIL))])) as searcher:
        searcher.search("email")
        shutil.rmtree(home.state)
        report_outcome(searcher.search("email").results[0]["call_id"], "success", "")
        assert searcher.search("email").results[0]["reports"] == 1


def test_odd_files_hide_no_tools(home, write_list, forecall):
    file = write_list("odd", {"send_email": "Send \x1b[2J\ud800 an email.", "broken": 7})
    home.write("lists/half.json", '{"tools": [')
    home.write("lists/deep.json", "[" * 100_000)
    home.write("lists/report.json", '{"lintVersion": 2, "tools": [{"name": "email"}]}')
    os.mkfifo(file.with_name("pipe.json"))
    done = forecall("search", "email", "--in", "lists")
    assert done.stdout.startswith("1. odd / send_email")
    assert "2. " not in done.stdout
    assert "\x1b" not in done.stdout
    assert [line.split()[1] for line in done.stderr.splitlines()] == [
        "~/lists/deep.json",
        "~/lists/half.json",
    ]


@pytest.mark.parametrize(
    ("words", "said"),
    [
        (["email"], "dump --all"),
        ([" "], "the task is empty"),
        (["x" * 2001], "longer than 2,000"),
        (["email", "--in", "missing"], "cannot read ~/missing"),
        (["email", "--limit", "0"], "1 to 50"),
    ],
)
def test_what_cannot_be_searched_is_explained(forecall, words, said):
    assert said in forecall("search", *words, status=2).stderr


@settings(suppress_health_check=list(HealthCheck), max_examples=30)
@given(
    st.text(st.characters() | st.sampled_from("\"'*: -\0\ud800天"), min_size=1).filter(str.strip)
)
def test_any_text_can_be_indexed_and_searched_for(write_list, found, text):
    write_list("any", {f"refund {text}": text}, alias=text)
    assert len(found(f"refund {text}")) == 1


@pytest.mark.slow
def test_first_searches_may_start_at_once(home, write_list):
    write_list("shop", SHOP)
    command = [BIN / "forecall", "search", "refund", "--in", home.path / "lists", "--json"]
    running = [subprocess.Popen(command, env=home.env, stdout=subprocess.PIPE) for _ in range(8)]
    printed = [json.loads(process.communicate()[0])["results"] for process in running]
    assert list(map(names, printed)) == [["shop/create_refund"]] * 8


def test_calls_whose_failures_cannot_be_seen_do_not_make_a_tool_look_reliable(write_list, found):
    write_list("alpha", MAIL)
    unseen = [replace(observation("alpha", "send_email"), is_unrated=True) for _ in range(3)]
    with recording() as record:
        for call in [*unseen, observation("alpha", "send_email", error="down")]:
            record(call)
    best = found("send an email")[0]
    assert (best["calls"], best["failure_rate"]) == (1, 1)
