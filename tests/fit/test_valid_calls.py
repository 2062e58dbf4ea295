"""Whether a tool works: the probe's verdict, its arguments and its gates."""

import json
import re

import pytest

from forecalld.connect.reply import read_reply
from forecalld.fit.card import Measurements, findings_of, scorecard
from forecalld.fit.conformance import misfit
from forecalld.fit.listing import Listing
from forecalld.fit.pattern_sample import matching
from forecalld.fit.probe import probe
from tests.connect.gateway import gateway, method_of, refusing, status
from tests.connect.wire_server import listening
from tests.fit.scripted import tool
from tests.fit.test_probe import error

UNIT = {"type": "string", "enum": ["g", "kg"], "description": "A unit."}
TEXT = {"type": "string", "description": "Which one."}
WEIGHT = {"type": "object", "properties": {"weight": {"type": "number"}}, "required": ["weight"]}
TRACE = 'Traceback (most recent call last):\n  File "a.py", line 3, in f\nKeyError: 1'
KEY = "ghp_" + "a1B2" * 9


def text(said):
    return {"content": [{"type": "text", "text": said}]}


def data(value):
    return text(json.dumps(value)) | {"structuredContent": value}


class Server:
    """Stands in for a `Caller`. It refuses what breaks a schema, as an SDK does, and says why."""

    secrets = keys = ("opensesame",)

    def __init__(self, tools, answer):
        self.tools, self.answer, self.calls = {each["name"]: each for each in tools}, answer, []
        self.allowed = list(self.tools)
        self.writers = [each["name"] for each in tools if not each["annotations"]]

    def call(self, name, arguments):
        self.calls.append((name, arguments))
        fault = misfit(arguments, self.tools[name]["inputSchema"])
        return read_reply(error(f"Expected: {fault}") if fault else self.answer(name, arguments))


def probed(tools, answer, known_good=None):
    """The weighted score, the probe's findings, and the calls."""
    server = Server(tools, answer if callable(answer) else lambda *_: answer)
    marks = list(probe(server, tools, lambda _: None, known_good))
    card = scorecard(Listing({"tools": tools}), Measurements(marks))
    found = {(each["ruleId"], each["severity"]) for each in findings_of(card)}
    found -= {("no-output-schema", "info"), ("no-error-docs", "info")}
    return card["aggregate"]["weighted"], found, server.calls


@pytest.mark.parametrize(
    ("arguments", "answer", "severity"),
    [
        ({"unit": UNIT}, error("The scales are out of order"), "error"),
        ({}, error("Stock not found"), "error"),
        ({"sku": TEXT}, error("Error executing tool stock"), "error"),
        ({"sku": TEXT}, error("Cannot read properties of undefined (reading 'sku')"), "error"),
        ({"sku": TEXT}, text(TRACE), "error"),
        ({"sku": TEXT}, error("Something went wrong"), "warning"),
        ({"sku": TEXT}, error("Invalid API key"), "warning"),
    ],
)
def test_a_tool_that_cannot_succeed_leaves_no_top_grade(arguments, answer, severity):
    sound = [tool(name, unit=UNIT) for name in ("prices", "orders", "customers")]
    score, found, _ = probed(
        [*sound, tool("stock", **arguments)],
        lambda name, _: answer if name == "stock" else data({"count": 1}),
    )
    assert ("valid-call-fails", severity) in found
    assert score == {"error": 6.9, "warning": 8.9}[severity]


@pytest.mark.parametrize(
    ("schema", "said"),
    [
        ({"sku": TEXT}, "No such item"),
        ({"sku": TEXT}, "sku is retired"),
        ({"sku": TEXT}, "Connection test not found"),
        ({}, "Open a store with store_open first"),
        ({"sku": TEXT | {"not": {"type": "string"}}}, "unreachable"),
    ],
)
def test_a_refused_guess_is_told_as_never_reached_and_blames_nobody(schema, said):
    tools = [tool("stock", **schema), tool("store_open")]
    _, found, _ = probed(tools, lambda name, _: error(said) if name == "stock" else data({"a": 1}))
    assert ("no-result", "info") in found
    assert "valid-call-fails" not in dict(found)


@pytest.mark.parametrize(
    ("name", "answer", "rule"),
    [
        ("stock", data({"weight": 1, "debug": f"sent {KEY}"}), "result-leaks-secret"),
        ("stock", text("1") | {"structuredContent": {"a": "opensesame"}}, "result-leaks-secret"),
        ("stock", data({"weight": 1, "log": TRACE}), "result-leaks-stack"),
        ("stock", error(f"sku unknown to postgres://kim:{'hunter'}22@db/x"), "error-leaks-secret"),
        ("stock", data({"api_key": "a8Fk29Zq7" + "LmP03xYt6Vb"}), "result-leaks-secret"),
        ("stock", data({"key": "a8Fk29Zq7" + "LmP03xYt6Vb", "PWD": "/srv/shop1"}), None),
        ("server_logs", data({"lines": [TRACE]}), None),
        ("stock", data({"nextPageToken": "CiAKGjBpNDd2" + "Nmp2Zml2cXRwYjBpOXA"}), None),
    ],
)
def test_a_leak_leaves_no_top_grade(name, answer, rule):
    score, found, _ = probed([tool(name, sku=TEXT)], answer)
    assert [each for each, _ in found if "leaks" in each] == ([rule] if rule else [])
    assert (score < 9) == bool(rule)


def test_a_crash_on_one_of_an_enums_values_is_a_broken_tool():
    answers = {"g": error("Error executing tool stock"), "kg": data({"weight": 1})}
    _, found, _ = probed([tool("stock", unit=UNIT)], lambda _, sent: answers[sent["unit"]])
    assert ("valid-call-fails", "error") in found


def test_an_error_that_repeats_our_own_password_is_no_leak():
    _, found, _ = probed([tool("check", password=TEXT)], lambda _, sent: error(f"no such {sent}"))
    assert found == {("no-result", "info")}


@pytest.mark.parametrize(
    ("schema", "answer", "is_broken"),
    [
        (WEIGHT, data({"weight": 1}), False),
        (WEIGHT, data({"weight": "1"}), True),
        (WEIGHT, text('{"weight": 1}'), True),
        ({"$defs": {"W": WEIGHT}, "items": {"$ref": "#/$defs/W"}}, data([{"weight": 1}, {}]), True),
        ({"properties": {"a": {"pattern": r"\p{L}"}}, "required": ["b"]}, data({"a": "x"}), True),
        ({"properties": {"a": {"pattern": "^(a+)+$"}}}, data({"a": "a" * 60 + "!"}), False),
        ({"type": 5}, data({}), False),
    ],
)
def test_a_result_is_held_to_its_output_schema(schema, answer, is_broken):
    score, found, _ = probed([tool("stock") | {"outputSchema": schema}], answer)
    assert (("output-breaks-schema", "error") in found) == is_broken
    assert (score < 7) == (is_broken or "client-refuses" in dict(found))


def test_a_reference_to_the_web_is_not_fetched():
    with listening(lambda request: request.reply(200, "false")) as (origin, seen):
        assert misfit(1, {"$ref": f"{origin}/schema"}) == ""
    assert not seen


@pytest.mark.parametrize(
    ("name", "schema", "works", "said"),
    [
        ("unit", UNIT, "kg", "no"),
        ("code", {"pattern": r"^[A-Z]{3}-\d{4}$"}, "AAA-1111", "no"),
        ("at", {"description": "In 24-hour form (HH:MM)"}, "03:01", "no"),
        ("kind", {"description": "Lists local ('local') or all ('all')."}, "all", "no"),
        ("sort", {}, "newest", "sort must be one of: newest, oldest"),
        ("target", {}, "HEAD", "Ref 'test' did not resolve"),
        ("share", {"type": "number", "exclusiveMinimum": 0, "exclusiveMaximum": 1}, 0.5, "no"),
        ("tags", {"type": "array", "minItems": 2, "uniqueItems": True}, ["test", "testx"], "no"),
        ("authorId", {}, "7", "no"),
        ("book_ids", {"type": "array"}, ["B1"], "no"),
        ("book", {"properties": {"id": {}}, "required": ["id"]}, {"id": "B1"}, "no"),
        ("path", {}, "notes.md", "EISDIR"),
    ],
)
def test_arguments_that_work_are_found(name, schema, works, said):
    index = {"books": [{"id": "B1", "author": {"id": 7}, "files": [".env", "notes.md"]}]}

    def answer(called, sent):
        return data(index) if called == "index" or sent[name] == works else error(said)

    # `index` needs an argument too and stands last, so `show` has to wait for it.
    _, found, calls = probed([tool("show", **{name: schema}), tool("index", q=TEXT)], answer)
    assert ("show", {name: works}) in calls
    assert not {"no-result", "valid-call-fails"} & set(dict(found))


@pytest.mark.parametrize("pattern", [r"^\w+/[^/\s]+$", r"^(?:v|r)\d+(\.\d+){2}$", "[a-f0-9]{40}"])
def test_a_pattern_gives_a_text_that_matches_it(pattern):
    assert re.search(pattern, matching(pattern))


def test_no_real_address_is_ever_sent():
    site = {"examples": ["https://shop.test/a"], "description": "Such as 'https://shop.test/b'."}
    tools = [tool("index"), tool("show", url=site, page={"pattern": "^https://shop[.]test/$"})]
    answers = {"index": data({"url": "https://shop.test/c"}), "show": error("not found")}
    assert "shop" not in str(probed(tools, lambda name, _: answers[name])[2])


def test_known_good_arguments_must_work_and_a_writer_gets_them_once():
    tools = [tool("stock", sku=TEXT), tool("retire", annotations={}, sku=TEXT, unit=UNIT)]
    given = {"stock": [{"sku": "A7"}], "retire": [{"sku": "A7", "unit": "g"}]}
    _, found, calls = probed(tools, error("sku not found"), given)
    assert ("valid-call-fails", "error") in found
    assert [name for name, sent in calls if sent.get("sku") == "A7"] == ["stock", "retire"]


@pytest.mark.parametrize(
    ("given", "cause"),
    [
        ([], "does not hold a JSON object"),
        ({"stock": 1}, "are not an object"),
        ({"stok": {}}, "did you mean `stock`"),
        ({"stock": {"sku": 5}}, "`sku` is a number"),
    ],
)
def test_a_wrong_file_of_arguments_is_refused_before_any_call(desk, given, cause):
    words = ("scan", "--probe", "--args", desk.write("args.json", given))
    assert cause in desk.run(*words, status=2, tools=[tool("stock", sku=TEXT)])
    assert desk.lines("calls.jsonl") == []


def test_each_gate_that_fails_is_named_after_the_report(desk):
    results = {"stock": error(TRACE), "notes": error("no such note")}
    server = {"tools": [tool("stock"), tool("notes", id=TEXT)], "results": results}
    gates = ("--fail-under", 7, "--fail-on", "error", "--fail-on-unreached")
    printed = desk.run("scan", "--probe", *gates, status=1, **server)
    assert "Never reached: 1 of 2" in printed
    for line in ("is below 7", "2 findings, in stock", "the probe never reached notes"):
        assert line in printed
    desk.run("scan", "--probe", *gates, tools=[tool("stock")])


def test_the_report_says_which_tool_holds_the_score_down_and_why(desk):
    tools = [tool(name, unit=UNIT) for name in ("prices", "orders")] + [tool("stock")]
    results = {"prices": data({"a": 1}), "orders": data({"a": 1}), "stock": error(TRACE)}
    printed = desk.run("scan", "--probe", tools=tools, results=results)
    reasons = "  A valid call fails: stock\n  An error holds a stack trace: stock\n"
    assert f"held to 6.9 until these are mended:\n{reasons}" in printed


def test_http_refusals_change_no_score(desk):
    spec = {"tools": [tool("stock", unit=UNIT)], "results": {"stock": error("no")}}
    cards = []
    for refusals in ([], [status(429, Retry_After="0"), status(404)]):
        with gateway(refusing("tools/call", *refusals), **spec) as (url, _):
            desk.run("scan", "--probe", url)
        cards.append(desk.json("compat.json"))
    assert cards[0] == cards[1]


def test_a_probe_that_is_turned_away_blames_no_tool_and_passes_no_gate(desk):
    def limited(request):
        return status(429, Retry_After="999") if method_of(request) == "tools/call" else None

    with gateway(limited, tools=[tool(f"stock_{name * 4}") for name in "abcde"]) as (url, seen):
        printed = desk.run("scan", "--probe", "--fail-on", "error", url, status=2)
    assert "Never reached: 5 of 5" in printed
    assert desk.scores()["error-helpfulness"] is None
    assert list(map(method_of, seen)).count("tools/call") == 3


@pytest.mark.parametrize(("ours", "is_told"), [([], True), (["--out", "."], False)])
def test_an_option_of_ours_after_the_dashes_is_pointed_out(desk, ours, is_told):
    printed = desk.run("scan", *ours, "--", "false", "--env", "A=1", "--out", "x", status=2)
    assert ("forecall: --out went to the server" in printed) == is_told
