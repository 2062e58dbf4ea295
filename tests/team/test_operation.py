"""The request log, the metrics, and the ceiling on the send level."""

import json
import subprocess

import pytest

from forecalld.config_schema import Config, Sensor
from forecalld.kb import queries
from forecalld.outbox import ceiling
from forecalld.privacy import gate
from forecalld.storage import database
from tests.support import events, sensor
from tests.support.outside import program
from tests.support.team import sensor_body
from tests.support.waiting import wait_until

OPTIONS = ("--max-send", "shapes")
SOFT_ERROR = '{"success": false, "error": "no such order", "rows": ["bilby"]}'


def stored(team, alias):
    with team.database() as db:
        return [one["text"] for one in queries.failure_groups(db, server=alias)]


@pytest.mark.parametrize(
    ("own", "teams", "sent"),
    [
        ("results", "failures", "failures"),
        ("shapes", "failures", "shapes"),
        ("failures", "results", "failures"),
        ("failures", "", "failures"),
    ],
)
def test_a_ceiling_only_ever_lowers_the_send_level(own, teams, sent):
    assert gate.under_ceiling(Config(Sensor(send=own)), teams).sensor.send == sent


@pytest.mark.slow
def test_each_request_is_one_line_with_nothing_that_it_carried(team, join):
    ann = join(team, "ann")
    start = len(team.logged())
    ann.meet("bilby")
    team.request("GET", "/records?q=bilby", ann.key)
    team.request("BILBY", "/bilby", "bilby")
    logged = wait_until(lambda: (text := team.logged()[start:]).count("\n") == 3 and text)
    lines = [json.loads(line) for line in logged.splitlines()]
    assert [(one["method"], one["path"], one["status"], one["key"]) for one in lines] == [
        ("POST", "/sensor/batch", 200, ann.name),
        ("GET", "/records", 200, ann.name),
        ("other", "other", 401, None),
    ]
    assert "bilby" not in logged.lower()
    assert ann.key not in logged


@pytest.mark.slow
@pytest.mark.real
def test_promtool_passes_the_metrics(team, join):
    ann = join(team, "ann")
    ann.meet("It broke")
    assert team.http.get(f"{team.origin}/metrics").status_code == 401
    metrics = team.request("GET", "/metrics", join(team, "prometheus", "reader").key).text
    for name in ('requests_total{method="POST",route="/sensor/batch",status="200"}', "pending 0"):
        assert f"forecall_{name}" in metrics
    command = [program("promtool"), "check", "metrics"]
    checked = subprocess.run(command, input=metrics, capture_output=True, text=True)
    assert (checked.returncode, checked.stdout + checked.stderr) == (0, "")


@pytest.mark.slow
def test_under_shapes_the_server_keeps_no_text_from_any_route(team, join, alias):
    ann = join(team, "ann")
    ann.meet("bilby is required")
    team.post("/sensor", ann.key, sensor_body(server=alias, error_text="bilby"))
    assert "takes no text" in ann.report("bilby")["content"][0]["text"]
    assert ann.offer(text="bilby") is None
    steps = [{"kind": "added", "name": "since", "type": "string"}]
    record_id = ann.offer(error="bilby", source="learned", steps=steps)
    ann.tool("kb_dispute", record_id=record_id, reason="bilby")
    assert set(stored(team, alias)) == {""}
    assert ann.hears("bilby") == set()


@pytest.mark.slow
def test_under_failures_the_server_keeps_only_the_error_of_a_result(serve, join, alias):
    with serve("--max-send", "failures") as team:
        ann = join(team, "ann")
        team.post(
            "/sensor", ann.key, sensor_body(server=alias, is_error=False, error_text=SOFT_ERROR)
        )
        ann.meet("no such customer", tool="obeys", outcome="suspected")
        assert sorted(stored(team, alias)) == ["no such customer", "no such order"]


@pytest.mark.slow
def test_a_daemon_sends_no_more_than_the_ceiling_from_its_first_batch(team, home):
    member = sensor.Sensor(home)
    member.point_at(team.url, team.new_key())
    member.hook(events.call(error="bilby is required"))
    home.run("flush")
    assert [entry["body"]["error_text"] for entry in home.json("log")] == [""]
    with database.reading() as db:
        assert ceiling.read(db) == "shapes"
    assert "shapes" in home.run("status").stdout
