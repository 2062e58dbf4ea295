"""Stricter settings reach a long queue in the background, and nothing slips out meanwhile."""

from contextlib import closing

import pytest

from forecalld.config_schema import Config, Ignore, Redact, Sensor
from forecalld.outbox import queue
from forecalld.outbox.revising import ECHO_FREE_SINCE, Reviser
from forecalld.storage import counters
from tests.support import events
from tests.support.kb_machine import daemon_database
from tests.support.long_queue import count_holding, fill_queue, put_events
from tests.support.waiting import wait_until

WORD = "Bluebird"
LAX = Config(Sensor(enabled=True))


@pytest.fixture
def queued(tmp_path):
    with closing(daemon_database(tmp_path / "forecall.db")) as db:
        counters.write_note(db, ECHO_FREE_SINCE, 0.0)
        put_events(db, 2, WORD, "kb")
        yield db


def test_an_unfinished_revision_holds_for_its_own_events_though_the_setting_is_undone(queued):
    reviser = Reviser(queued)
    reviser.begin(LAX._replace(ignore=Ignore(servers=("shop",))))
    put_events(queued, 1, "later", "kb")
    (left,) = reviser.passed(queue.page(queued, 0), LAX)
    assert b"later" in left.body
    assert queue.page(queued, 0) == [left]


def test_an_event_that_was_read_before_its_revision_is_not_given_out_as_it_was(queued):
    reviser, stale = Reviser(queued), queue.page(queued, 0)
    reviser.begin(LAX._replace(redact=Redact(words=(WORD,))))
    reviser.carry_on()
    assert not queue.replace(queued, stale[0], stale[0])
    assert [WORD.encode() in event.body for event in reviser.passed(stale, LAX)] == [False] * 2


@pytest.mark.slow
def test_hooks_are_answered_and_the_log_is_true_while_a_long_queue_is_revised(sensor, kb):
    kb.respond = lambda _: 503
    fill_queue(sensor, 2000, WORD)
    sensor.configure({"redact.words": [WORD]})
    sensor.start()
    wait_until(lambda: count_holding(sensor, WORD) < 2000, what="the revision's start")
    assert sensor.send(events.call()) == b""
    assert count_holding(sensor, WORD) > 0
    logged = sensor.queued()
    assert len(logged) == 2001
    assert WORD not in str(logged)
    wait_until(lambda: sensor.files_holding(WORD) == ["config.toml"], 40, "the revision's end")
    assert kb.requests
    assert not any(WORD.encode() in str(request.body).encode() for request in kb.requests)
