"""`kb.trail`, `kb.conversation` and `kb.learner`: objects around the pure learner."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from forecalld._compat.outlines import Arguments, outlined
from forecalld.config_schema import Config, SendLevel, Sensor
from forecalld.failure.observation import Observation
from forecalld.hints.agents import MAX_AGENTS, MAX_TOOLS, Agent, Streak, ToolKey
from forecalld.kb import attempts, learner
from forecalld.kb.attempts import Lesson, OpenFailures
from forecalld.recent import Recent
from forecalld.storage.database import Sql

__all__ = ["MAX_TOOLS", "ToolKey"]

MAX_CONVERSATIONS = MAX_AGENTS
MAX_TRAILS = 12
REMEMBERED_EVENTS = 64


@dataclass
class Failure:
    group_id: str
    observation: Observation
    arguments: Arguments
    last_at: float
    between: Sequence[str] = field(default_factory=list)


class ToolTalk:
    def __init__(self) -> None:
        self.agent, self.run = Agent(), Streak()
        self.worked_at = 0.0
        self.told: dict[str, float] = {}

    @property
    def streak(self) -> int:
        return self.run.length

    @property
    def warned(self) -> bool:
        return self.run.warned_at > 0

    @property
    def suggested(self) -> bool:
        return any(isinstance(remark, tuple) for remark in self.agent.heard)

    def count(self, observation: Observation) -> None:
        self.run.count(observation)
        if not observation.failed:
            self.worked_at = observation.at


class Trail:
    def __init__(self, destination: str) -> None:
        self.destination = destination
        self.open: OpenFailures = ()

    def note_other_tool(self, observation: Observation) -> None:
        self.fail(observation, "")

    def fail(self, observation: Observation, group_id: str) -> list[Lesson]:
        if observation.destination != self.destination:
            self.destination = ""
        self.open, lessons = attempts.learn(self.open, outlined(observation), group_id)
        return lessons

    def succeed(self, observation: Observation) -> list[Lesson]:
        return self.fail(observation, "")


class Conversation:
    def __init__(self) -> None:
        self.briefed_at: float | None = None
        self._talks: dict[ToolKey, ToolTalk] = {}
        self.open: OpenFailures = ()
        self._trails: dict[ToolKey, Trail] = {}

    def see(self, observation: Observation) -> ToolTalk:
        talk = self._talks.setdefault((observation.server, observation.tool), ToolTalk())
        talk.count(observation)
        return talk

    def trail_of(self, failure: Observation) -> Trail:
        return self._trails.setdefault((failure.server, failure.tool), Trail(failure.destination))

    def end_trail(self, success: Observation) -> Trail | None:
        ended = self._trails.pop((success.server, success.tool), None)
        for other in self._trails.values():
            other.note_other_tool(success)
        return ended


class Conversations:
    def __init__(self) -> None:
        self._recent: Recent[str, Conversation] = Recent(MAX_CONVERSATIONS)

    def named(self, name: str) -> Conversation:
        found = self._recent.get(name) or Conversation()
        if name:
            self._recent[name] = found
        return found


def learn(
    db: Sql, conversation: Conversation, call: Observation, masking: object, send: SendLevel
) -> None:
    config = Config(Sensor(send=send))
    conversation.open = learner.take(db, conversation.open, outlined(call), config).open_failures
