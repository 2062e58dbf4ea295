"""The calls that a hook's event tells of: its own, and any that its transcript has gained."""

from collections.abc import Callable

from forecalld.clients.events import codex
from forecalld.clients.events.model import Call, Event
from forecalld.config_schema import Config
from forecalld.pipeline.recorder import RawCall
from forecalld.privacy import consent
from forecalld.sensor.digests import Digests
from forecalld.sensor.directory import Directory
from forecalld.sensor.twins import Twins
from forecalld.storage import counters
from forecalld.storage.database import Sql


class HookCalls:
    def __init__(self, db: Sql, digests: Digests) -> None:
        self._db, self._digest = db, digests.lasting
        self.directory, self._twins = Directory(), Twins(digests)

    def own(self, event: Event, nonce: str, config: Config, now: float) -> list[RawCall]:
        """The hook's nonce, which it keeps across its retries, stands in for a missing id."""
        if event.call is None:
            return []
        call_id = self._digest(event.conversation, event.call.call_id or nonce, event.name.lower())
        return [self._raw(event, event.call, call_id, config, now)]

    def in_transcript(
        self, event: Event, config: Config, now: float, on_unknown: Callable[[int], None]
    ) -> list[RawCall]:
        """Moves the bookmark during a pause too, or the paused calls would be recorded later."""
        file = self._digest(event.transcript)
        position = counters.read_bookmark(self._db, file)
        # What an unknown conversation holds when it is resumed is from before the user's consent.
        is_old = not position and event.opens_conversation and event.opened_by == "resume"
        start = codex.end_of(event.transcript) if is_old else position
        reading = codex.read_transcript(event.transcript, start)
        if reading.position != position:
            counters.write_bookmark(self._db, file, reading.position, now)
        if reading.unknown:
            on_unknown(reading.unknown)
        calls = []
        for number, call in enumerate(reading.calls):
            if call.made_at is None or consent.stood_at(config, call.made_at):
                place = call.call_id or f"{position}+{number}"
                call_id = self._digest(event.conversation, place, "transcript")
                calls.append(self._raw(event, call, call_id, config, now))
        return calls

    def _raw(self, event: Event, call: Call, call_id: str, config: Config, now: float) -> RawCall:
        callee = self.directory.target(event, call, config.clients)
        first_id = self._twins.first_id(event, call, callee.tool, call_id)
        return RawCall(first_id, min(call.made_at or now, now), callee, call)
