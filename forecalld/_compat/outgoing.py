"""The places that once decided what may leave. Each now asks the privacy gate."""

from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple, Protocol

from forecalld.config_schema import Config, SendLevel, Sensor
from forecalld.failure.cause import Cause
from forecalld.failure.observation import Observation
from forecalld.failure.workaround import SharedRecord
from forecalld.kb import offers
from forecalld.kb.attempts import Failure, Lesson
from forecalld.kb.record import Record
from forecalld.kb.store.records import Witness
from forecalld.outbox import bodies
from forecalld.outbox.queue import Queued
from forecalld.privacy import gate
from forecalld.storage.database import Sql


class Masking(Protocol):
    def template(self, redacted_text: str, arguments: object, /) -> str: ...

    def fingerprint(self, template: str, /) -> str: ...


class Consent(NamedTuple):
    origin: str
    send: SendLevel


def to_queued(observation: Observation, level: SendLevel) -> Queued:
    return bodies.as_queued(_at_level(observation, level))


def revised(event: Queued, level: SendLevel, clean: Callable[[str], str]) -> bytes:
    call = _at_level(bodies.from_queued(event), level)
    return bodies.as_queued(replace(call, text=call.text and clean(call.text))).body


def witness_for(db: Sql, consent: Consent, record: Record, lesson: Lesson) -> Witness:
    given = lesson.failure
    failure = Failure(given.group_id, given.observation, given.last_at, (), consent.origin)
    bound = lesson._replace(failure=failure)
    return offers.offer_try(db, record, bound, Config(Sensor(send=consent.send)))


def share_added(db: Sql, origin: str, record: Record, cause: Cause) -> None:
    offers.put(db, origin, record.id, SharedRecord(cause, record.workaround))


def _at_level(call: Observation, level: SendLevel) -> Observation:
    allowed = gate.outgoing_call(call, Config(Sensor(send=level)))
    assert allowed, "these settings ignore nothing"
    return allowed
