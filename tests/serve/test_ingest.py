"""What a retry costs a team's server."""

import time

from forecalld.kb.cleaning import Intake
from forecalld.kb.tools import KbCall
from forecalld.team import ingest
from tests.support.team import sensor_body


def test_an_event_that_has_a_receipt_is_not_redacted_again(db, monkeypatch):
    cleaned, clean = [], Intake.clean
    monkeypatch.setattr(
        Intake, "clean", lambda self, text: cleaned.append(text) or clean(self, text)
    )
    call = KbCall(db, Intake(), "ann", time.time())

    def statuses(*names):
        items = [{"id": name, "body": sensor_body(error_text=name)} for name in names]
        answer = ingest.take_batch(call, {"observations": items})
        return [result["status"] for result in answer["results"]]

    assert statuses("first") == ["accepted"]
    assert statuses("first", "second") == ["duplicate", "accepted"]
    assert ingest.take_one(call, sensor_body(error_text="second"), "second") == {"id": "second"}
    assert cleaned == ["first", "second"]
