import os
import signal
import subprocess
import threading
from pathlib import Path

import jsonschema
import pytest

from forecalld.errors import ForecallError
from forecalld.fit.access import find_access
from tests.connect.wire_server import command
from tests.fit.scripted import KEY, first, message, says, steps, task, tool, uses
from tests.support import outside
from tests.support.home import BIN

# The Anthropic SDK alone takes seconds to load.
pytestmark = pytest.mark.slow

TEXT = {"type": "string"}
SERVER = {
    "tools": [tool("note.find", q=TEXT), tool("show", id=TEXT), tool("drop", annotations={})],
    "results": {"note.find": '{"id": "note-12"}'},
}
FINDS = steps(uses("note_find", q="soup"))


def evaluate(desk, *options, runs=1, tasks=None, status=0, **server):
    file = desk.write("own.json", tasks or [task("soup", "note.find")])
    words = ("scan", "--eval", "--runs", runs, "--tasks", file, *options)
    return desk.run(*words, status=status, **(SERVER | server))


def test_a_trace_holds_the_tools_the_tokens_and_redacted_provenance(desk, model):
    word = "open" + "sesame"
    model.agent = steps(uses("note_find", q="soup"), uses("show", id="note-12", n=1, password=word))
    evaluate(desk, tasks=[task("soup", "note.find", "show")])
    (trace,) = desk.lines("evals.jsonl")
    assert (trace["pass"], trace["chosenTools"], trace["tokenCost"]) == (
        True,
        ["note.find", "show"],
        330,
    )
    kinds = [event["type"] for event in trace["provenanceEvents"]]
    assert kinds == ["literal", "traced", "fabricated", "fabricated"]
    assert word not in str(trace)
    assert "note-12" in model.asked["judge"][0]["messages"][0]["content"]


def test_both_files_fit_mcp_fits_schemas(desk, model):
    schemas = [outside.shared("mcp-fit", f"{name}.schema.json") for name in ("compat", "evals")]
    model.agent = first(message(stop="refusal"), then=FINDS)
    evaluate(desk, "--probe", runs=3)
    jsonschema.validate(desk.json("compat.json"), desk.json(schemas[0]))
    traces = desk.lines("evals.jsonl")
    assert len(traces) == 3
    for trace in traces:
        jsonschema.validate(trace, desk.json(schemas[1]))


def test_each_axis_has_its_own_evidence_and_variance(desk, model):
    model.agent = first(uses("show", id="x"), then=FINDS)
    model.judge = first(says({"score": 2}), then=model.judge)
    evaluate(desk, runs=2)
    card = desk.json("compat.json")
    selection = card["axes"]["tool-selection-confusion"]
    assert (selection["score"], selection["variance"]) == (6, 40.5)
    assert (desk.scores()["output-leanness"], desk.scores()["error-helpfulness"]) == (9, None)
    assert card["aggregate"]["evalScore"] == {"mean": 5, "stdev": 4.24, "n": 2}


@pytest.mark.parametrize("result", [{"isError": True, "content": []}, '{"error": "no index"}'])
def test_a_call_that_errored_is_no_pass(desk, model, result):
    model.agent = FINDS
    evaluate(desk, results={"note.find": result})
    assert desk.lines("evals.jsonl")[0]["pass"] is False
    assert desk.scores()["error-helpfulness"] <= 4


def test_a_tool_that_may_write_is_never_run(desk, model):
    model.agent = steps(uses("drop"))
    printed = evaluate(desk, tasks=[task("soup", "note.find"), task("tidy", "drop")])
    assert desk.lines("calls.jsonl") == []
    assert [trace["chosenTools"] for trace in desk.lines("evals.jsonl")] == [["drop"]]
    assert "skipped task tidy" in printed


def test_the_server_does_not_inherit_the_models_key(desk, model):
    assert "Give tools[0] a name" in desk.run("scan", "--json", variable=["ANTHROPIC_API_KEY"])


def test_tasks_are_generated_once_and_reused(desk, model):
    written = (
        f"Here:\n```json\n{says([task('a', 'show'), task('b', 'drop')])['content'][0]['text']}```"
    )
    model.writer = lambda body: says(written)
    for _ in range(2):
        desk.run("scan", "--eval", "--runs", 1, **SERVER)
    assert [each["taskId"] for each in desk.json("tasks.json")] == ["a"]
    assert len(model.asked["writer"]) == 1


def test_429_and_529_are_waited_out(desk, model):
    model.agent = first(429, 529, then=FINDS)
    evaluate(desk)
    assert desk.lines("evals.jsonl")[0]["pass"] is True


@pytest.mark.parametrize(
    "answer", [529, "{not json", {"content": 7}, message({"type": "tool_use"})]
)
def test_a_broken_api_stops_the_run_and_scores_nothing(desk, model, answer):
    model.agent = lambda body: answer
    assert "3 requests in a row" in evaluate(desk, runs=9, status=2)
    assert desk.lines("evals.jsonl") == []
    assert desk.scores()["tool-selection-confusion"] is None


@pytest.mark.parametrize("status", [401, 404, 307])
def test_a_refused_key_or_a_redirect_is_not_tried_again(desk, model, status):
    model.agent = lambda body: status
    printed = evaluate(desk, runs=3, status=2)
    assert f"HTTP {status}" in printed
    assert KEY not in printed
    assert len(model.asked["agent"]) == 1


def test_a_model_that_calls_no_tool_does_not_fail_the_server(desk, model):
    assert "passed 0 of 1" in evaluate(desk)
    assert desk.scores()["tool-selection-confusion"] is None


def test_a_refusal_is_not_held_against_the_server(desk, model):
    model.agent = lambda body: message(stop="refusal")
    assert "1 attempt refused by the model" in evaluate(desk)
    assert desk.scores()["tool-selection-confusion"] is None


@pytest.mark.parametrize(
    "answer", [says('{"score": '), says({"score": 11}), message(stop="refusal"), 529]
)
def test_a_failed_judge_gives_no_score(desk, model, answer):
    model.agent, model.judge = FINDS, lambda body: answer
    assert "Judge" not in evaluate(desk)
    assert "evalScore" not in desk.json("compat.json")["aggregate"]
    assert desk.lines("evals.jsonl")[0]["degraded"] is True


def test_turns_and_tokens_are_capped(desk, model):
    model.agent = lambda body: uses("note_find", q="soup")
    printed = evaluate(desk, "--max-turns", 2, "--max-tokens", 1000, runs=50)
    assert "cap of 1,000 tokens" in printed
    assert sum(map(len, model.asked.values())) * 110 <= 1000
    assert (desk.lines("evals.jsonl")[0]["pass"], desk.lines("evals.jsonl")[0]["tokenCost"]) == (
        False,
        220,
    )


@pytest.mark.parametrize("tasks", [{"a": 1}, [{"taskId": "a"}], [task("a"), task("a")]])
def test_a_wrong_tasks_file_is_named(desk, model, tasks):
    assert "cannot use the tasks in own.json" in evaluate(desk, tasks=tasks, status=2)


def test_an_eval_without_a_key_says_so(desk):
    assert "ANTHROPIC_API_KEY is not set" in evaluate(desk, status=2)


def test_the_key_may_come_from_dotenv(desk, model, monkeypatch):
    monkeypatch.delenv("ANTHROPIC_API_KEY")
    Path(".env").write_bytes(f'\ufeffexport ANTHROPIC_API_KEY="{KEY}" # mine\r\n'.encode())
    evaluate(desk)
    assert model.asked["agent"]


def test_dotenv_cannot_send_the_shells_key_elsewhere(desk, monkeypatch):
    monkeypatch.setenv("ANTHROPIC_API_KEY", KEY)
    Path(".env").write_text("ANTHROPIC_BASE_URL=https://example.invalid\n")
    with pytest.raises(ForecallError, match="would send your shell's"):
        find_access()


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGKILL])
def test_an_interrupted_run_keeps_its_finished_traces(desk, model, home, number):
    stalled, released = threading.Event(), threading.Event()
    model.agent = first(
        says("One."), says("Two."), then=lambda body: stalled.set() or (released.wait() and 500)
    )
    tasks = desk.write("own.json", [task("soup")])
    server = command(desk.folder, **SERVER)
    words = [BIN / "forecall", "scan", "--eval", "--tasks", tasks, "--", *server]
    env = home.env | {
        name: os.environ[name] for name in ("ANTHROPIC_API_KEY", "ANTHROPIC_BASE_URL")
    }
    with subprocess.Popen(words, env=env) as scan:
        assert stalled.wait(90)
        scan.send_signal(number)
    released.set()
    assert [trace["rubric"]["score"] for trace in desk.lines("evals.jsonl")] == [8, 8]
    assert Path("compat.json").exists() == (number == signal.SIGINT)


def test_a_value_of_env_is_in_no_trace_or_finding(desk, model):
    word = 'marmalade"jar'
    model.agent = steps(uses("note_find", q=word, deep=[word], **{word: 1}), uses(word))
    failure = {"isError": True, "content": [{"type": "text", "text": f"no {word}"}]}
    printed = evaluate(desk, "--env", f"JAR={word}", results={"note.find": failure})
    saved = Path("compat.json").read_text() + Path("evals.jsonl").read_text()
    assert "<SECRET>" in saved
    assert "marmalade" not in printed + saved


def test_with_verdicts_weighted_is_the_mean_of_the_lint_score_and_the_judges(desk, model):
    model.agent = FINDS
    model.judge = first(says({"score": 3}), then=lambda body: says({"score": 2}))
    evaluate(desk, runs=2)
    aggregate = desk.json("compat.json")["aggregate"]
    assert aggregate["weighted"] == pytest.approx((aggregate["lintScore"] + 3) / 2, abs=0.051)


@pytest.mark.parametrize("verdict", [says({"score": 1}), says({"score": 10}), says("no")])
@pytest.mark.parametrize("options", [(), ("--probe",)])
def test_failing_every_task_never_raises_the_grade(desk, model, verdict, options):
    desk.run("scan", *options, **SERVER)
    without = desk.json("compat.json")["aggregate"]["weighted"]
    model.agent, model.judge = lambda body: uses("note_find", q="soup"), lambda body: verdict
    assert "passed 0 of 1" in evaluate(desk, "--max-turns", 2, *options)
    assert desk.json("compat.json")["aggregate"]["weighted"] <= without


def test_a_later_scan_loses_nothing_of_an_eval(desk, model):
    model.agent = first(message(stop="refusal"), then=FINDS)
    evaluate(desk, runs=2)
    names = ("compat.json", "evals.jsonl")
    paid = [Path(name).read_text() for name in names]
    assert "evals.jsonl is an earlier eval's" in desk.run("scan", **SERVER)
    assert Path("evals.jsonl").read_text() == paid[1]
    evaluate(desk)
    copies = ("compat.1.json", "evals.1.jsonl")
    assert [Path(name).read_text() for name in copies] == paid
    assert not Path("compat.2.json").exists()


@pytest.mark.parametrize("word", ["scan", "fix"])
@pytest.mark.parametrize(("needed", "hint"), [("elsewhere", "--tasks FILE"), ("drop", "--allow")])
def test_saved_tasks_that_cannot_run_are_an_error_and_are_kept(desk, model, word, needed, hint):
    saved = Path(desk.write("tasks.json", [task("a", needed)])).read_text()
    printed = desk.run(word, "--eval", status=2, **SERVER)
    assert "every task in tasks.json needs" in printed
    assert f"give {hint}" in printed or f"with {hint}" in printed
    assert Path("tasks.json").read_text() == saved
    assert not model.asked


def test_an_eval_that_can_attempt_nothing_is_an_error(desk, model):
    assert "no tool is marked" in evaluate(desk, status=2, tools=[tool("drop", annotations={})])
    assert "cap of 1 tokens" in evaluate(desk, "--max-tokens", 1, status=2)


def thinking(role, tokens=1500):
    """That role, played by a model that first thinks for so many tokens."""
    thought = {"type": "thinking", "thinking": "Hm.", "signature": "s"}
    cut = message(thought, stop="max_tokens")
    return lambda body: role(body) if body["max_tokens"] > tokens else cut


def test_a_model_that_thinks_is_given_room_to_answer(desk, model):
    model.agent, model.judge = thinking(FINDS), thinking(model.judge, 5000)
    evaluate(desk, runs=2)
    assert [trace["pass"] for trace in desk.lines("evals.jsonl")] == [True, True]
    assert desk.json("compat.json")["aggregate"]["evalScore"]["n"] == 2
    assert len(model.asked["judge"]) == 3


def test_an_argument_that_the_api_refuses_is_renamed_for_the_model_alone(desk, model):
    model.agent = steps(uses("calls", Time__="1", Time__2="2"))
    calls = tool("calls", **{"Time<": TEXT, "Time_": TEXT, "Time>": TEXT})
    evaluate(desk, tasks=[task("calls", "calls")], tools=[calls])
    offered = model.asked["agent"][0]["tools"][0]["input_schema"]
    assert list(offered["properties"]) == offered["required"] == ["Time__", "Time_", "Time__2"]
    assert desk.lines("calls.jsonl") == [["calls", {"Time<": "1", "Time>": "2"}]]
