"""Takes calls from any source: observes them, counts them, queues them and learns from them.

It knows nothing of hooks and reads no clock. Each call brings its own time.
"""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import NamedTuple

from forecalld.clients.events.model import Call, Event
from forecalld.config_schema import Config
from forecalld.failure.observation import Observation
from forecalld.kb import attempts, learner
from forecalld.kb.attempts import OpenFailures
from forecalld.kb.store import effects, projects
from forecalld.outbox.sending import Sending
from forecalld.pipeline.ignoring import is_ignored
from forecalld.privacy.excerpt import own_rules, safe_name
from forecalld.recent import Recent
from forecalld.sensor import call_keys
from forecalld.sensor.digests import Digests
from forecalld.sensor.directory import Callee
from forecalld.sensor.observe import Arrival, agent_of, observe
from forecalld.storage import counters, known_calls
from forecalld.storage.database import Sql

MAX_AGENTS = 100


class RawCall(NamedTuple):
    # The same whenever this call comes again, so that it counts once.
    id: str
    at: float
    callee: Callee
    call: Call
    # See `Arrival`.
    began_at: float | None = None
    result_chars: int | None = None


class Source(NamedTuple):
    """Whose calls these are, and the settings that they fall under."""

    event: Event
    config: Config
    # False where the calls are only looked at, for advice.
    recording: bool


class Recorded(NamedTuple):
    call: Observation
    # For a failure that was stored just now: its groups, the surest first.
    group_ids: Sequence[str] = ()


class Recorder:
    """For one thread. Its memory of open failures changes only once the database has.

    Without `sending`, nothing that it records or learns is ever offered to a remote KB.
    """

    def __init__(self, db: Sql, digests: Digests, sending: Sending | None) -> None:
        self._db, self._digests, self._sending = db, digests, sending
        self._open: Recent[str, OpenFailures] = Recent(MAX_AGENTS)
        self._uncommitted: dict[str, OpenFailures] | None = None
        self.recorded = 0

    @contextmanager
    def one_commit(self) -> Iterator[dict[str, OpenFailures]]:
        """All that is recorded inside is stored together, or not at all."""
        if self._uncommitted is not None:
            yield self._uncommitted
            return
        changed: dict[str, OpenFailures] = {}
        self._uncommitted = changed
        try:
            with self._db.transaction():
                yield changed
        finally:
            self._uncommitted = None
        for agent, failures in changed.items():
            self._open[agent] = failures

    def record(self, calls: Sequence[RawCall], source: Source) -> list[Recorded]:
        """Leaves out calls to our own tools, and those that the user has asked us to ignore."""
        wanted = [call for call in calls if self.is_wanted(call.callee, source)]
        if not (source.recording and wanted):
            return [Recorded(self.observe(call, source)) for call in wanted]
        with self.one_commit():
            return [self._keep_if_new(call, source) for call in wanted]

    def is_wanted(self, callee: Callee, source: Source) -> bool:
        return not callee.ours and not is_ignored(self._db, source.config, *callee)

    def observe(self, raw: RawCall, source: Source) -> Observation:
        event, config, destination = source.event, source.config, ""
        if self._sending:
            destination = self._sending.destination_of(event.client, raw.call.made_at, config)
        rules = own_rules(config.redact)
        server, tool = safe_name(raw.callee.server, rules), safe_name(raw.callee.tool, rules)
        failures = self._open_failures(agent_of(event, self._digests))
        arrival = Arrival(
            raw.id,
            raw.at,
            raw.callee,
            destination,
            follows_failure=attempts.awaits(failures, server, raw.at),
            began_at=raw.began_at,
            result_chars=raw.result_chars,
            may_supply_value=attempts.awaits_value(failures, server, tool, raw.at),
        )
        return observe(event, raw.call, arrival, config, self._digests)

    def awaits(self, call: Observation) -> bool:
        """Whether its agent has a failure that this call may put right."""
        return attempts.awaits(self._open_failures(call.agent), call.server, call.at)

    def keep(self, call: Observation, config: Config) -> Recorded:
        """For a call that has not been counted before."""
        counters.count(self._db, "seen")
        counters.count(self._db, "failed", call.failed)
        recorded = self._learn(call, config)
        projects.count_call(self._db, call)
        effects.follow(self._db, call, recorded.group_ids, imported=self._sending is None)
        if self._sending:
            self._sending.put(recorded.call, config)
        self.recorded += 1
        return recorded

    def _open_failures(self, agent: str) -> OpenFailures:
        return (self._uncommitted or {}).get(agent, self._open.get(agent) or ())

    def _keep_if_new(self, raw: RawCall, source: Source) -> Recorded:
        call = self.observe(raw, source)
        if not counters.is_new(self._db, call.id, call.at) or self._was_imported(raw, source.event):
            return Recorded(call)
        last = {name: getattr(call, name) for name in ("at", "client", "server", "tool", "outcome")}
        counters.write_note(self._db, counters.LAST_EVENT, last)
        return self.keep(call, source.config)

    def _was_imported(self, raw: RawCall, event: Event) -> bool:
        """Also leaves the mark by which a later import will know this call."""
        if raw.call.call_id:
            key = call_keys.by_id(event, raw.call, self._digests)
            return not known_calls.note_hooked(self._db, key, raw.at)
        if event.client in call_keys.HOOKS_WITHOUT_IDS:
            key = call_keys.by_content(event, raw.call, self._digests)
            known_calls.add_unclaimed(self._db, key, raw.at)
        return False

    def _learn(self, call: Observation, config: Config) -> Recorded:
        with self.one_commit() as changed:
            before = self._open_failures(call.agent)
            learned = learner.take(self._db, before, call, config)
            if before or learned.open_failures:
                changed[call.agent] = learned.open_failures
        return Recorded(learned.call, learned.group_ids)
