"""What is already queued obeys the settings of the moment at which it is sent."""

import json

from tests.support import events


def test_a_word_added_to_redact_leaves_in_no_part_of_a_queued_call(sensor, kb):
    sensor.add_server("bluebird", {"command": "npx", "args": ["bluebird-mcp"]})
    kb.stop()
    arguments = {"bluebird_id": 1, "plans": {"Bluebird": 5, "bluebird": 6}}
    sensor.hook(events.call("bluebird", "bluebird_sync", arguments, result="Error: bluebird down"))
    sensor.configure({"redact.words": ["bluebird"]})
    assert "bluebird" not in json.dumps(sensor.home.json("log")).lower()
    kb.start()
    sensor.home.run("flush")
    body = kb.bodies[-1]
    assert "bluebird" not in json.dumps(body).lower()
    assert len(body["args_shape"]["plans"]["properties"]) == 2
    assert sensor.status()["queue"] == {"waiting": 0, "sent": 1}
