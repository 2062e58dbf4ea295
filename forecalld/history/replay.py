"""Plays the past through the pipeline, with a KB in memory, as if Forecall had been there."""

from collections import Counter
from dataclasses import dataclass, field

from forecalld.clients.project import project_of
from forecalld.clients.transcripts.model import Past
from forecalld.config_schema import Config
from forecalld.history.selection import client_files
from forecalld.pipeline.advisor import Advisor, Moment, Start
from forecalld.pipeline.past_calls import PastCalls
from forecalld.pipeline.recorder import Recorded
from forecalld.privacy.excerpt import own_rules, safe_name
from forecalld.recent import Recent
from forecalld.sensor.observe import agent_of
from forecalld.storage.memory import MemoryDatabase

REMEMBERED_AGENTS = 100


@dataclass
class Tally:
    # By client.
    calls: Counter[str] = field(default_factory=Counter)
    # By server, tool, and whether that tool's name was invented.
    refusals: Counter[tuple[str, str, bool]] = field(default_factory=Counter)
    # By group: the conversations that met it, and those that had been told before their call.
    met: Counter[str] = field(default_factory=Counter)
    warned: Counter[str] = field(default_factory=Counter)
    skipped: Counter[str] = field(default_factory=Counter)
    first_at: float | None = None
    last_at: float | None = None


class Replay:
    def __init__(self, config: Config) -> None:
        self.db, self.tally, self._config = MemoryDatabase(), Tally(), config
        self._files = client_files(config)
        self._calls, self._advisor = PastCalls(self.db, self._files), Advisor(self.db)
        # For each agent: when it first heard of each pitfall.
        self._heard_at: Recent[str, dict[object, float]] = Recent(REMEMBERED_AGENTS)

    def take(self, past: Past) -> None:
        """They must come in the order of their times."""
        moment = self._moment(past)
        if self._heard_at.get(moment.agent) is None:
            servers = self._calls.directory.servers(past.event, self._files)
            self._advise(moment._replace(at=past.began_at, start=Start(list(servers.items()))))
        if past.kind == "called":
            self._take_call(past, moment)
        elif past.kind == "loaded":
            target = self._calls.directory.target
            loaded = [target(past.event, call, self._files) for call in past.event.loaded]
            self._advise(moment._replace(loaded=loaded))
        else:
            self._take_refusal(past)

    def _moment(self, past: Past) -> Moment:
        event, digests = past.event, self._calls.digests
        project = digests.lasting(project_of(event.folder))
        return Moment(past.at, self._config, agent_of(event, digests), project, event.client)

    def _take_call(self, past: Past, moment: Moment) -> None:
        recorded = self._calls.record(past, self._config)
        if isinstance(recorded, str):
            self.tally.skipped[recorded] += 1
            return
        self._count(past, recorded)
        # Only Claude Code takes a hint along with a failure.
        can_tell = not past.call.failed or past.event.client == "claude-code"
        self._advise(moment._replace(calls=[recorded], can_tell=can_tell))

    def _count(self, past: Past, recorded: Recorded) -> None:
        tally, call = self.tally, recorded.call
        tally.calls[call.client] += 1
        tally.first_at = min(tally.first_at or call.at, call.at)
        tally.last_at = max(tally.last_at or call.at, call.at)
        if call.is_first:
            group_id = recorded.group_ids[0]
            heard_at = (self._heard_at.get(call.agent) or {}).get(group_id)
            # A hint that came with another call of the same message was too late for this one.
            tally.warned[group_id] += heard_at is not None and heard_at <= past.began_at
            tally.met[group_id] += 1

    def _take_refusal(self, past: Past) -> None:
        callee = self._calls.admit(past, self._config)
        if not isinstance(callee, str):
            rules = own_rules(self._config.redact)
            server, tool = safe_name(callee.server, rules), safe_name(callee.tool, rules)
            self.tally.refusals[server, tool, past.kind == "invented"] += 1

    def _advise(self, moment: Moment) -> None:
        heard_at = self._heard_at[moment.agent] = self._heard_at.get(moment.agent) or {}
        if self._advisor.advise(moment):
            for told in self._advisor.agents.named(moment.agent).heard:
                heard_at.setdefault(told, moment.at)
