import copy
from pathlib import Path

import pytest

from forecalld.fit.objections import boilerplate, objection
from tests.fit.scripted import message, says, steps, task, tool, uses

ORDERS = tool("list_orders", "Orders", since={"type": "string"}) | {"_meta": {"own": 1}}
BETTER = {
    "description": "List a shop's orders, newest first. Returns each order's id and total.",
    "arguments": {"since": "Earliest day to include, as YYYY-MM-DD."},
}


def fix(desk, *options, status=0):
    return desk.run("fix", *options, status=status, tools=[ORDERS])


def test_without_a_key_there_is_a_worklist_and_no_gain(desk):
    printed = fix(desk, "--out", "out")
    assert "nothing was rewritten or gained" in printed
    assert "after" not in printed
    assert "Describe each argument (`since`)" in Path("out/worklist.md").read_text()
    assert {file.name for file in Path("out").iterdir()} == {"worklist.md", "compat.json"}


@pytest.mark.slow
def test_only_descriptions_change_and_all_is_saved(desk, model):
    sly = BETTER | {
        "name": "x",
        "inputSchema": {},
        "arguments": BETTER["arguments"] | {"new": "A fresh one."},
    }
    model.rewriter = lambda body: says(sly)
    printed = fix(desk)
    expected = copy.deepcopy(ORDERS) | {"description": BETTER["description"]}
    expected["inputSchema"]["properties"]["since"]["description"] = BETTER["arguments"]["since"]
    assert desk.json("tools.fixed.json")["tools"] == [expected]
    assert desk.json("compat.json")["aggregate"]["lintScore"] == 10
    assert "+list_orders.since: Earliest day" in Path("fix.diff").read_text()
    assert "9.1     10.0" in printed
    assert "was not measured" in printed
    assert desk.lines("calls.jsonl") == []


@pytest.mark.parametrize(
    "text",
    [
        "Orders. Use this tool when you need to list orders. Returns the result.",
        "This powerful, robust and versatile tool lets you efficiently handle orders as needed.",
        "Orders " + "of the shop, by day, " * 10,
        "Orders of the shop,\u200b by day.",
        "Lists orders " + " ".join(f"w{n}" for n in range(200)),
        "List orders",
        "Orders here TODO TBD",
    ],
)
def test_filler_is_rejected(text):
    assert objection("Orders here", text, "list_orders since", of_tool=True)


@pytest.mark.parametrize("text", [BETTER["description"], "店の注文を新しい順に一覧します。"])
def test_text_that_says_something_is_kept(text):
    assert not objection("Orders", text, "list_orders since", of_tool=True)


@pytest.mark.slow
def test_a_rewrite_of_filler_gains_nothing(desk, model):
    filler = {
        "description": "Use this tool to list orders.",
        "arguments": {"since": "The since parameter."},
    }
    model.rewriter = lambda body: says(filler)
    assert fix(desk).count("only adds filler") == 2
    assert desk.json("tools.fixed.json")["tools"] == [ORDERS]


@pytest.mark.slow
def test_a_rewrite_that_lints_worse_is_rejected(desk, model):
    model.rewriter = lambda body: says({"description": "Shop sales."})
    good = ORDERS | {"description": BETTER["description"]}
    assert "lint score falls" in desk.run("fix", desk.write("tools.json", [good]))
    assert desk.json("tools.fixed.json")["tools"] == [good]


@pytest.mark.parametrize("answer", [says("{oops"), message(stop="refusal"), 529, 401])
@pytest.mark.slow
def test_a_model_that_fails_leaves_the_list_and_a_worklist(desk, model, answer):
    model.rewriter = lambda body: answer
    fix(desk, status=2)
    assert desk.json("tools.fixed.json")["tools"] == [ORDERS]
    assert Path("worklist.md").exists()


@pytest.mark.parametrize("helps", [True, False])
@pytest.mark.slow
def test_an_eval_on_unseen_tasks_decides(desk, model, helps):
    def agent(body):
        rewritten = body["tools"][0]["description"] != "Orders"
        return steps(*[uses("list_orders", since="x")] * (rewritten == helps))(body)

    model.agent, model.rewriter = agent, lambda body: says(BETTER)
    tasks = [task(f"t{n}", "list_orders", text="What sold on Tuesday?") for n in range(6)]
    printed = fix(desk, "--eval", "--runs", 1, "--tasks", desk.write("own.json", tasks))
    assert "Tuesday" not in str(model.asked["rewriter"])
    assert ("+45 to +100), a gain" if helps else "-100 to -45), a loss") in printed
    assert (desk.json("tools.fixed.json")["tools"] == [ORDERS]) != helps
    assert Path("rejected.diff").exists() != helps


@pytest.mark.slow
def test_the_kbs_real_failures_reach_the_rewriter_and_the_worklist(desk, model, home):
    for server, name in (("shop", "list_orders"), ("other", "elsewhere")):
        fault = ["--error", f"{server} wants a day", "--workaround", "add since"]
        home.run("kb", "add", "--server", server, "--tool", name, *fault)
    model.rewriter = lambda body: says(BETTER)
    fix(desk)
    for text in (str(model.asked["rewriter"]), Path("worklist.md").read_text()):
        assert "shop wants a day" in text
        assert "add since" in text
        assert "other wants" not in text


@pytest.mark.slow
def test_a_failure_recorded_under_a_clients_spelling_reaches_the_worklist(desk, home):
    fault = ["--error", "shop wants a day", "--workaround", "add since"]
    home.run("kb", "add", "--server", "shop", "--tool", "orders_list", *fault)
    desk.run("fix", "--field", "shop", tools=[tool("orders.list", "Orders")])
    assert "shop wants a day" in Path("worklist.md").read_text()


@pytest.mark.parametrize(
    "text",
    [
        "TODO",
        "tbd.",
        "N/A",
        "TODO: explain the accepted date layout",
        "Lorem ipsum dolor sit amet.",
        "Description goes here",
        "<what it is, its form, and where to get it>",
        "[insert meaning]",
        "Earliest day. Use this when <situation>.",
    ],
)
@pytest.mark.parametrize("old", ["", "The earliest day of the orders that are to be included"])
def test_a_placeholder_is_rejected(old, text):
    assert objection(old, text, "list_orders since", of_tool=False)


@pytest.mark.parametrize(
    ("names", "text"),
    [
        ("set_state state", "One of TODO, DOING or DONE."),
        ("close id", "Id of the todo, from list_items."),
        ("clone repo", "Repository, as <owner>/<name>."),
        ("lorem_text words", "How many words of lorem ipsum, 1 to 500."),
    ],
)
def test_a_fact_that_resembles_a_placeholder_is_kept(names, text):
    assert not objection("", text, names, of_tool=False)


def test_one_text_may_serve_one_kind_of_argument():
    places = [("a", "from.id"), ("a", "to.id"), ("b", "note_id"), ("c", "noteId"), ("d", "note")]
    assert not boilerplate((name, path, "From list_notes.") for name, path in places)
    assert boilerplate((name, name, "From list_notes.") for name in ("day", "city", "size"))


@pytest.mark.parametrize(
    "text",
    [
        "Chosen by the shop's owner.",
        "what it is, its form, and where to get it",
        "at most 200 characters",
    ],
)
@pytest.mark.slow
def test_one_text_for_every_argument_or_the_prompts_own_gains_nothing(desk, model, text):
    paths = ["since", "city"] if "shop" in text else ["since"]
    tools = [tool("list_orders", "Orders", **{path: {"type": "string"} for path in paths})]
    proposal = {"description": "Orders", "arguments": dict.fromkeys(paths, text)}
    model.rewriter = lambda body: says(proposal)
    assert "No rewrite was accepted" in desk.run("fix", desk.write("tools.json", tools))
    assert desk.json("tools.fixed.json")["tools"] == tools


def measure(desk, model, before, after, status=0):
    def agent(body):
        return (before if body["tools"][0]["description"] == "Orders" else after)(body)

    model.agent, model.rewriter = agent, lambda body: says(BETTER)
    tasks = desk.write("own.json", [task("a", "list_orders"), task("b", "list_orders")])
    return fix(desk, "--eval", "--runs", 1, "--tasks", tasks, status=status)


def refuses(body):
    return message(stop="refusal")


LISTS = steps(uses("list_orders", since="x"))


@pytest.mark.slow
def test_a_rewrite_that_makes_the_model_refuse_is_rejected(desk, model):
    assert "fewer tasks passed" in measure(desk, model, LISTS, refuses)
    assert desk.json("tools.fixed.json")["tools"] == [ORDERS]


@pytest.mark.parametrize(
    ("before", "after"), [(refuses, refuses), (LISTS, lambda body: 529), (LISTS, lambda body: 401)]
)
@pytest.mark.slow
def test_a_rewrite_that_could_not_be_measured_is_set_aside(desk, model, before, after):
    assert "no task could be compared" in measure(desk, model, before, after, status=2)
    assert desk.json("tools.fixed.json")["tools"] == [ORDERS]
    assert desk.json("tools.unmeasured.json")["tools"][0]["description"] == BETTER["description"]
