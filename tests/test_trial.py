"""The trial's harness, with a scripted model whose score is known beforehand."""

import json

import pytest

from tests.support import loopback
from tests.support.outside import program


class Heeding(loopback.Handler):
    """Adds the prefix if it has been told of it."""

    def do_POST(self):
        raw = self.rfile.read(int(self.headers["Content-Length"]))
        request = json.loads(raw)
        order = request["messages"][0]["content"].split()[-1].rstrip(".")
        if "ORD-" in json.dumps([request["tools"], request["system"]]):
            order = "ORD-" + order.removeprefix("ORD-")
        use = {"type": "tool_use", "id": "1", "name": "get_order", "input": {"order_id": order}}
        usage = {"input_tokens": len(raw), "output_tokens": 1}
        answer = {"type": "message", "role": "assistant", "content": [use], "usage": usage}
        self.reply(json.dumps(answer).encode(), "application/json")


@pytest.mark.slow
@pytest.mark.real
def test_only_advice_that_was_learned_helps_a_model_that_heeds_it():
    from tests.bench.trial import cases, conduct, figures
    from tests.bench.trial.model import Model

    program("node")
    chosen = [one for one in cases.PITFALLS if one.name == "prefix"]
    with loopback.serving(Heeding) as origin:
        rows = list(conduct.rows_of(chosen, Model(origin, "scripted")))
    told = {row["arm"]: row["told"] for row in rows}
    assert len(told["placebo"]) == pytest.approx(len(told["today"]), abs=1)
    assert "Forecall" in told["released"]
    tables = list(figures.tables(rows))
    assert tables[-1] == "| prefix | 0 of 4 | 0 of 4 | 0 of 4 | 4 of 4 |"
    assert tables[2].endswith("| 0 of 4 (0% to 49%) | 4 of 4 (51% to 100%) |")
    assert all(row["worked"] for row in rows if row["plain"])
