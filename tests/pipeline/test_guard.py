"""The guard through the real hook and daemon."""

import json

import pytest

from tests.support import events


@pytest.fixture
def taught(local_sensor):
    for conversation in ("one", "two"):
        talk = {"session_id": conversation}
        local_sensor.hook(events.call(arguments={"q": "oak"}, error="Nothing to find", **talk))
        local_sensor.hook(events.call(arguments={"query": "oak"}, **talk))
        local_sensor.hook(events.call(tool="pay", error="`card` is required", **talk))
        local_sensor.hook(events.call(tool="pay", arguments={"card": "visa"}, **talk))
    return local_sensor


def test_it_is_off_until_chosen(taught):
    assert taught.hook(events.plan(arguments={"q": "elm"})) == ""
    assert taught.hook(events.plan(tool="pay")) == ""


def test_it_repairs_and_refuses_and_failures_show_lists_both(taught):
    taught.configure({"advice.guard": True})
    repair = json.loads(taught.hook(events.plan(arguments={"q": "elm"})))["hookSpecificOutput"]
    assert repair["updatedInput"] == {"query": "elm"}
    assert "permissionDecision" not in repair
    assert "renaming `q` to `query`" in repair["additionalContext"]
    refusal = json.loads(taught.hook(events.plan(tool="pay")))["hookSpecificOutput"]
    assert refusal["permissionDecision"] == "deny"
    assert taught.hook(events.plan(tool="pay")) == ""
    for tool, did in (("search", "repaired a call"), ("pay", "refused a call")):
        (group,) = taught.home.json("failures", "--tool", tool)
        assert did in taught.home.run("failures", "show", group["id"]).stdout.split("The guard")[1]


def test_a_call_from_an_uncertain_client_passes_untouched(taught):
    taught.configure({"advice.guard": True})
    planned = events.plan(arguments={"q": "elm"}, tool_use_id="call_1")
    del planned["mcp_server"]
    assert taught.hook(planned) == ""
